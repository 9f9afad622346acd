// The IR that the benchmarks build. The peers in bench/peers build the same.
import { applyPatterns, Builder, Context, Module, Operation, pattern, type Value } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as func from "mlir-ts/dialects/func";
import * as memref from "mlir-ts/dialects/memref";
import { nanoseconds } from "./report.js";

type Fill = (b: Builder, count: number, x: Value, y: Value, cell: Value) => Value;

export const additions: Fill = (b, count, x, y) => {
  for (let i = 0; i < count; i++) x = arith.addi(b, { lhs: x, rhs: y }).result;
  return x;
};

export const mix: Fill = (b, count, x, y, cell) => {
  for (let i = 0; i < count / 6; i++) {
    const sum = arith.addi(b, { lhs: x, rhs: arith.literal(b, i % 64, "i32") }).result;
    const product = arith.muli(b, { lhs: sum, rhs: y }).result;
    const less = arith.cmpi(b, { predicate: "slt", lhs: product, rhs: sum }).result;
    x = arith.select(b, { condition: less, trueValue: product, falseValue: y }).result;
    memref.store(b, { value: x, memref: cell });
  }
  return x;
};

/** A function of `count` ops, and the nanoseconds that making them took. */
export function build(context: Context, fill: Fill, count: number): [Module, number] {
  for (const dialect of ["arith", "memref"]) context.loadDialect(dialect);
  const module = Module.empty(context);
  let elapsed = 0;
  func.define(
    Builder.atEnd(module.body),
    "f",
    ["i32", "i32", "memref<i32>"],
    ["i32"],
    (b, [x, y, cell]) => {
      let result: Value = x;
      elapsed = nanoseconds(() => (result = fill(b, count, x, y, cell)));
      return [result];
    },
  );
  return [module, elapsed];
}

/** Counts the additions whose left operand is an i32. */
export function countAdditions(module: Module): number {
  const i32 = module.context.type("i32");
  let found = 0;
  module.walk((op) => {
    if (op instanceof arith.AddIOperation && op.lhs.type === i32) found++;
  });
  return found;
}

const keptAlive: unknown[] = [];

/**
 * A forced collection with no builder or op alive discards the code that V8 has optimized for them.
 * A running compiler always has some.
 */
export function keepCodeOptimized(): void {
  const [sample] = build(new Context(), mix, 6);
  keptAlive.push(Builder.atEnd(sample.body), build(sample.context, mix, 6));
  applyPatterns(sample, [
    pattern(Operation, (_, rewriter) => {
      keptAlive.push(rewriter);
      return false;
    }),
  ]);
}
