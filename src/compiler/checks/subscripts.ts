// Upstream checks a linalg op's subscripts at its first and last iteration, which is enough only for
// those that never fall. Any other, such as `i - j` or `i mod 3`, is tried at each of its values.
import * as affine from "../../dialects/affine.js";
import { Structured } from "../../interfaces/index.js";
import {
  AffineBinary,
  AffineConstant,
  AffineDimension,
  type AffineExpression,
  AffineMap,
  type Builder,
  type Operation,
} from "../../ir/index.js";
import { foldShape } from "../emit/control.js";
import { type Index, indexValue, min, sizeOf } from "../emit/sizes.js";
import { loopsIn } from "../sparse/kernels/kernel.js";
import { assert, isBelow } from "./assertions.js";

export function checkSubscripts(b: Builder, op: Operation): void {
  const maps = Structured.of(op)?.indexingMaps ?? [];
  const subscripts = maps.flatMap(({ results }, position) =>
    results.map((expression, d) => ({ expression, operand: op.operands[position]!, d })),
  );
  const doubtful = subscripts.filter(({ expression }) => !neverFalls(expression));
  if (doubtful.length === 0) return;

  const trips: Index[] = [];
  for (const { expression, operand, d } of subscripts)
    if (expression instanceof AffineDimension) trips[expression.position] ??= sizeOf(b, operand, d);
  for (const { expression, operand, d } of doubtful) {
    const map = AffineMap.get(b.context, trips.length, 0, [expression]);
    const size = indexValue(b, sizeOf(b, operand, d));
    // A loop that the subscript ignores matters only if it is empty.
    const counts = trips.map((trip, loop) =>
      loopsIn(expression).includes(loop) ? trip : min(b, trip, 1),
    );
    foldShape(b, counts, [], (b, mapOperands) => {
      const index = affine.apply(b, { map, mapOperands }).result;
      assert(b, op, isBelow(b, index, size), "out-of-bounds access");
      return [];
    });
  }
}

function neverFalls(expression: AffineExpression): boolean {
  if (!(expression instanceof AffineBinary)) return true;
  const { operator, lhs, rhs } = expression;
  if (operator === "add") return neverFalls(lhs) && neverFalls(rhs);
  return operator !== "mod" && rhs instanceof AffineConstant && rhs.value > 0n && neverFalls(lhs);
}
