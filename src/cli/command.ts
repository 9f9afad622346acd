// What the subcommands share.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { buffer } from "node:stream/consumers";

/** What the file of a subcommand exports. */
export interface Command {
  /** The text for `--help`: usage, options and an example. */
  readonly help: string;
  /** Does the work, and may give an exit status. What it throws is printed, and the status is 1. */
  run(args: string[]): Promise<number | void>;
}

/** A mistake in the command line. It is printed with a pointer to `--help`, and the status is 2. */
export class UsageError extends Error {}

/** Reads a file or, for `-` or no path, standard input. `filename` is its name in diagnostics. */
export async function readInput(path = "-"): Promise<{ bytes: Uint8Array; filename: string }> {
  if (path === "-") return { bytes: await buffer(process.stdin), filename: "<stdin>" };
  if (fs.statSync(path).isDirectory()) throw new UsageError(`${path} is a folder, not a file`);
  return { bytes: fs.readFileSync(path), filename: path };
}

/** Writes to a file or, for `-` or no path, standard output. A file is replaced whole or not at all. */
export function writeOutput(path: string | undefined, content: string | Uint8Array): void {
  if (path === undefined || path === "-") {
    process.stdout.write(content);
    return;
  }
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) {
    // A device or a pipe must be written to, not replaced.
    fs.writeFileSync(path, content);
    return;
  }
  const target = existing ? fs.realpathSync(path) : path;
  const draft = `${target}.${randomUUID()}.tmp`;
  try {
    if (existing) fs.accessSync(target, fs.constants.W_OK);
    fs.writeFileSync(draft, content, { mode: existing?.mode });
    fs.renameSync(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw new Error((error as Error).message.replace(draft, path), { cause: error });
  }
}
