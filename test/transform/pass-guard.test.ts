// Passes that would end the process throw instead.
import { Module, PassError, PassManager } from "mlir-ts";
import { expect, test } from "vitest";
import { runProgram } from "../support/child.js";
import { testContext } from "../support/ir.js";
import { crashesCanonicalize, forallOnTensors, subview } from "./support.js";

function parse(text: string) {
  const context = testContext({ allowUnregisteredDialects: true });
  return Module.parse(context, text, { filename: "input.mlir" });
}

function failureOf(pipeline: string, module: Module): PassError {
  try {
    PassManager.parse(module.context, pipeline).run(module);
  } catch (error) {
    expect(error).toBeInstanceOf(PassError);
    return error as PassError;
  }
  throw new Error(`${pipeline} succeeded`);
}

const unknownRegion = `func.func @f() {
  "my.wrap"() ({ "my.end"() : () -> () }) : () -> ()
  return
}`;

const openLoop = `func.func @f(%n: index) {
  affine.for %i = 0 to %n {}
  return
}`;

const sparseBooleans = `!t = tensor<4xi1, #sparse_tensor.encoding<{map = (i) -> (i: compressed)}>> func.func @f() -> !t {
  %t = tensor.empty() : !t
  return %t : !t
}`;

const specifier = `#list = #sparse_tensor.encoding<{map = (i) -> (i: compressed)}>
  func.func @f(%sizes: !sparse_tensor.storage_specifier<#list>) { return }`;

const tensorTransfer = `func.func @f(%t: tensor<2x2xf32>, %i: index, %x: f32) -> vector<2x2xf32> {
  %v = vector.transfer_read %t[%i, %i], %x : tensor<2x2xf32>, vector<2x2xf32>
  return %v : vector<2x2xf32>
}`;

test.each([
  ["inline", unknownRegion, "my.wrap"],
  ["normalize-memrefs", unknownRegion, "my.wrap"],
  ["remove-dead-values", `${unknownRegion} func.func private @g() { return }`, "my.wrap"],
  ["sparse-tensor-conversion", sparseBooleans, "tensor.empty"],
  ["sparse-assembler", specifier, "func.func"],
  ["flatten-memref", tensorTransfer, "vector.transfer_read"],
  ["int-range-optimizations", openLoop, "affine.for"],
  ["arith-unsigned-when-equivalent", openLoop, "affine.for"],
  ["scf-forall-to-for", forallOnTensors, "scf.forall"],
  ["scf-forall-to-parallel", forallOnTensors, "scf.forall"],
])("%s refuses what it would crash on, and leaves the IR alone", (pass, text, name) => {
  const module = parse(text);
  const before = String(module);
  const error = failureOf(`${pass},symbol-privatize`, module);
  expect(error.pass).toBe(pass);
  expect(error.message).toMatch(new RegExp(`input.mlir:2:\\d+: error: '${name}' op`));
  expect(String(module)).toBe(before);
});

test("a pass that would not come to such an op runs", () => {
  const module = parse(unknownRegion);
  PassManager.parse(module.context, "remove-dead-values").run(module);
  expect(String(module)).toContain("my.wrap");
});

test("the check sees the IR as the passes before it left it, also inside an option", () => {
  const module = parse(openLoop);
  const inner = "composite-fixed-point-pass{pipeline=int-range-optimizations}";
  expect(failureOf(inner, module).pass).toBe("int-range-optimizations");
  PassManager.parse(module.context, "lower-affine,int-range-optimizations").run(module);
  expect(String(module)).not.toContain("affine.for");
});

test("a pass that erases what is still used is a PassError, and other functions are kept", () => {
  const module = parse(`func.func @kept() { return }
    func.func @countDown(%start: i64, %step: i64) {
      cf.br ^loop(%start : i64)
    ^loop(%n: i64):
      %next = arith.subi %n, %step : i64
      cf.br ^loop(%next : i64)
    }`);
  const error = failureOf("func.func(linalg-detensorize)", module);
  expect(error.pass).toBe("linalg-detensorize");
  expect(error.message).toContain("erased what is still used in 'func.func'");
  expect(String(module.lookup("kept"))).toContain("return");
});

test("a pass may make ops of a dialect that it does not declare", () => {
  const module = parse(subview);
  PassManager.parse(module.context, "generate-runtime-verification").run(module);
  expect(String(module)).toContain("scf.if");
});

const kernels = `module attributes {gpu.container_module} { gpu.module @kernels {
  gpu.func @square(%m: memref<8xf32>) kernel {
    %i = gpu.block_id x
    %x = memref.load %m[%i] : memref<8xf32>
    %y = arith.mulf %x, %x : f32
    memref.store %y, %m[%i] : memref<8xf32>
    gpu.return
  } } }`;

const toAssembly = (target: string) =>
  `nvvm-attach-target{${target}},gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts),gpu-module-to-binary{format=isa}`;

test("a fatal error of LLVM's is a PassError, after which the context still makes binaries", async () => {
  const module = parse(kernels);
  const fatal = toAssembly("chip=sm_80 features=+ptx60");
  const error = failureOf(fatal, module);
  expect(error.pass).toBe("gpu-module-to-binary");
  expect(error.message).toContain("PTX version");
  expect(String(module)).toContain("llvm.func @square");

  const { context } = module;
  const running = PassManager.parse(context, fatal).runAsync(Module.parse(context, kernels));
  await expect(running).rejects.toThrow("PTX version");

  const other = Module.parse(context, kernels);
  PassManager.parse(context, toAssembly("chip=sm_70")).run(other);
  expect(String(other)).toContain(".entry square");
});

test.each(["canonicalize", "func.func(cse,canonicalize),symbol-privatize"])(
  "a fault in %s is a PassError, and what is still valid is kept",
  (pipeline) => {
    const others = "func.func @g() { return } func.func @h() { return }\n";
    const module = parse(others + crashesCanonicalize);
    const { body } = module;
    const error = failureOf(pipeline, module);
    expect([error.pass, error.message]).toEqual([
      "canonicalize",
      expect.stringContaining("MLIR crashed"),
    ]);
    module.verify();
    expect(body.operations).toHaveLength(3);
    expect(String(module)).toContain("tosa.slice");
    expect(String(module)).not.toContain("private");
    expect(failureOf("transform-interpreter", module).diagnostics).not.toEqual([]);
  },
);

test("a pass that does end the process is named in its last words", () => {
  // A script reaches the pass with options that `PassManager` would refuse.
  const script = `module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
      transform.apply_registered_pass "linalg-block-pack-matmul"
        with options = {"block-factors" = [2, 2, 2], "mnk-order" = [0, 1, 100000000000]}
        to %root : (!transform.any_op) -> !transform.any_op
      transform.yield
    } }`;
  const product = `!t = tensor<4x4xf32> func.func @f(%a: !t) -> !t {
    %r = linalg.matmul ins(%a, %a : !t, !t) outs(%a : !t) -> !t
    return %r : !t }`;
  const { signal, stderr } = runProgram(`
    import { applyTransformScript, Context, Module } from "mlir-ts";
    applyTransformScript(Module.parse(new Context(), ${JSON.stringify(product)}), ${JSON.stringify(script)});`);
  expect(signal, stderr).toBe("SIGSEGV");
  expect(stderr).toMatch(/pass 'linalg-block-pack-matmul' crashed.*isolated: true.*\n$/);
});
