import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { typescriptLoader } from "../../scripts/build/commands.js";
import { inRoot } from "../../scripts/build/paths.js";

/** How a child process ended. A crash shows as a `signal`. */
export interface Outcome {
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** `env` adds to our own environment. */
export type ChildOptions = Pick<SpawnSyncOptions, "cwd" | "env" | "input" | "timeout">;

/** Runs a command to its end. */
export function runCommand(
  command: string,
  args: readonly string[],
  options: ChildOptions = {},
): Outcome {
  const { status, signal, stdout, stderr, error } = spawnSync(command, args, {
    timeout: 120_000,
    maxBuffer: 2 ** 30,
    ...options,
    env: { ...process.env, ...options.env },
    encoding: "utf8",
  });
  if (error && status === null) throw error;
  return { status, signal, stdout, stderr };
}

/** A folder that is removed on disposal. It is inside the package, so its files can import "mlir-ts". */
export function temporaryFolder(): Disposable & {
  path: string;
  write(name: string, content: string | Uint8Array): string;
} {
  mkdirSync(inRoot("build/tmp"), { recursive: true });
  const path = mkdtempSync(inRoot("build/tmp/test-"));
  return {
    path,
    write(name, content) {
      const file = join(path, name);
      mkdirSync(join(file, ".."), { recursive: true });
      writeFileSync(file, content);
      return file;
    },
    [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }),
  };
}

/** Runs the text of an ES module in a Node process of its own, where `gc()` is defined. */
export function runProgram(
  source: string,
  options: ChildOptions & { typescript?: boolean } = {},
): Outcome {
  using folder = temporaryFolder();
  const args = options.typescript
    ? [...typescriptLoader, folder.write("program.ts", source)]
    : [folder.write("program.js", source)];
  return runCommand(process.execPath, ["--expose-gc", ...args], options);
}

/** Runs a TypeScript file of the checkout, such as an example. */
export function runFile(
  file: string,
  args: readonly string[] = [],
  options?: ChildOptions,
): Outcome {
  return runCommand(process.execPath, [...typescriptLoader, inRoot(file), ...args], options);
}

/** Runs the `mlir-ts` command. */
export function runCli(args: readonly string[], options?: ChildOptions): Outcome {
  return runCommand(process.execPath, [inRoot("dist/cli/main.js"), ...args], options);
}
