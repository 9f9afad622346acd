// The programs in bench/peers. Each takes a job's name, a count of ops and a count of runs, and
// prints a line with the nanoseconds of each run, followed by the job's result.
import { mkdirSync } from "node:fs";
import { inRoot } from "../../scripts/build/paths.js";
import { runCommand } from "../../test/support/child.js";
import { compileAgainstMlir } from "../../test/support/upstream.js";

/** A command line, or why there is none. */
export type Peer = readonly [string, ...string[]] | string;

const folder = inRoot("build/peers");

function succeeds(command: string, args: string[]): boolean {
  try {
    return runCommand(command, args, { timeout: 1_800_000 }).status === 0;
  } catch {
    return false;
  }
}

export function cppPeer(): Peer {
  mkdirSync(folder, { recursive: true });
  // Left visible, the traits' ids are shared with libMLIR, whichever compiler built that.
  compileAgainstMlir(inRoot("bench/peers/cpp.cpp"), `${folder}/cpp`, ["-fvisibility=default"]);
  return [`${folder}/cpp`];
}

export function pythonPeer(): Peer {
  const python = process.env.MLIR_TS_PYTHON ?? "python3";
  return succeeds(python, ["-c", "import jaxlib.mlir.ir"])
    ? [python, inRoot("bench/peers/bindings.py")]
    : "not installed: MLIR_TS_PYTHON should name a Python with jaxlib";
}

export function meliorPeer(): Peer {
  const target = process.env.CARGO_TARGET_DIR ?? `${folder}/melior`;
  const manifest = inRoot("bench/peers/melior/Cargo.toml");
  const args = ["build", "--release", "--manifest-path", manifest, "--target-dir", target];
  return process.env.MLIR_SYS_220_PREFIX !== undefined && succeeds("cargo", args)
    ? [`${target}/release/melior-peer`]
    : "not installed: see docs/performance.md";
}

/** The time of each run, in nanoseconds. Throws unless the peer's result is `expected`. */
export function runPeer(
  [command, ...args]: Exclude<Peer, string>,
  job: string,
  count: number,
  runs: number,
  expected: string,
): number[] {
  const { stdout, stderr } = runCommand(command, [...args, job, String(count), String(runs)]);
  const end = stdout.indexOf("\n");
  if (stdout.slice(end + 1) !== expected) {
    throw new Error(`${command} gave another result for "${job}"\n${stderr}`);
  }
  return stdout.slice(0, end).trim().split(" ").map(Number);
}
