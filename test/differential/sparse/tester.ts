// Random programs on sparse tensors, against the same steps on dense JavaScript arrays.
import {
  type CompileOptions,
  Context,
  MlirError,
  Module,
  type Program,
  SparseTensor,
  compile,
} from "mlir-ts";
import { withPerturbedHeap } from "../perturbed-heap.js";
import type { Tester, Verdict } from "../tester.js";
import { type Case, generate } from "./generate.js";
import { type Tensor, countOf, offsetOf, placesOf } from "./program.js";

/** The programs of a module share their routines, such as those that sort. */
const batchSize = 50;
const [plain, optimized, checked]: CompileOptions[] = [
  { optimize: false },
  { optimize: true },
  { optimize: false, checked: true },
];

/** Most seeds go without the optimizer and the checks, which take the time. */
function optionsOf(seed: number): CompileOptions {
  const position = (seed - 1) % 400;
  if (position < 50 || position >= 100) return plain!;
  return position < 70 ? optimized! : checked!;
}

const arrays: Record<string, (values: number[]) => unknown> = {
  f64: (values) => Float64Array.from(values),
  f32: (values) => Float32Array.from(values),
  f16: (values) => Uint16Array.from(values, halfBits),
  i64: (values) => BigInt64Array.from(values, BigInt),
  i32: (values) => Int32Array.from(values),
  i16: (values) => Int16Array.from(values),
  i8: (values) => Int8Array.from(values),
  "complex<f64>": (values) => Float64Array.from(values.flatMap((re) => [re, 0])),
};

/** The `f16` of a small integer. */
function halfBits(value: number): number {
  if (value === 0) return 0;
  const exponent = Math.floor(Math.log2(Math.abs(value)));
  return (
    (value < 0 ? 0x8000 : 0) + ((exponent + 14) << 10) + Math.abs(value) * 2 ** (10 - exponent)
  );
}

function argumentOf({ shape, element, encoding }: Tensor, values: number[]): unknown {
  if (!encoding) return { shape, data: arrays[element.name]!(values) };
  const entries = placesOf(shape).map((place, k) => [place, values[k]!] as const);
  return SparseTensor.fromEntries(
    shape,
    entries.filter(([, value]) => value !== 0),
  );
}

/** The shape and elements of a result, in a form that `argumentOf` also leads to. */
function textOf(result: any, { element }: Tensor): string {
  const { shape } = result;
  if (!(result instanceof SparseTensor)) {
    const withoutNegativeZero = (x: unknown) => (element.name === "f16" && x === 0x8000 ? 0 : x);
    return `${shape.join("x")}: ${Array.from(result.data, withoutNegativeZero).join(" ")}`;
  }
  const elements = Array(countOf(shape)).fill(0);
  for (const [place, value] of result.entries())
    elements[offsetOf(shape, [...place])] = value.im === 0 ? value.re : value;
  return `${shape.join("x")}: ${elements.join(" ")}`;
}

function check(program: Program, seed: number, { parameters, results, runs }: Case): Verdict {
  const f = program.function<(...args: unknown[]) => unknown>(`f${seed}`);
  for (const [run, values] of runs.entries()) {
    const args = parameters.map((tensor) => argumentOf(tensor, values.get(tensor)!));
    // The second call would show an argument that the first has changed.
    for (const call of [1, 2]) {
      const got = [f(0, ...args)].flat();
      for (const [i, tensor] of results.entries()) {
        const [actual, expected] = [got[i], argumentOf(tensor, values.get(tensor)!)].map((x) =>
          textOf(x, tensor),
        );
        if (actual !== expected)
          return {
            kind: "wrong",
            detail: `run ${run}, call ${call}: ${tensor.name} is ${actual}, not ${expected}`,
          };
      }
    }
  }
  return { kind: "right" };
}

/** Compiles the seeds as one module, or in halves if that is refused. */
function judge(seeds: readonly number[]): Verdict[] {
  const cases = seeds.map(generate);
  using context = new Context({ threads: false });
  const module = Module.parse(context, cases.map(({ text }) => text).join("\n"), {
    filename: "random.mlir",
  });
  let program: Program;
  try {
    program = compile(module, optionsOf(seeds[0]!));
  } catch (error) {
    if (!(error instanceof MlirError)) throw error;
    // A fault inside a pass is survived, and thrown like a refusal.
    const kind = /MLIR (crashed|erased)/.test(error.message) ? "crashed" : "refused";
    if (seeds.length === 1) return [{ kind, detail: error.message.slice(0, 400) }];
    const middle = seeds.length >> 1;
    return [...judge(seeds.slice(0, middle)), ...judge(seeds.slice(middle))];
  }
  using _ = program;
  return seeds.map((seed, i) => {
    try {
      return withPerturbedHeap(() => check(program, seed, cases[i]!));
    } catch (error) {
      return { kind: "wrong", detail: String(error) };
    }
  });
}

export default {
  batchSize,
  judge(seeds) {
    const starts = [...seeds.keys()].filter(
      (i) => i === 0 || optionsOf(seeds[i]!) !== optionsOf(seeds[i - 1]!),
    );
    return starts.flatMap((start, k) => judge(seeds.slice(start, starts[k + 1])));
  },
  show(seed) {
    const { text, runs } = generate(seed);
    const values = runs.flatMap((run, i) =>
      [...run].map(([{ name }, elements]) => `// run ${i}: ${name} = ${elements.join(" ")}`),
    );
    return [`// ${JSON.stringify(optionsOf(seed))}`, text, ...values].join("\n");
  },
} satisfies Tester;
