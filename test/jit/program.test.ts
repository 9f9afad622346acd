import { join } from "node:path";
import {
  Builder,
  Context,
  ExecutionError,
  InvalidHandleError,
  Module,
  PassManager,
  VerificationError,
  compile,
  compileToObject,
} from "mlir-ts";
import { describe, expect, test } from "vitest";
import { compiler } from "../../scripts/build/compiler.js";
import { runCommand, runProgram, temporaryFolder } from "../support/child.js";
import { compileText, count, doubling, floats, functionOf } from "./support.js";

const add = `func.func @add(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}`;

const callsImport = `func.func private @g(i32) -> i32
  func.func @f(%x: i32) -> i32 {
    %y = call @g(%x) : (i32) -> i32
    %z = arith.addi %x, %y : i32
    return %z : i32
  }`;

describe("compile", () => {
  test("leaves the module and its handles as they were", () => {
    using context = new Context();
    const module = Module.parse(context, add);
    const [text, fn] = [module.toString(), module.lookup("add")!];
    using program = compile(module);
    expect(program.function<(a: number, b: number) => number>("add")(2, 3)).toBe(5);
    expect([module.toString(), fn.isValid]).toEqual([text, true]);
  });

  test("takes a pipeline as text or as a PassManager", () => {
    using context = new Context();
    const module = Module.parse(context, add);
    for (const pipeline of [
      "builtin.module(convert-to-llvm)",
      PassManager.parse(context, "convert-to-llvm"),
    ])
      expect(compile(module, { pipeline }).function("add")(2, 3)).toBe(5);
    expect(() => compile(module, { pipeline: "convert-func-to-llvm" })).toThrow(
      /<input>:2:10: error: 'arith.addi' was not lowered/,
    );
  });

  test.each([true, false, 2])("takes threads: %s", (threads) => {
    expect(doubling("tensor<?xf32>", { threads })(count(3)).data).toEqual(floats(0, 2, 4));
  });

  test("refuses wrong arguments and invalid IR", () => {
    using context = new Context();
    const module = Module.parse(context, add);
    expect(() => compile(add as any)).toThrow(/module must be a Module/);
    for (const options of [
      { optimise: true },
      { checked: 1 },
      { imports: { g: 1 } },
      { libraries: "a" },
      { pipeline: 1 },
    ])
      expect(() => compile(module, options as any)).toThrow(TypeError);
    expect(() => compile(module, { threads: 0 })).toThrow(RangeError);
    Builder.atEnd(module.body).create("func.return");
    expect(() => compile(module)).toThrow(VerificationError);
  });

  test("runs global constructors, by priority", () => {
    const order: string[] = [];
    compileText(
      `llvm.func @early() llvm.func @late()
      llvm.func @a() { llvm.call @late() : () -> () llvm.return }
      llvm.func @b() { llvm.call @early() : () -> () llvm.return }
      llvm.mlir.global_ctors ctors = [@a, @b], priorities = [9 : i32, 1 : i32], data = [#llvm.zero, #llvm.zero]`,
      { imports: { early: () => order.push("early"), late: () => order.push("late") } },
    );
    expect(order).toEqual(["early", "late"]);
  });

  test("an error of the code generator is an ExecutionError", () => {
    const text = `llvm.func @f() {
      llvm.inline_asm has_side_effects "no such instruction", "" : () -> ()
      llvm.return
    }`;
    expect(() => compileText(text)).toThrow(ExecutionError);
  });

  test("so is an instruction that this processor lacks", () => {
    const text = `llvm.func @f() -> i32 {
      %id = llvm.call_intrinsic "llvm.nvvm.read.ptx.sreg.tid.x"() : () -> i32
      llvm.return %id : i32
    }`;
    expect(() => compileText(text)).toThrow(/Cannot select/);
    expect(compileText(add).function("add")(1, 2)).toBe(3);
  });
});

