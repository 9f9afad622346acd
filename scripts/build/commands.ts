import { spawn, spawnSync, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { inRoot, root } from "./paths.js";

/** A failure whose message tells the user what to do, and so needs no stack trace. */
export class BuildError extends Error {}

/** TypeScript 7 is installed under an alias, since typedoc needs 6 and both claim `tsc`. */
export const tsc = inRoot("node_modules/typescript-7/bin/tsc");

/** The options that let `node` run a TypeScript file. */
export const typescriptLoader = [
  "--enable-source-maps",
  "--import",
  import.meta.resolve("tsx/esm"),
];

/** Runs a command in the checkout, and gives what it printed or throws with it. */
export async function run(
  command: string,
  args: readonly string[],
  options: Pick<SpawnOptions, "cwd" | "env"> = {},
): Promise<{ stdout: string; stderr: string }> {
  const child = spawn(command, args, { cwd: root, ...options, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  if (child.exitCode !== 0) {
    throw new BuildError(`${[command, ...args].join(" ")} failed:\n${stdout}${stderr}`.trimEnd());
  }
  return { stdout, stderr };
}

/** Runs a command in the checkout on our own terminal, and tells whether it succeeded. */
export function runVisibly(command: string, args: readonly string[]): boolean {
  return spawnSync(command, args, { cwd: root, stdio: "inherit" }).status === 0;
}

/** What a quick command prints, or `undefined` if it is missing or fails. */
export function probe(command: string, args: readonly string[]): string | undefined {
  const { status, stdout } = spawnSync(command, args, { encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** Runs the body of a script, reporting a `BuildError` by its message alone. */
export async function script(body: () => Promise<void>): Promise<void> {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
