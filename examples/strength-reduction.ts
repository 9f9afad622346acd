// Replaces unsigned multiplications, divisions and remainders by powers of two with bit operations.
import {
  applyPatterns,
  compile,
  Context,
  IntegerAttribute,
  Module,
  pattern,
  type Value,
} from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";

/** The `n` of a constant that is 2 to the `n`. */
function exponentOf({ owner }: Value): number | undefined {
  if (!(owner instanceof arith.ConstantOperation && owner.value instanceof IntegerAttribute))
    return undefined;
  const digits = owner.value.unsignedValue.toString(2);
  return /^10*$/.test(digits) ? digits.length - 1 : undefined;
}

// The driver's folding moves a constant factor to the right.
const multiply = pattern(arith.MulIOperation, (op, rewriter) => {
  const exponent = exponentOf(op.rhs);
  if (exponent === undefined) return false;
  const distance = arith.literal(rewriter, exponent, op.result.type);
  rewriter.replace(op, arith.shli(rewriter, { lhs: op.lhs, rhs: distance }));
  return true;
});

const divide = pattern(arith.DivUIOperation, (op, rewriter) => {
  const exponent = exponentOf(op.rhs);
  if (exponent === undefined) return false;
  const distance = arith.literal(rewriter, exponent, op.result.type);
  rewriter.replace(op, arith.shrui(rewriter, { lhs: op.lhs, rhs: distance }));
  return true;
});

const remainder = pattern(arith.RemUIOperation, (op, rewriter) => {
  const exponent = exponentOf(op.rhs);
  if (exponent === undefined) return false;
  const mask = arith.literal(rewriter, 2n ** BigInt(exponent) - 1n, op.result.type);
  rewriter.replace(op, arith.andi(rewriter, { lhs: op.lhs, rhs: mask }));
  return true;
});

using context = new Context();
const module = Module.parse(
  context,
  `func.func @parts(%x: i32) -> (i32, i32, i32, i32) {
    %eight = arith.constant 8 : i32
    %ten = arith.constant 10 : i32
    %product = arith.muli %eight, %x : i32
    %quotient = arith.divui %x, %eight : i32
    %remainder = arith.remui %x, %eight : i32
    %other = arith.muli %x, %ten : i32
    return %product, %quotient, %remainder, %other : i32, i32, i32, i32
  }`,
);

applyPatterns(module, [multiply, divide, remainder]);
console.log(module.toString());

using program = compile(module);
console.log(program.function("parts")(43));
