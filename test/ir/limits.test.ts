import { truncateSync } from "node:fs";
import { Builder, LimitError, Module, Region } from "mlir-ts";
import { expect, test } from "vitest";
import { runProgram, temporaryFolder } from "../support/child.js";
import { testContext } from "../support/ir.js";
import { nest, oversizedTexts, withAttribute } from "../support/oversized.js";

test.each(oversizedTexts)("text past the limit is refused: %s", (_, text) => {
  expect(() => Module.parse(testContext(), text)).toThrow(LimitError);
});

test("brackets in strings and comments do not count, nor do long flat lists", () => {
  const many = "{[(<".repeat(5000);
  const numbers = Array(5000).fill("-1.0e-3").join(", ");
  const text = `// ${many}\n${withAttribute(`["\\"${many}", dense<[${numbers}]> : tensor<5000xf32>]`)}`;
  expect(Module.parse(testContext(), text).attributes.size).toBe(1);
});

test("a type or attribute past the limit is refused", () => {
  const context = testContext();
  expect(() => context.type(nest("tuple<", "i1", ">", 1001))).toThrow(LimitError);
  expect(() => context.attribute(nest("[", "", "]", 100_000))).toThrow(LimitError);
});

test("a file past the limit is refused unread", () => {
  using folder = temporaryFolder();
  const path = folder.write("huge.mlir", "");
  truncateSync(path, 2 ** 33);
  expect(() => Module.read(testContext(), path)).toThrow(LimitError);
});

test("building stops at the limit, from the outside in and from the inside out", () => {
  const context = testContext();
  const module = Module.empty(context);
  let block = module.body;
  const deepen = () => {
    block = Builder.atEnd(block).create("builtin.module", { regions: 1 }).regions[0]!.addBlock();
  };
  for (let depth = 1; depth < 1000; depth++) deepen();
  expect(deepen).toThrow(LimitError);
  expect(() => Module.empty(context).body.append(module)).toThrow(LimitError);
  const region = Region.create(context);
  expect(() => region.addBlock().append(module)).toThrow(LimitError);
  expect(Module.parse(context, module.print({ generic: true })).isValid).toBe(true);
});

test("deep IR is read, or refused, within the smaller stack of a worker", () => {
  const { stdout, signal } = runProgram(`
    import { isMainThread, Worker } from "node:worker_threads";
    import { Context, LimitError, Module } from "mlir-ts";
    const nest = ${String(nest)};
    const loops = (depth, core) =>
      "func.func @f(%c: i1) {" + nest("scf.if %c {", core, "}", depth) + "return }";
    if (isMainThread) new Worker(new URL(import.meta.url));
    else {
      const context = new Context();
      const deep = nest("[", "", "]", 500);
      const module = Module.parse(context, loops(500, "arith.constant {my.a = " + deep + "} 1"));
      const copy = Module.parse(context, module.clone().toBytecode());
      console.log(String(copy) === String(module));
      try { Module.parse(context, nest("omp.target {", "", "}", 999)); } catch (error) { console.log(error instanceof LimitError); }
    }`);
  expect({ stdout, signal }).toEqual({ stdout: "true\ntrue\n", signal: null });
});
