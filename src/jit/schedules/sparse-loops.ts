// Loops over the stored entries of one sparse row, which look up a dense operand by coordinate.
// Their arithmetic and its order stay as they are: gathers and split sums measured no faster.

import * as memref from "#generated/dialects/memref";
import * as scf from "../../dialects/scf.js";
import { Builder, Operation, type Value } from "../../ir/index.js";
import { keepAsWritten } from "./control.js";
import { at } from "./kernel.js";
import { add, indexValue } from "./sizes.js";

/** In entries: far enough to cover a trip to memory. */
const PREFETCH_DISTANCE = 256;

export function tuneSparseLoop(loop: Operation): void {
  if (!(loop instanceof scf.ForOperation) || !isLoaded(loop.lowerBound)) return;
  const body = at(loop.region.blocks, 0);
  const entry = at(body.arguments, 0);
  const loads = body.operations.filter((op) => op instanceof memref.LoadOperation);
  const isInnermost = body.operations.every(({ regions }) => regions.length === 0);
  if (!isInnermost || !loads.some(({ indices }) => indices.some(isLoaded))) return;
  // Rows are short and uneven, so the remainder of an unrolled loop is one more mispredicted branch.
  keepAsWritten(loop);
  for (const op of loads.filter(({ indices }) => indices.length === 1 && indices[0] === entry)) {
    // Each mispredicted end of a row would otherwise also wait for the next entries to arrive.
    const b = Builder.before(op, op.location);
    const indices = [indexValue(b, add(b, entry, PREFETCH_DISTANCE))];
    memref.prefetch(b, {
      memref: op.memref,
      indices,
      isWrite: false,
      localityHint: 3,
      isDataCache: true,
    });
  }
}

/** Whether an index comes from an array of positions or coordinates. */
function isLoaded({ owner }: Value): boolean {
  if (!(owner instanceof Operation)) return false;
  const isCast = owner.name === "arith.index_cast" || owner.name === "arith.extui";
  return isCast ? owner.operands.every(isLoaded) : owner instanceof memref.LoadOperation;
}