describe("a program", () => {
  test("says why it has no such function", () => {
    using program = compileText(`${add} func.func private @hidden() { return }`);
    expect(() => program.function("ad")).toThrow('no function "ad"; did you mean "add"?');
    expect(() => program.function("hidden")).toThrow("it is private");
    expect(program.function("add")).toBe(program.function("add"));
  });

  test("takes any text as a function's name", () => {
    expect(compileText(add.replace("@add", '@"a \\"b\\"\\0A"')).function('a "b"\n')(1, 2)).toBe(3);
  });

  test("is kept alive by its functions", async () => {
    const f = compileText(add).function("add");
    for (let i = 0; i < 3; i++) await new Promise((resolve) => setImmediate(resolve, gc!()));
    expect(f(1, 2)).toBe(3);
  });

  test("may be disposed of during a call, which then finishes", async () => {
    for (const way of ["directly", "async"]) {
      const program = compileText(callsImport, { imports: { g: () => (program.dispose(), 10) } });
      const f = program.function("f");
      expect(way === "async" ? await f.async(1) : f(1)).toBe(11);
      expect(() => f(1)).toThrow(InvalidHandleError);
      await expect(f.async(1)).rejects.toThrow(InvalidHandleError);
      expect(() => program.function("f")).toThrow(InvalidHandleError);
      program.dispose();
    }
  });
});

describe("async", () => {
  test("many calls give their own results", async () => {
    const f = doubling("tensor<?xf32>");
    const results = await Promise.all(Array.from({ length: 50 }, (_, i) => f.async(floats(i, 1))));
    expect(results.map(({ data }) => data)).toEqual(
      Array.from({ length: 50 }, (_, i) => floats(2 * i, 2)),
    );
  });

  test("the JavaScript thread runs meanwhile", async () => {
    const waitForFlag = functionOf(`func.func @f(%flag: memref<i32>) {
      %zero = arith.constant 0 : i32
      scf.while : () -> () {
        %seen = memref.atomic_rmw addi %zero, %flag[] : (i32, memref<i32>) -> i32
        %unset = arith.cmpi eq, %seen, %zero : i32
        scf.condition(%unset)
      } do {
        scf.yield
      }
      return
    }`);
    const flag = new Int32Array(1);
    setTimeout(() => Atomics.store(flag, 0, 1), 5);
    await waitForFlag.async(flag);
    expect(flag[0]).toBe(1);
  });

  test("failures reject", async () => {
    const error = new Error("from the import");
    const g = () => {
      throw error;
    };
    await expect(functionOf(callsImport, { imports: { g } }).async(1)).rejects.toBe(error);
    const asserts = functionOf('func.func @f(%c: i1) { cf.assert %c, "no" return }');
    await expect(asserts.async(false)).rejects.toThrow(new ExecutionError("no"));
    await expect(asserts.async(count(1))).rejects.toThrow(TypeError);
  });

  test("a worker can be terminated, and the process can exit, in the middle of calls", () => {
    const outcome =
      runProgram(`import { Worker, isMainThread, parentPort } from "node:worker_threads";
      import { Context, Module, compile } from "mlir-ts";
      const keepCalling = (g) => {
        const f = compile(Module.parse(new Context(), ${JSON.stringify(callsImport)}), { imports: { g } }).function("f");
        for (let i = 0; i < 1e4; i++) void f.async(i);
      };
      if (isMainThread) {
        const worker = new Worker(new URL(import.meta.url));
        worker.once("message", () => worker.terminate().then(() => keepCalling(() => process.exit(7))));
      } else keepCalling(() => (parentPort.postMessage(0), 0));`);
    expect(outcome).toMatchObject({ status: 7, stderr: "" });
  });
});

test("an object file links into a C++ program", () => {
  using context = new Context();
  using folder = temporaryFolder();
  const module = Module.parse(
    context,
    `${add}
    func.func @square(%x: tensor<?xf32>) -> tensor<?xf32> {
      %y = arith.mulf %x, %x : tensor<?xf32>
      return %y : tensor<?xf32>
    }`,
  );
  const object = folder.write("kernels.o", compileToObject(module, { portable: true }));
  const main = folder.write(
    "main.cpp",
    `extern "C" {
      struct Vector { float *allocated, *data; long offset, size, stride; };
      int printf(const char *, ...), add(int, int);
      void free(void *), _mlir_ciface_square(Vector *result, Vector *x);
    }
    int main() {
      float data[] = {2, 3};
      Vector x{data, data, 0, 2, 1}, y;
      _mlir_ciface_square(&y, &x);
      printf("%d %g %g", add(1, 2), y.data[1], data[1]);
      free(y.allocated);
    }`,
  );
  const executable = join(folder.path, "main");
  expect(runCommand(compiler, [main, object, "-o", executable]).stderr).toBe("");
  expect(runCommand(executable, [])).toMatchObject({ status: 0, stdout: "3 9 3" });
});
