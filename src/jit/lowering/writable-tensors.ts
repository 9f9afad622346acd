// Upstream's bufferization writes in place to the result of any call or loop, even where that is a
// constant, or the same buffer as another result.
import { RankedTensorType } from "../../ir/types/index.js";
import type { Value } from "../../ir/value.js";
import { operationsWithin } from "../../ir/walk.js";
import { isSparseType } from "../sparse/types.js";
import { bodyOf, functionUsedBy, functionsOf, symbolName } from "./functions.js";
import type { Lowering } from "./lowering.js";
import { insertText } from "./templates.js";

function isDenseTensor({ type }: Value): boolean {
  return type instanceof RankedTensorType && !isSparseType(type);
}

/**
 * Passes each tensor that a called function returns through a loop of no rounds. The analysis takes that
 * for a write, and so copies just those that must not be written. Gives whether there are such loops,
 * which `canonicalize` removes.
 */
export function makeCallResultsWritable(lowering: Lowering): boolean {
  const called = new Set(lowering.find("func.call").map(functionUsedBy));
  const returns = lowering
    .find("func.return")
    .filter((op) => called.has(symbolName(op.parent!)) && op.operands.some(isDenseTensor));
  for (const op of returns) {
    for (const [index, tensor] of op.operands.entries()) {
      if (!isDenseTensor(tensor)) continue;
      const type = tensor.type.toString();
      const [written] = insertText(
        op,
        { tensor },
        `%zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %written = scf.for %i = %zero to %zero step %one iter_args(%same = %tensor) -> ${type} {
          scf.yield %same : ${type}
        }`,
      );
      op.setOperand(index, written!);
    }
  }
  return returns.length > 0;
}

/** A loop copies what it yields from outside itself, so that is where constants must be. */
export function hoistTensorConstants({ module }: Lowering): void {
  for (const fn of functionsOf(module)) {
    for (const op of operationsWithin(fn)) {
      if (op.name === "arith.constant" && op.parent !== fn && isDenseTensor(op.asValue()))
        op.moveBefore(bodyOf(fn)!.operations[0]!);
    }
  }
}
