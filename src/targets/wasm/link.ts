// Links an object with the C library. LLVM's linker runs as a process of its own: as a library it
// would reset LLVM's options, and could end the process.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UnresolvedSymbols } from "../../compiler/blame.js";
import { ExecutionError } from "../../ir/errors.js";
import { jitAddon } from "../../native/jit.js";
import { packagePath } from "../../support/package-path.js";
import { providedSymbols, runnerFunctions } from "./hooks.js";
import { archivePaths, librarySymbol, toolPath } from "./library.js";

const stackBytes = 4 * 2 ** 20;

const flags = [
  "--no-entry",
  // Then a stack that overflows traps, and does not run into the globals.
  "--stack-first",
  `-zstack-size=${stackBytes}`,
  "--export=__stack_pointer",
  // Otherwise each export would be a whole program, which ends by running the library's destructors.
  "--export=__wasm_call_ctors",
  "--import-undefined",
  // Among them is a function of the library that the module declares with other types.
  "--fatal-warnings",
  "--threads=1",
];

export interface Linked {
  readonly wasm: Uint8Array;
  /** Whether it imports any of the runner utilities, or writes to standard output. */
  readonly needsRunner: boolean;
}

export function link(object: Uint8Array, exports: readonly string[], debugInfo: boolean): Linked {
  const needed = jitAddon.undefinedSymbols(object).filter((name) => !providedSymbols.has(name));
  const fromLibrary = needed.filter((name) => !runnerFunctions.has(name));
  const missing = fromLibrary.filter((name) => !librarySymbol(name));
  if (missing.length > 0)
    throw new UnresolvedSymbols(missing, "WebAssembly's C library and runner utilities lack it");
  const unserved = fromLibrary.filter((name) => librarySymbol(name)!.needsSystem === true);
  if (unserved.length > 0)
    throw new UnresolvedSymbols(unserved, "it needs an operating system, which WebAssembly lacks");
  const options = [
    ...flags,
    ...(debugInfo ? [] : ["--strip-all", "--compress-relocations"]),
    ...exports.map((name) => `--export=${name}`),
  ];
  return {
    wasm: runLinker(object, options),
    needsRunner: needed.some((name) => librarySymbol(name)?.needsSystem !== false),
  };
}

function runLinker(object: Uint8Array, options: readonly string[]): Uint8Array {
  const linker = toolPath("wasm-ld");
  const cwd = mkdtempSync(join(tmpdir(), "mlir-ts-"));
  try {
    writeFileSync(join(cwd, "module.o"), object);
    writeFileSync(join(cwd, "options"), options.join("\n"));
    const args = ["@options", "module.o", ...archivePaths(), "-o", "module.wasm"];
    // Without /proc, the program cannot find the libraries beside it by itself.
    const env = { ...process.env, LD_LIBRARY_PATH: packagePath("build/lib") };
    const { status, signal, stderr, error } = spawnSync(linker, args, {
      cwd,
      env,
      encoding: "utf8",
    });
    if (status !== 0)
      throw new ExecutionError(
        `linking the WebAssembly failed: ${error?.message ?? signal ?? stderr.trim()}`,
      );
    return new Uint8Array(readFileSync(join(cwd, "module.wasm")));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
