// The operations of Slate, as an MLIR dialect.
import { defineDialect, TensorType } from "mlir-ts";

const array = { kind: TensorType, element: "f64" } as const;

const unary = {
  operands: { input: array },
  results: { result: array },
  traits: ["Pure"],
  format: "$input attr-dict `:` type($input) `to` type($result)",
} as const;

export const slate = defineDialect("slate", {
  operations: {
    constant: {
      attributes: { value: "elements" },
      results: { result: array },
      traits: ["Pure", "ConstantLike"],
      sameType: ["value", "result"],
      format: "attr-dict $value",
    },
    apply: {
      operands: { lhs: array, rhs: array },
      attributes: { operator: { enum: ["add", "sub", "mul", "div"] } },
      results: { result: array },
      traits: ["Pure"],
      format: "$operator $lhs `,` $rhs attr-dict `:` functional-type(operands, results)",
    },
    matmul: {
      operands: { lhs: array, rhs: array },
      results: { result: array },
      traits: ["Pure"],
      format: "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)",
    },
    transpose: unary,
    sum: unary,
  },
});
