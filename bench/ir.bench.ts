// Building, reading and transforming IR, beside MLIR's C++ API, its Python bindings and melior.
import {
  applyPatterns,
  Context,
  DenseElementsAttribute,
  FloatType,
  Module,
  PassManager,
  pattern,
  RankedTensorType,
} from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import { additions, build, countAdditions, keepCodeOptimized, mix } from "./support/ir-jobs.js";
import { cppPeer, meliorPeer, type Peer, pythonPeer, runPeer } from "./support/peers.js";
import { type Comparison, nanoseconds, Report } from "./support/report.js";

interface Job {
  title: string;
  /** What the peers call it. */
  name: string;
  count?: number;
  peers: Record<string, Peer>;
  target?: Comparison["target"];
  /** The nanoseconds that the job took, and its result. */
  run(context: Context, count: number): [number, unknown];
}

const opCount = 100_002;
const rounds = 7;
const runsPerRound = 3;

const cppOnly = { "C++": cppPeer() };
const everyPeer = { ...cppOnly, Python: pythonPeer(), melior: meliorPeer() };

const toMultiply = pattern(arith.AddIOperation, (op, rewriter) => {
  rewriter.replace(op, arith.muli(rewriter, { lhs: op.lhs, rhs: op.rhs }));
  return true;
});

function timed<Result>(job: () => Result): [number, Result] {
  let result!: Result;
  return [nanoseconds(() => (result = job())), result];
}

/** A module of which JavaScript has seen nothing yet. */
function parsed(context: Context, fill: typeof mix, count: number): Module {
  const module = Module.parse(context, String(build(context, fill, count)[0]));
  gc!();
  return module;
}

const jobs: Job[] = [
  {
    title: "Build arith.addi",
    name: "add",
    peers: everyPeer,
    target: { peer: "C++", atMost: 2.5 },
    run: (context, count) => build(context, additions, count).toReversed() as [number, Module],
  },
  {
    title: "Build a mix of six ops",
    name: "mix",
    peers: everyPeer,
    target: { peer: "C++", atMost: 2.5 },
    run: (context, count) => build(context, mix, count).toReversed() as [number, Module],
  },
  {
    title: "Walk, test the class, read an operand's type",
    name: "walk",
    peers: everyPeer,
    target: { peer: "Python", atMost: 0.1 },
    run(context, count) {
      const module = parsed(context, additions, count);
      return timed(() => countAdditions(module));
    },
  },
  {
    title: "Greedy rewrite with a TypeScript pattern",
    name: "rewrite",
    peers: cppOnly,
    target: { peer: "C++", atMost: 2 },
    run(context, count) {
      const module = parsed(context, additions, count);
      return [nanoseconds(() => applyPatterns(module, [toMultiply])), module];
    },
  },
  {
    title: "Parse",
    name: "parse",
    peers: cppOnly,
    target: { peer: "C++", atMost: 1.1 },
    run(context, count) {
      const text = String(build(context, mix, count)[0]);
      return timed(() => Module.parse(context, text));
    },
  },
  {
    title: "Print",
    name: "print",
    peers: cppOnly,
    target: { peer: "C++", atMost: 1.1 },
    run(context, count) {
      const [module] = build(context, mix, count);
      return timed(() => String(module));
    },
  },
  {
    title: "Run canonicalize and cse",
    name: "passes",
    peers: cppOnly,
    target: { peer: "C++", atMost: 1.1 },
    run(context, count) {
      const module = parsed(context, mix, count);
      return [
        nanoseconds(() => PassManager.parse(context, "canonicalize,cse").run(module)),
        module,
      ];
    },
  },
  {
    title: "A 100 MB dense constant",
    name: "dense",
    count: 25_000_000,
    peers: cppOnly,
    target: { peer: "C++", atMost: 2 },
    run(context, count) {
      const data = new Float32Array(count).map((_, i) => i % 1000);
      const type = RankedTensorType.get([count], FloatType.get(context, "f32"));
      return timed(() => DenseElementsAttribute.get(type, data).type.elementCount);
    },
  },
];

keepCodeOptimized();
const report = new Report("ir");
for (const job of jobs) {
  const { title, name, count = opCount, target } = job;
  const ours: number[] = [];
  const peers: Record<string, number[] | string> = {};
  // The contenders take turns, so that a slow spell of the machine falls on all. A round's first
  // run warms up, and does not count.
  const counted = (times: number[]) => times.slice(1).map((time) => time / count);
  for (let round = 0; round < rounds; round++) {
    let expected = "";
    const times = Array.from({ length: runsPerRound }, () => {
      gc!();
      using context = new Context();
      const [elapsed, result] = job.run(context, count);
      expected ||= String(result);
      return elapsed;
    });
    ours.push(...counted(times));
    for (const [label, peer] of Object.entries(job.peers)) {
      const earlier = (peers[label] ?? []) as number[];
      peers[label] =
        typeof peer === "string"
          ? peer
          : [...earlier, ...counted(runPeer(peer, name, count, runsPerRound, expected))];
    }
  }
  report.add({
    job: title,
    unit: name === "dense" ? "ns per element" : "ns per op",
    ours,
    peers,
    inTurns: Object.keys(peers),
    target,
  });
}
