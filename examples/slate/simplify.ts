// What `canonicalize` does to Slate. Import this before the dialect is loaded.
import { defineHooks, DenseElementsAttribute, pattern } from "mlir-ts";
import { slate } from "./dialect.js";
import { arrayType } from "./emit.js";
import { shapeOf } from "./shapes.js";

const arithmetic = {
  add: (x: number, y: number) => x + y,
  sub: (x: number, y: number) => x - y,
  mul: (x: number, y: number) => x * y,
  div: (x: number, y: number) => x / y,
};

defineHooks(slate.ApplyOperation, {
  fold(op, { lhs, rhs }) {
    // Only then has the result as many elements as the left operand.
    if (op.lhs.type !== op.result.type || !(rhs instanceof DenseElementsAttribute))
      return undefined;
    if (["mul", "div"].includes(op.operator) && rhs.splatValue === 1) return op.lhs;
    if (!(lhs instanceof DenseElementsAttribute)) return undefined;
    const right = rhs.toArray();
    return lhs
      .toArray()
      .map((x, i) => arithmetic[op.operator](Number(x), Number(right[i % right.length])));
  },
});

/** `x''` is `x`. */
const cancelTransposes = pattern(slate.TransposeOperation, (op, rewriter) => {
  const inner = op.input.owner;
  if (!(inner instanceof slate.TransposeOperation)) return false;
  rewriter.replace(op, inner.input);
  return true;
});

/** `x' @ y'` is `(y @ x)'`, which has one transposition fewer. */
const sinkTransposes = pattern(slate.MatmulOperation, (op, rewriter) => {
  const [x, y] = [op.lhs.owner, op.rhs.owner];
  if (!(x instanceof slate.TransposeOperation && y instanceof slate.TransposeOperation))
    return false;
  const result = arrayType(op.context, shapeOf(op.result).toReversed());
  const input = slate.matmul(rewriter, { lhs: y.input, rhs: x.input, result });
  rewriter.replace(op, slate.transpose(rewriter, { input, result: op.result.type }));
  return true;
});

defineHooks(slate.TransposeOperation, { canonicalize: [cancelTransposes] });
defineHooks(slate.MatmulOperation, { canonicalize: [sinkTransposes] });
