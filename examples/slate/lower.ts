// Converts every `slate` operation to linalg.
import {
  AffineMap,
  applyConversion,
  type Builder,
  conversionPattern,
  definePass,
  type Type,
  type ValueLike,
} from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as linalg from "mlir-ts/dialects/linalg";
import * as tensor from "mlir-ts/dialects/tensor";
import { slate } from "./dialect.js";
import { shapeOf } from "./shapes.js";

const arithmetic = { add: arith.addf, sub: arith.subf, mul: arith.mulf, div: arith.divf };

function zeros(b: Builder, result: Type): ValueLike {
  const outputs = [tensor.empty(b, { result })];
  return linalg.fill(b, { inputs: [arith.literal(b, 0, "f64")], outputs });
}

const lowerConstant = conversionPattern(slate.ConstantOperation, (op, _, rewriter) => {
  rewriter.replace(op, arith.constant(rewriter, { value: op.value }));
  return true;
});

const lowerApply = conversionPattern(slate.ApplyOperation, (op, { lhs, rhs }, rewriter) => {
  const axes = shapeOf(op.result);
  // An array of a lower rank is indexed by the last loops alone.
  const indexingMaps = [lhs, rhs, op.result].map((array) =>
    AffineMap.from(op.context, axes.length, (...loops) =>
      loops.slice(axes.length - shapeOf(array).length),
    ),
  );
  const outputs = [tensor.empty(rewriter, { result: op.result.type })];
  const generic = linalg.generic(
    rewriter,
    { inputs: [lhs, rhs], outputs, indexingMaps, iteratorTypes: axes.map(() => "parallel") },
    (b, [x, y]) => [arithmetic[op.operator](b, { lhs: x, rhs: y })],
  );
  rewriter.replace(op, generic);
  return true;
});

const lowerMatmul = conversionPattern(slate.MatmulOperation, (op, { lhs, rhs }, rewriter) => {
  const outputs = [zeros(rewriter, op.result.type)];
  rewriter.replace(op, linalg.matmul(rewriter, { inputs: [lhs, rhs], outputs }));
  return true;
});

const lowerTranspose = conversionPattern(slate.TransposeOperation, (op, { input }, rewriter) => {
  const permutation = [...shapeOf(input).keys()].toReversed();
  if (permutation.length < 2) {
    rewriter.replace(op, input);
  } else {
    const init = tensor.empty(rewriter, { result: op.result.type });
    rewriter.replace(op, linalg.transpose(rewriter, { input, init, permutation }));
  }
  return true;
});

const lowerSum = conversionPattern(slate.SumOperation, (op, { input }, rewriter) => {
  const inits = [zeros(rewriter, op.result.type)];
  const sum = linalg.reduce(
    rewriter,
    { inputs: [input], inits, dimensions: [0] },
    (b, [lhs, rhs]) => [arith.addf(b, { lhs, rhs })],
  );
  rewriter.replace(op, sum);
  return true;
});

export const lowerToLinalg = definePass({
  name: "slate-to-linalg",
  run(module) {
    const patterns = [lowerConstant, lowerApply, lowerMatmul, lowerTranspose, lowerSum];
    applyConversion(module, patterns, { illegal: ["slate"], legal: ["arith", "linalg", "tensor"] });
  },
});
