import {
  chmodSync,
  constants,
  cpSync,
  existsSync,
  readdirSync,
  realpathSync,
  statSync,
} from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout. */
export const root = resolve(fileURLToPath(new URL("../..", import.meta.url)));

/** Downloads and build products that every checkout of this user shares. */
export const cacheFolder = resolve(
  process.env.MLIR_TS_CACHE ||
    join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "mlir-ts"),
);

/** The absolute path of something in the checkout. */
export function inRoot(...parts: string[]): string {
  return resolve(root, ...parts);
}

/** The files with the given ending under a folder, sorted. Relative paths start at the checkout. */
export function filesIn(folder: string, ending: string): string[] {
  if (!existsSync(inRoot(folder))) return [];
  return readdirSync(inRoot(folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name))
    .toSorted();
}

/** Copies what a path leads to. The copy can be changed and replaced, which Homebrew's files cannot. */
export function copyWritable(source: string, destination: string): void {
  cpSync(realpathSync(source), destination, { mode: constants.COPYFILE_FICLONE });
  chmodSync(destination, statSync(destination).mode | 0o200);
}
