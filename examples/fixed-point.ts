// Converts f32 to 16.16 fixed point in an i32, across function boundaries and loops.
import {
  applyConversion,
  type Builder,
  compile,
  Context,
  conversionPattern,
  FloatAttribute,
  Module,
  TypeConverter,
  type Value,
} from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";

const fractionBits = 16;
const one = 2 ** fractionBits;

using context = new Context();
const f32 = context.type("f32");
const converter = new TypeConverter().add((type) => (type === f32 ? "i32" : type));

const constant = conversionPattern(arith.ConstantOperation, (op, _, rewriter) => {
  if (!(op.value instanceof FloatAttribute)) return false;
  rewriter.replace(op, arith.literal(rewriter, Math.round(op.value.value * one), "i32"));
  return true;
});

const add = conversionPattern(arith.AddFOperation, (op, { lhs, rhs }, rewriter) => {
  rewriter.replace(op, arith.addi(rewriter, { lhs, rhs }));
  return true;
});

const widened = (b: Builder, value: Value) => arith.extsi(b, { in: value, out: "i64" });

const multiply = conversionPattern(arith.MulFOperation, (op, { lhs, rhs }, b) => {
  const product = arith.muli(b, { lhs: widened(b, lhs), rhs: widened(b, rhs) });
  const scaled = arith.shrsi(b, { lhs: product, rhs: arith.literal(b, fractionBits, "i64") });
  b.replace(op, arith.trunci(b, { in: scaled, out: "i32" }));
  return true;
});

const module = Module.parse(
  context,
  `func.func private @step(%x: f32) -> f32 {
    %half = arith.constant 0.5 : f32
    %gain = arith.mulf %x, %half : f32
    %next = arith.addf %x, %gain : f32
    return %next : f32
  }
  func.func @grow(%start: f32, %years: index) -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %end = scf.for %year = %c0 to %years step %c1 iter_args(%x = %start) -> f32 {
      %next = func.call @step(%x) : (f32) -> f32
      scf.yield %next : f32
    }
    return %end : f32
  }`,
);

type Grow = (start: number, years: number) => number;
using floating = compile(module);

// An operation is legal once it has no f32 left.
applyConversion(module, [constant, add, multiply], {
  converter,
  structural: true,
  isLegal: (op) => converter.isLegal(op),
});
console.log(module.toString());

using fixed = compile(module);
console.log(`floating point: ${floating.function<Grow>("grow")(2, 3)}`);
console.log(`fixed point: ${fixed.function<Grow>("grow")(2 * one, 3) / one}`);
