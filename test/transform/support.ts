import { type Context, type Diagnostic, Module, type Operation, pattern } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import { testContext } from "../support/ir.js";

export const addition = `
func.func @f(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}`;

export const addToMultiply = pattern(arith.AddIOperation, (op, rewriter) => {
  rewriter.replace(op, arith.muli(rewriter, { lhs: op.lhs, rhs: op.rhs }));
  return true;
});

/** A module in a context of its own. */
export function parse(text: string, options: { threads?: boolean } = {}) {
  return Module.parse(testContext(options), text, { filename: "input.mlir" });
}

/** A module of `count` functions, each with an addition of zero to fold. */
export function functions(count: number, options: { threads?: boolean } = {}) {
  const one = (_: unknown, index: number) => `
    func.func @f${index}(%a: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %sum = arith.addi %a, %zero : i32
      return %sum : i32
    }`;
  return parse(Array.from({ length: count }, one).join(""), options);
}

export function operationsIn(root: Operation) {
  const ops: Operation[] = [];
  root.walk((op) => op !== root && ops.push(op), { order: "pre" });
  return ops;
}

export function namesIn(root: Operation) {
  return operationsIn(root).map((op) => op.name);
}

export function collectDiagnostics(context: Context) {
  const diagnostics: Diagnostic[] = [];
  context.onDiagnostic((diagnostic) => diagnostics.push(diagnostic));
  return diagnostics;
}

/** The folder of `tosa.slice` takes a resource for an ordinary constant. */
export const crashesCanonicalize = `func.func @f() -> tensor<1xi8> {
  %w = "tosa.const"() {values = dense_resource<w> : tensor<2xi8>} : () -> tensor<2xi8>
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %w, %one, %one : (tensor<2xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
{-# dialect_resources: { builtin: { w: "0x010000000507" } } #-}`;

export const forallOnTensors = `func.func @f(%x: tensor<1xf32>, %all: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (4) shared_outs(%out = %all) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %out[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}`;

export const subview = `func.func @f(%m: memref<?xf32>, %n: index) {
  %start = memref.subview %m[0][%n][1] : memref<?xf32> to memref<?xf32, strided<[1]>>
  return
}`;
