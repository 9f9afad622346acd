// What generated dialects cost: to generate, to import, and to type-check against.
import assert from "node:assert/strict";
import { typescriptLoader } from "../scripts/build/commands.js";
import { inRoot } from "../scripts/build/paths.js";
import { runCommand, temporaryFolder } from "../test/support/child.js";
import { nanoseconds, Report, sample } from "./support/report.js";

using folder = temporaryFolder();
const report = new Report("generator");

function node(...args: string[]): string {
  const { status, stdout, stderr } = runCommand(process.execPath, args, { cwd: folder.path });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

function within(job: string, limit: number, ours: readonly number[]): void {
  const peer = "limit";
  report.add({ job, unit: "ms", ours, peers: { [peer]: [limit] }, target: { peer, atMost: 1 } });
}

const generator = [
  ...typescriptLoader,
  inRoot("src/generator/main.ts"),
  `--tblgen=${inRoot("build/bin/llvm-tblgen")}`,
  `--include=${inRoot("build/include")}`,
  "--out=generated",
];
within(
  "generate all dialects and passes",
  30_000,
  sample(3, () => nanoseconds(() => node(...generator)) / 1e6, 0),
);

const start = folder.write(
  "start.js",
  `const start = performance.now();
  const [{ Context }] = await Promise.all(
    ["mlir-ts", "mlir-ts/dialects/arith", "mlir-ts/dialects/func"].map((name) => import(name)),
  );
  new Context();
  console.log(performance.now() - start);`,
);
within(
  "import mlir-ts, arith and func, and make a context",
  150,
  sample(11, () => Number(node(start))),
);

/** Thirteen lines that use five dialects. */
const kernel = (index: number): string => `
export const kernel${index} = func.define(top, "f${index}", ["tensor<?xf32>", "f32"], ["f32"], (b, [source, start]) => {
  const to = tensor.dim(b, { source, index: arith.literal(b, 0, "index") });
  const loop = scf.forLoop(b, { from: 0, to, carry: [start] }, (inner, i, [sum]) => {
    const element = tensor.extract(inner, { tensor: source, indices: [i] });
    const isLess = arith.cmpf(inner, { predicate: "olt", lhs: element, rhs: sum });
    const root = math.SqrtOperation.builder(context).operand(element).fastmath(["nnan"]).build();
    const next = arith.select(inner, { condition: isLess, trueValue: inner.insert(root), falseValue: sum });
    return [arith.addf(inner, { lhs: sum, rhs: next })];
  });
  loop.walk((op) => op instanceof arith.AddFOperation && console.log(op.lhs.type));
  return loop.results;
});`;

const program = [
  `import { Builder, Context, Module } from "mlir-ts";`,
  ...["arith", "func", "math", "scf", "tensor"].map(
    (name) => `import * as ${name} from "mlir-ts/dialects/${name}";`,
  ),
  "const context = new Context();",
  "const top = Builder.atEnd(Module.empty(context).body);",
  ...Array.from({ length: 15 }, (_, index) => kernel(index)),
].join("\n");
const compilerOptions = {
  strict: true,
  noEmit: true,
  module: "nodenext",
  target: "es2023",
  types: [],
  // TypeScript's own library takes longer than all the rest. Our declarations are still checked.
  skipDefaultLibCheck: true,
};
folder.write(
  "tsconfig.json",
  JSON.stringify({ compilerOptions, files: [folder.write("program.ts", program)] }),
);
within(
  `type-check ${program.split("\n").length} lines that import five dialects, with TypeScript 6`,
  3000,
  sample(
    3,
    () => nanoseconds(() => node(inRoot("node_modules/typescript/bin/tsc"), "-p", ".")) / 1e6,
    1,
  ),
);
