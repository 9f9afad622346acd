// Gathers what `compileToWasm` links with in wasm/: LLVM's linker, a C library and LLVM's builtins.
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { licencesAt } from "./bundle.js";
import { BuildError, probe } from "./commands.js";
import { debianPrefix, fetchWasmTools, hasApt } from "./debian.js";
import type { Mlir } from "./find-mlir.js";
import { copyWritable, inRoot } from "./paths.js";
import { host, stepName } from "./platforms.js";
import { report } from "./progress.js";
import { fingerprint, step } from "./store.js";

/** Where each may lie below a prefix: Debian's, Fedora's, Homebrew's or that of a WASI SDK. */
const places = {
  "wasm-ld": ["bin/wasm-ld"],
  "libc.a": ["wasm32-wasi", "wasm32-wasip1"].flatMap((triple) => [
    `lib/${triple}/libc.a`,
    `${triple}/lib/${triple}/libc.a`,
    `share/wasi-sysroot/lib/${triple}/libc.a`,
  ]),
  "builtins.a": ["lib/clang/22", "share/wasi-runtimes"].flatMap((folder) => [
    `${folder}/lib/wasi/libclang_rt.builtins-wasm32.a`,
    `${folder}/lib/wasm32-unknown-wasi/libclang_rt.builtins.a`,
    `${folder}/lib/wasm32-unknown-wasip1/libclang_rt.builtins.a`,
  ]),
};

function installedPrefixes(mlir: Mlir): string[] {
  // What is installed here does not run on another processor.
  if (mlir.fetchedRoot && mlir.platform !== host) return [];
  const formulas = ["lld@22", "wasi-libc", "wasi-runtimes"];
  const brewed = formulas.flatMap((name) => probe("brew", ["--prefix", name]) ?? []);
  return [mlir.prefix, ...brewed, "/usr"];
}

/** The root of Debian's files. The rest of the package works without them. */
async function fetched({ platform }: Mlir): Promise<string | undefined> {
  if (platform.os !== "linux" || !hasApt()) return undefined;
  return fetchWasmTools(platform).catch((error: unknown) => {
    if (!(error instanceof BuildError)) throw error;
    report(`warning: the tools for WebAssembly cannot be fetched: ${error.message}`);
    report(`To try again, delete ${platform.folder}/wasm.`);
    return undefined;
  });
}

/** The prefix that the user named. Its path is made absolute, since a link leads into it. */
function namedPrefix({ platform }: Mlir): string | undefined {
  if (platform !== host || !process.env.MLIR_TS_WASM_PREFIX) return undefined;
  const prefix = resolve(process.env.MLIR_TS_WASM_PREFIX);
  if (fs.existsSync(prefix)) return prefix;
  throw new BuildError(`MLIR_TS_WASM_PREFIX is ${prefix}, which does not exist.`);
}

/** Fills wasm/ in the folder of MLIR's platform, and warns of each tool that is missing. */
export async function stageWasmTools(mlir: Mlir): Promise<void> {
  const folder = inRoot(mlir.platform.folder, "wasm");
  const own = namedPrefix(mlir);
  const key = fingerprint([mlir.prefix, own ?? ""], ["scripts/build/wasm-tools.ts"]);
  // Without apt, tools that were missing may have been installed since.
  const outputs = hasApt() ? [folder] : Object.keys(places).map((name) => join(folder, name));
  await step(stepName("wasm", mlir.platform), key, outputs, async () => {
    const root = own ? undefined : await fetched(mlir);
    const fetchedPrefixes = root ? [join(root, debianPrefix), join(root, "usr")] : [];
    const prefixes = root ? fetchedPrefixes : [...(own ? [own] : []), ...installedPrefixes(mlir)];
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    for (const [name, paths] of Object.entries(places)) {
      // The linker loads MLIR's libLLVM, which may lack the targets that another build's linker asks for.
      const preferred = name === "wasm-ld" && root && !mlir.fetchedRoot ? [mlir.prefix] : [];
      const prefix = [...preferred, ...prefixes].find((each) =>
        paths.some((path) => fs.existsSync(join(each, path))),
      );
      if (!prefix) {
        report(`warning: compileToWasm needs ${name}: see docs/installing.md.`);
        continue;
      }
      const source = paths.map((path) => join(prefix, path)).find((path) => fs.existsSync(path))!;
      // An installed linker may look for libraries of its own beside its real path.
      if (name === "wasm-ld" && !fetchedPrefixes.includes(prefix))
        fs.symlinkSync(source, join(folder, name));
      else copyWritable(source, join(folder, name));
      for (const file of licencesAt(prefix))
        copyWritable(join(prefix, file), join(folder, `${name}-${file}`));
    }
    const docs = root && join(root, "usr/share/doc");
    for (const name of docs ? fs.readdirSync(docs) : [])
      fs.copyFileSync(join(docs!, name, "copyright"), join(folder, `${name}.txt`));
  });
}
