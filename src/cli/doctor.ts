import { execFileSync, spawnSync } from "node:child_process";
import { accessSync, existsSync } from "node:fs";
import { bundledPath, loadAddon, platformProblem, reinstallAdvice } from "../support/load-addon.js";
import { thisPlatform } from "../support/platform.js";
import { paint, version, UsageError } from "./command.js";
import { Flags } from "./tool/flags.js";

export const help = `
Usage: mlir-ts doctor

Tries each part of the installation, and says what to do about any that fails.
The exit status is 1 if a part fails, but not if an optional one is absent.

Example:
  mlir-ts doctor
`;

interface Check {
  readonly name: string;
  /** Says what was found, or throws. */
  readonly examine: () => string | Promise<string>;
  /** What to do about a failure, unless the error says so itself. */
  readonly advice?: string;
  /** If it is an optional part and is not installed, what to do for it. */
  readonly absence?: () => string | undefined;
  /** Its failure would only be repeated by the checks after it. */
  readonly essential?: true;
}

/** Loaded late, so that a broken addon is a finding and not the end of the command. */
function library(): Promise<typeof import("../index.js")> {
  return import("../index.js");
}

function runtime(): string {
  const { bun, deno, node } = process.versions;
  const name = bun ? `Bun ${bun}` : deno ? `Deno ${deno}` : `Node ${node}`;
  return `mlir-ts ${version()} on ${name}, ${process.platform} ${process.arch}`;
}

function platform(): string {
  const problem = platformProblem();
  if (problem) throw new Error(problem);
  return process.platform === "darwin"
    ? `${thisPlatform}, where mlir-ts is untested: please report what you find`
    : thisPlatform;
}

/** A library that is cut short kills whatever loads it, so another process goes first. */
function tryLoadingApart(): void {
  if (process.permission?.has("child") === false) return;
  const program = `process.dlopen({ exports: {} }, ${JSON.stringify(bundledPath("mlir-ts.node"))})`;
  const { signal } = spawnSync(process.execPath, ["--eval", program]);
  if (signal)
    throw new Error(
      `loading it ends the process with ${signal}: a file in ${bundledPath("")} is damaged\n${reinstallAdvice}`,
    );
}

function addon(): string {
  tryLoadingApart();
  loadAddon();
  const { sharedObjects = [] } = process.report.getReport() as { sharedObjects?: string[] };
  const loaded = sharedObjects.filter((path) => /\/lib(MLIR|LLVM)/.test(path));
  return [bundledPath("mlir-ts.node"), ...loaded].join("\n");
}

const sample = "func.func @twice(%x: i32) -> i32 { %y = arith.addi %x, %x : i32 return %y : i32 }";

async function parser(): Promise<string> {
  const { Context, Module } = await library();
  using context = new Context();
  Module.parse(context, sample);
  return "parsed and verified a function";
}

async function jit(): Promise<string> {
  const { Context, Module, compile } = await library();
  using context = new Context();
  using program = compile(Module.parse(context, sample));
  const result: unknown = program.function("twice")(21);
  if (result !== 42) throw new Error(`compiled code says that 21 + 21 is ${String(result)}`);
  return "compiled and called a function";
}

async function webAssembly(): Promise<string> {
  const { Context, Module, compileToWasm } = await library();
  using context = new Context();
  const { wasm } = compileToWasm(Module.parse(context, sample));
  return `compiled and linked a function, in ${wasm.length} bytes`;
}

function tableGen(): string {
  accessSync(bundledPath("include/mlir/IR/OpBase.td"));
  const program = bundledPath("bin/llvm-tblgen");
  const env = { ...process.env, LD_LIBRARY_PATH: bundledPath("lib") };
  const banner = execFileSync(program, ["--version"], { env, encoding: "utf8", stdio: "pipe" });
  return `${program} (${/LLVM version \S+/.exec(banner)?.[0]})`;
}

async function graphviz(): Promise<string> {
  const { Context, Module, toSvg } = await library();
  using context = new Context();
  await toSvg(Module.parse(context, sample));
  return "drew a graph with @viz-js/viz";
}

const wasmAdvice =
  process.platform === "darwin"
    ? 'Run "brew install lld@22 wasi-libc wasi-runtimes", then build or pack again.'
    : "Pack again, or delete build/wasm and build again, where apt or MLIR_TS_WASM_PREFIX has lld 22, wasi-libc and LLVM's builtins.";

function wasmAbsence(): string | undefined {
  const tools = ["wasm-ld", "libc.a", "builtins.a"];
  return tools.every((tool) => existsSync(bundledPath(`wasm/${tool}`))) ? undefined : wasmAdvice;
}

const checks: readonly Check[] = [
  { name: "Runtime", examine: runtime },
  { name: "Platform", examine: platform, essential: true },
  { name: "Addon", examine: addon, essential: true },
  { name: "TableGen", examine: tableGen, advice: `"mlir-ts gen" needs it. ${reinstallAdvice}` },
  { name: "IR", examine: parser, advice: reinstallAdvice, essential: true },
  { name: "JIT", examine: jit, advice: reinstallAdvice },
  { name: "Wasm", examine: webAssembly, absence: wasmAbsence },
  { name: "SVG", examine: graphviz, absence: () => "" },
];

const colours = { ok: "green", absent: "yellow", failed: "red" } as const;

function show(verdict: keyof typeof colours, name: string, details: string): void {
  const label = paint(colours[verdict], verdict.padEnd(8), process.stdout);
  console.log(`${label}${name.padEnd(10)}${details.replaceAll("\n", `\n${" ".repeat(18)}`)}`);
}

export async function run(args: string[]): Promise<number> {
  const { input } = new Flags(args, {});
  if (input !== undefined) throw new UsageError(`expected no file, but got ${input}`);
  let status = 0;
  for (const { name, examine, advice = "", absence, essential } of checks) {
    try {
      show("ok", name, await examine());
    } catch (error) {
      const remedy = absence?.();
      const details = `${(error as Error).message.trim()}\n${remedy ?? advice}`.trim();
      show(remedy === undefined ? "failed" : "absent", name, details);
      if (remedy === undefined) status = 1;
      if (essential) break;
    }
  }
  return status;
}
