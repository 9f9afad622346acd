import { ExecutionError, PassError } from "mlir-ts";
import { expect, test } from "vitest";
import { compileText } from "../jit/support.js";

const harmless = (name: string) => `func.func @${name}(%x: f32) -> f32 { return %x : f32 }`;

test.each([
  [
    "an op that became others before it failed",
    `func.func @f(%x: tensor<4xf8E4M3FN>) -> tensor<i32> {
%r = tosa.argmax %x {axis = 0 : i32} : (tensor<4xf8E4M3FN>) -> tensor<i32>
     return %r : tensor<i32> }`,
    "test.mlir:2:6: 'tosa.argmax' cannot be compiled",
    ExecutionError,
  ],
  [
    "an op that a pass fails on",
    `func.func @f(%x: tensor<*xf32>) -> tensor<*xf32> {
%r = math.exp %x : tensor<*xf32>
     return %r : tensor<*xf32> }`,
    "test.mlir:2:6: 'math.exp' cannot be compiled",
    PassError,
  ],
  [
    "the declaration of a missing symbol",
    `func.func @f() { call @absent() : () -> () return }
func.func private @absent()`,
    `test.mlir:2:1: 'func.func' cannot be compiled: unresolved symbol "absent"`,
    ExecutionError,
  ],
  [
    "the op that LLVM fails on, among several functions",
    `${harmless("a")} func.func @b() { llvm.inline_asm has_side_effects "", "" : () -> () return }
func.func @c() {
llvm.inline_asm has_side_effects "no such instruction", "" : () -> ()
     return } ${harmless("d")}`,
    "test.mlir:3:1: 'llvm.inline_asm' cannot be compiled",
    ExecutionError,
  ],
  [
    "an op whose translation fails in silence",
    `func.func private @g(index) func.func @f() {
omp.critical { ^bb0(%i: index): func.call @g(%i) : (index) -> ()\n omp.terminator }
     return }`,
    "test.mlir:2:1: 'omp.critical' cannot be compiled",
    ExecutionError,
  ],
  [
    "a function for an OpenMP device",
    `module attributes {omp.is_target_device = true} {
llvm.func @f() attributes {omp.declare_target = #omp.declaretarget<device_type = (host), capture_clause = (to)>} { llvm.return } }`,
    "test.mlir:2:1: error: 'llvm.func' is in a module for an OpenMP device",
    ExecutionError,
  ],
])("an error names %s", (_, text, start, kind) => {
  expect(() => compileText(text)).toThrow(kind);
  expect(() => compileText(text)).toThrow(start);
});
