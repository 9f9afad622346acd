// The chunks that a sweep goes over. The parent and its child process each list them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type CompileOptions, Context, Module, ParseError, VerificationError } from "mlir-ts";

export interface Selection {
  /** A folder of MLIR files, whose chunks are separated by `// -----`. */
  readonly folder: string;
  /** A regular expression that a chunk's name must match. */
  readonly match: string;
  /** Takes one chunk in so many. */
  readonly every: number;
}

export interface Chunk {
  /** `FILE#INDEX`, counted from 0. */
  readonly name: string;
  readonly text: string;
}

export function chunksOf({ folder, match, every }: Selection): Chunk[] {
  const pattern = new RegExp(match);
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".mlir"))
    .toSorted()
    .flatMap((file) =>
      readFileSync(join(folder, file), "utf8")
        .split(/^\/\/ -----$/m)
        .map((text, index) => ({ name: `${file}#${index}`, text })),
    )
    .filter(({ name }) => pattern.test(name))
    .filter((_, index) => index % every === 0);
}

/** A tester's URL carries its settings to the child process. */
export function testerUrl(file: string, settings: object): URL {
  const url = new URL(file, import.meta.url);
  url.searchParams.set("settings", JSON.stringify(settings));
  return url;
}

export function settingsIn<Settings extends Selection>(url: string): Settings {
  return JSON.parse(new URL(url).searchParams.get("settings")!) as Settings;
}

/** A new context has loaded no dialect that would hide a pass's failure to load it. */
export function newContext(): Context {
  return new Context({ allowUnregisteredDialects: true });
}

/** Gives nothing for a chunk that this MLIR does not take, such as one of another version's. */
export function parse(context: Context, { text }: Chunk): Module | undefined {
  try {
    return Module.parse(context, text, { filename: "chunk.mlir" });
  } catch (error) {
    if (error instanceof ParseError || error instanceof VerificationError) return undefined;
    throw error;
  }
}

/** The ways in which each chunk is compiled. */
export const compileVariants: Record<string, CompileOptions> = {
  optimized: { optimize: true },
  unoptimized: { optimize: false },
  checked: { checked: true },
};

export const unreadable = "not valid in this MLIR";
