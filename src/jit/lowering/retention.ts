import type { TypeAttribute } from "../../ir/attributes/index.js";
import type { Module } from "../../ir/module.js";
import type { Operation } from "../../ir/operation.js";
import { BaseMemRefType, type MemRefType } from "../../ir/types/index.js";
import { operationsWithin } from "../../ir/walk.js";
import { functionUsedBy } from "./functions.js";

const allocators = new Set(["malloc", "calloc", "realloc", "aligned_alloc"]);

/**
 * Whether an allocation could be reached after the call that made it. That takes its address as a
 * plain value, or a place that holds memrefs. If not, all that a call allocated can go when it returns.
 */
export function canRetainMemory(module: Module): boolean {
  return operationsWithin(module).some(exposesAddress);
}

function exposesAddress(op: Operation): boolean {
  switch (op.name) {
    case "memref.extract_aligned_pointer_as_index":
    case "ptr.to_ptr":
    case "builtin.unrealized_conversion_cast":
      return true;
    case "memref.global": {
      const type = (op.attributes.get("type") as TypeAttribute).value as MemRefType;
      return type.elementType instanceof BaseMemRefType;
    }
    default:
      return allocators.has(functionUsedBy(op) ?? "");
  }
}
