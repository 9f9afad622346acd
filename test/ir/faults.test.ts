import { expect, test } from "vitest";
import { runProgram } from "../support/child.js";

const preamble = `
  import { Builder, Context, Module } from "mlir-ts";
  const context = new Context();
  const report = (action) => { try { action(); } catch (error) { console.log(error.name); } };`;

test("what crashes upstream's verifier or parser is an error, and the context stays usable", () => {
  const { stdout, status } = runProgram(`${preamble}
    const kernels = "gpu.module @m { gpu.func @a() { gpu.return } gpu.func @b() { gpu.return } }";
    const module = Module.parse(context, kernels + kernels.replace("@m", "@n"));
    module.lookup("n").walk((op) => op.attributes.delete("function_type"));
    report(() => module.verify());
    console.log(String(module).includes('"gpu.func"'));
    report(() => context.attribute("array<index: 1>"));
    report(() => Module.parse(context, "module attributes {my.a = array<index: 1>} {}"));
    module.lookup("n").erase();
    module.verify();`);
  expect([stdout, status]).toEqual(["VerificationError\ntrue\nParseError\nParseError\n", 0]);
});

// On macOS it ends the process: see docs/installing.md.
test.skipIf(process.platform === "darwin")("so is what makes a verifier abort", () => {
  const mma = `func.func @f(%x: i32) {
    %r = "nvvm.mma.sync"(%x, %x, %x, %x) {operandSegmentSizes = array<i32: 1, 1, 2>,
      layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>,
      shape = #nvvm.shape<m = 8, n = 8, k = 16>} : (i32, i32, i32, i32) -> !llvm.struct<(i32, i32)>
    return
  }`;
  const { stdout, signal } = runProgram(`${preamble}
    for (const _ of [1, 2]) report(() => Module.parse(context, ${JSON.stringify(mma)}));
    process.kill(process.pid, "SIGABRT");
    setTimeout(() => {}, 5000);`);
  expect([stdout, signal]).toEqual(["VerificationError\n".repeat(2), "SIGABRT"]);
});

test.each([-1, 1, 1000])("inference is not tried along axis %i of a rank-1 tensor", (axis) => {
  const { stdout, status } = runProgram(`${preamble}
    const module = Module.parse(context, "%0 = tensor.empty() : tensor<4xf32>");
    const [input] = module.body.operations;
    const fields = { operands: [input, input], attributes: { axis: "${axis} : i32" } };
    report(() => Builder.atEnd(module.body).create("tosa.concat", fields));`);
  expect([stdout, status]).toEqual(["MlirError\n", 0]);
});

test("TOSA's rule for an axis, and the words of a message, do not apply to other ops", () => {
  const { stdout, status } = runProgram(`${preamble}
    const { defineDialect } = await import("mlir-ts");
    const fields = { operands: { x: "tensor<2xf32>" }, results: { y: "tensor<2xf32>" } };
    const operations = { flip: { ...fields, attributes: { axis: "i64" } }, successor: fields };
    const my = defineDialect("my", { operations });
    context.loadDialect(my.dialect);
    const module = Module.parse(context, "%0 = tensor.empty() : tensor<2xf32>");
    const [builder, [x]] = [Builder.atEnd(module.body), module.body.operations];
    console.log(String(my.successor(builder, { x: my.flip(builder, { x, axis: -1 }) }).y.type));
    module.verify();`);
  expect([stdout, status]).toEqual(["tensor<2xf32>\n", 0]);
});

test("MLIR_TS_FAULT_GUARD=0 lets a fault end the process", () => {
  const program = `${preamble} report(() => context.attribute("array<index: 1>"));`;
  const { stdout, signal } = runProgram(program, { env: { MLIR_TS_FAULT_GUARD: "0" } });
  expect([stdout, signal]).toEqual(["", expect.stringMatching(/^SIG/)]);
});

test("faults that are not MLIR's are passed on", () => {
  // A function that loads from an address past its memory, which V8 detects by the fault.
  const wasm =
    "0061736d010000000105016000017f030201000503010000070501016600000a0901070041002802000b";
  const { stdout, signal } = runProgram(`${preamble}
    Module.parse(context, "");
    const { instance } = await WebAssembly.instantiate(Buffer.from("${wasm}", "hex"));
    report(() => instance.exports.f());
    process.kill(process.pid, "SIGSEGV");
    setTimeout(() => {}, 5000);`);
  expect([stdout, signal]).toEqual(["RuntimeError\n", "SIGSEGV"]);
});
