import * as vector from "#generated/dialects/vector";
import * as arith from "../../dialects/arith.js";
import {
  type Builder,
  type Operation,
  StringAttribute,
  type Value,
  VectorType,
} from "../../ir/index.js";
import type { Condition } from "../emit/sizes.js";

/** Makes the call fail, blaming `op`, unless `condition` is true in every lane. */
export function assert(b: Builder, op: Operation, condition: Condition, fault: string): void {
  assertWithMessage(b, condition, `${fault} in '${op.name}'`);
}

export function assertWithMessage(b: Builder, condition: Condition, message: string): void {
  if (condition === true) return;
  let holds = typeof condition === "boolean" ? arith.literal(b, condition, "i1") : condition;
  if (holds.type instanceof VectorType) {
    const result = `vector<${holds.type.elementCount}xi1>`;
    const flat = vector.shapeCast(b, { source: holds, result });
    holds = vector.reduction(b, { kind: "and", vector: flat, dest: "i1" }).dest;
  }
  const msg = StringAttribute.get(b.context, message);
  b.create("cf.assert", { operands: [holds], attributes: { msg } });
}

/** Unsigned, so that a negative index is out of bounds too. */
export function isBelow(b: Builder, lhs: Value, rhs: Value): Value {
  return arith.cmpi(b, { predicate: "ult", lhs, rhs }).result;
}
