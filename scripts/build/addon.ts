// Compiles native/ to build/mlir-ts.node. Every path in a command is relative to the checkout, so
// that an object file is good for any checkout with the same sources.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { BuildError, run } from "./commands.js";
import { compiler, languageFlags } from "./compiler.js";
import type { Mlir } from "./find-mlir.js";
import { filesIn, inRoot } from "./paths.js";
import { report, withProgress } from "./progress.js";
import { fingerprint, step, stored, trimStore } from "./store.js";

const addon = "build/mlir-ts.node";
const prelude = "native/prelude.h";
const bytesPerCompilation = 2e9;

const compileFlags = [
  ...languageFlags,
  "-fvisibility=hidden",
  "-fvisibility-inlines-hidden",
  "-Wall",
  "-DNAPI_VERSION=9",
  "-iquotenative",
  "-isystembuild/include",
  "-isystemnode_modules/node-api-headers/include",
];

const linkFlags = [
  "-shared",
  "-pthread",
  "-Lbuild/lib",
  "-lMLIR",
  "-lLLVM",
  // An old-style rpath also serves the libraries that our libraries load.
  "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib",
  // Node unloads an addon that only a finished worker used, though our threads still run its code.
  "-Wl,-z,nodelete",
];

/** `file` and the headers of the project that it includes, however indirectly. */
function withHeaders(file: string): string[] {
  const files = new Set([file]);
  for (const each of files) {
    for (const [, name] of readFileSync(inRoot(each), "utf8").matchAll(
      /^\s*#\s*include\s*"(.+?)"/gm,
    )) {
      const candidates = [join(dirname(each), name!), join("native", name!)];
      const header = candidates.find((path) => existsSync(inRoot(path)));
      if (header) files.add(header);
    }
  }
  return [...files];
}

async function compile(title: string, args: readonly string[]): Promise<void> {
  const { stderr } = await withProgress(title, () => run(compiler, [...compileFlags, ...args]));
  if (stderr) report(stderr.trimEnd());
}

/** Precompiles the prelude, and gives the flags that use it. */
async function precompilePrelude(toolchain: readonly string[]): Promise<string[]> {
  const folder = await stored(
    `prelude-${fingerprint(toolchain, withHeaders(prelude))}`,
    (draft) => {
      const header = join(draft, "precompiled.h");
      writeFileSync(header, '#include "prelude.h"\n');
      return compile(`Precompiling ${prelude}`, ["-xc++-header", header, "-o", `${header}.gch`]);
    },
  );
  return ["-Winvalid-pch", "-include", join(folder, "precompiled.h")];
}

/** Runs `task` on every item, as many at once as the machine bears, and stops at a failure. */
async function inParallel<T>(items: readonly T[], task: (item: T) => Promise<void>): Promise<void> {
  const width = Math.min(availableParallelism(), Math.ceil(totalmem() / bytesPerCompilation));
  const queue = [...items];
  const failures: unknown[] = [];
  const work = async (): Promise<void> => {
    while (queue.length > 0 && failures.length === 0) {
      await task(queue.shift()!).catch((error: unknown) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: width }, work));
  if (failures.length > 0) throw failures[0];
}

/** Builds the addon, compiling only the files that the store lacks. */
export async function buildAddon(mlir: Mlir, compilerVersion: string): Promise<void> {
  const toolchain = [compilerVersion, process.arch, mlir.identity, ...compileFlags];
  const keyOf = (source: string): string =>
    fingerprint(toolchain, [...withHeaders(prelude), ...withHeaders(source)]);
  const sources = filesIn("native", ".cpp");
  if (sources.length === 0) return;
  const units = sources.map((source) => ({ source, key: keyOf(source) }));

  await step(
    "addon",
    fingerprint([...units.map(({ key }) => key), ...linkFlags]),
    [addon],
    async () => {
      // Clang ties a precompiled header to the paths and dates of its sources, so it goes without.
      let preludeFlags = compilerVersion.includes("clang")
        ? Promise.resolve<string[]>([])
        : undefined;
      const objects: string[] = [];
      await inParallel([...units.entries()], async ([index, { source, key }]) => {
        const folder = await stored(`object-${key}`, async (draft) => {
          const flags = await (preludeFlags ??= precompilePrelude(toolchain));
          const title = `Compiling ${source} [${index + 1}/${units.length}]`;
          await compile(title, [...flags, "-c", source, "-o", join(draft, "unit.o")]);
          if (keyOf(source) !== key)
            throw new BuildError(`${source} changed while it was compiled. Build again.`);
        });
        objects[index] = join(folder, "unit.o");
      });
      await withProgress(`Linking ${addon}`, () =>
        run(compiler, [...objects, ...linkFlags, "-o", `${addon}.draft`]),
      );
      renameSync(inRoot(`${addon}.draft`), inRoot(addon));
      await trimStore();
    },
  );
}
