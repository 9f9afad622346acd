import { expect, test } from "vitest";
import { runProgram } from "../support/child.js";
import { arithmeticText } from "../support/ir.js";

const preamble = `
  import { setTimeout } from "node:timers/promises";
  import { Builder, Context, Module } from "mlir-ts";
  const text = ${JSON.stringify(arithmeticText)};
  const firstOp = (module) => module.lookup("f").regions[0].blocks[0].operations[0];
  async function collect() {
    for (let round = 0; round < 4; round++) { gc(); await setTimeout(1); }
  }`;

function outputOf(program: string) {
  const { stdout, stderr, status } = runProgram(preamble + program);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

test("one value keeps its module and its context alive", () => {
  const stdout = outputOf(`
    const value = firstOp(Module.parse(new Context(), text)).asValue();
    await collect();
    process.stdout.write(String(value.owner.parent.parent));`);
  expect(stdout).toBe(arithmeticText);
});

test("what is dropped is collected while its context lives", () => {
  const stdout = outputOf(`
    const context = new Context();
    const kept = Module.parse(context, text);
    function drop() {
      const b = Builder.atEnd(Module.empty(context).body);
      const one = b.create("arith.constant", { attributes: { value: "1" } }).detach();
      const two = b.create("arith.addi", { operands: [one, one] }).detach();
      return [one, two, kept.clone(), Module.parse(context, text), new Context()].map((x) => new WeakRef(x));
    }
    const references = drop();
    await collect();
    console.log(references.filter((reference) => reference.deref()).length, kept.isValid);`);
  expect(stdout).toBe("0 true\n");
});

test("a dead handle does not keep the rest of its module alive", () => {
  const stdout = outputOf(`
    function drop() {
      const module = Module.parse(new Context(), text);
      const f = module.lookup("f");
      f.erase();
      return [f, new WeakRef(module)];
    }
    const [f, module] = drop();
    await collect();
    console.log(f.isValid, module.deref());`);
  expect(stdout).toBe("false undefined\n");
});

test.each(["", "process.exit(0);"])("the process ends cleanly with live handles: %j", (ending) => {
  const stdout = outputOf(`
    globalThis.kept = firstOp(Module.parse(new Context(), text)).clone();
    console.log(kept.name);
    ${ending}`);
  expect(stdout).toBe("arith.addi\n");
});

test("workers have their own contexts, and can be terminated at work", () => {
  const stdout = outputOf(`
    const { isMainThread, parentPort, Worker } = await import("node:worker_threads");
    const { once } = await import("node:events");
    if (isMainThread) {
      const module = Module.parse(new Context(), text);
      const workers = [1, 2, 3].map(() => new Worker(new URL(import.meta.url)));
      console.log((await Promise.all(workers.map((worker) => once(worker, "message")))).join());
      await Promise.all(workers.map((worker) => worker.terminate()));
      console.log(String(module) === text);
    } else {
      const context = new Context();
      parentPort.postMessage(firstOp(Module.parse(context, text)).name);
      for (;;) Module.parse(context, text).walk((op) => op.clone().erase());
    }`);
  expect(stdout).toBe("arith.addi,arith.addi,arith.addi\ntrue\n");
});
