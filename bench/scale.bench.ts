// Whether memory stays flat, and whether the cost per op holds from 100,000 to 1,000,000 ops.
import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Builder, Context, Module } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import { runCommand } from "../test/support/child.js";
import { additions, build, countAdditions, keepCodeOptimized, mix } from "./support/ir-jobs.js";
import { nanoseconds, Report } from "./support/report.js";

function residentBytes(): number {
  gc!();
  return process.memoryUsage.rss();
}

/** Prints the resident memory after each fifth of `count` steps. */
async function flatness(title: string, count: number, step: () => unknown): Promise<void> {
  const readings: number[] = [];
  for (let done = 1; done <= count; done++) {
    const pending = step();
    if (pending instanceof Promise) await pending;
    if (done % (count / 5) === 0) readings.push(Math.round(residentBytes() / 2 ** 20));
  }
  console.log(`${title} (MB after each fifth)\n  ${readings.join(", ")}`);
}

async function measureFlatness(): Promise<void> {
  await flatness("10,000 contexts, disposed of", 10_000, () => {
    using context = new Context();
    build(context, mix, 60)[0].verify();
  });
  await flatness("10,000 contexts, dropped", 10_000, () => {
    build(new Context(), mix, 60)[0].verify();
    // Finalizers run between turns of the event loop.
    return setImmediate();
  });
  using context = new Context();
  const b = Builder.atEnd(Module.empty(context).body);
  const one = arith.literal(b, 1, "i32");
  await flatness("10,000,000 ops, created and erased", 10_000_000, () => {
    arith.addi(b, { lhs: one, rhs: one }).erase();
  });
}

/** Memory is measured in a new process, since the allocators keep what was freed. */
function bytesPerOp(count: number): number {
  const args = [...process.execArgv, fileURLToPath(import.meta.url), String(count)];
  return Number(runCommand(process.execPath, args).stdout);
}

function printBytesPerOp(count: number): void {
  const context = new Context();
  build(context, mix, 60);
  const before = residentBytes();
  const [module] = build(context, mix, count);
  console.log((residentBytes() - before) / count);
  module.verify();
}

function timeWalk(context: Context, count: number, afterwards?: () => void): number {
  const module = Module.parse(context, build(context, additions, count)[0].toBytecode());
  gc!();
  const elapsed = nanoseconds(() => {
    assert.equal(countAdditions(module), count);
    afterwards?.();
  });
  assert(module.isValid);
  return elapsed;
}

/** Moves what is alive out of V8's young generation, which a long job pays for as it goes. */
function promote(): void {
  gc!({ type: "minor" });
  gc!({ type: "minor" });
}

const timeJobs: Record<string, (context: Context, count: number) => number> = {
  Build: (context, count) => build(context, mix, count)[1],
  Walk: timeWalk,
  "Walk and promote": (context, count) => timeWalk(context, count, promote),
  Erase(context, count) {
    const [module] = build(context, mix, count);
    const ops = module.lookup("f")!.regions[0]!.blocks[0]!.operations.toReversed();
    gc!();
    return nanoseconds(() => ops.forEach((op) => op.erase()));
  },
};

function measureScaling(): void {
  const report = new Report("scale");
  keepCodeOptimized();
  const peer = "100,000";
  const compare = (job: string, unit: string, measure: (count: number) => number): void => {
    const turns = Array.from({ length: 6 }, () => [measure(100_000), measure(1_000_000)]).slice(1);
    report.add({
      job,
      unit,
      ours: turns.map(([, large]) => large!),
      peers: { [peer]: turns.map(([small]) => small!) },
      inTurns: [peer],
      target: { peer, atMost: 1.5 },
    });
  };
  for (const [name, job] of Object.entries(timeJobs)) {
    const timePerOp = (count: number): number => {
      gc!();
      using context = new Context();
      return job(context, count) / count;
    };
    compare(`${name} 1,000,000 ops`, "ns per op", timePerOp);
  }
  compare("Hold 1,000,000 ops", "bytes per op", bytesPerOp);
}

if (process.argv[2] === undefined) {
  await measureFlatness();
  measureScaling();
} else {
  printBytesPerOp(Number(process.argv[2]));
}
