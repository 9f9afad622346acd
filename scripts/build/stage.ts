// Gathers MLIR under build/, at the relative paths that it also has in the packed tarball.
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { BuildError, run } from "./commands.js";
import { fetchedToolsFolder } from "./debian.js";
import type { Mlir } from "./find-mlir.js";
import { inRoot } from "./paths.js";
import { fingerprint, step } from "./store.js";

const runnerLibrary =
  /^libmlir_(runner_utils|c_runner_utils|async_runtime|float16_utils|apfloat_wrappers)\.so\./;
const runtimeLibrary = /^(lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so|ld-linux)/;
const headerFolders = ["llvm", "llvm-c", "mlir", "mlir-c"];
const toolNames = ["mlir-opt", "mlir-runner", "mlir-translate", "mlir-tblgen", "clang-format"];

/** Replaces a folder of the checkout with links to `targets`. */
function linkInto(folder: string, targets: readonly string[]): void {
  fs.rmSync(inRoot(folder), { recursive: true, force: true });
  fs.mkdirSync(inRoot(folder), { recursive: true });
  const byName = new Map(targets.map((target) => [basename(target), target]));
  for (const [name, target] of byName) fs.symlinkSync(target, inRoot(folder, name));
}

/** The libraries that `binaries` load, beyond the C and C++ runtimes. */
async function librariesLoadedBy(binaries: readonly string[], mlir: Mlir): Promise<string[]> {
  const env = { ...process.env, LC_ALL: "C", LD_LIBRARY_PATH: mlir.libraryFolders.join(":") };
  const { stdout } = await run("ldd", binaries, { env });
  const missing = /(\S+) => not found/.exec(stdout)?.[1];
  if (missing) {
    throw new BuildError(
      `The MLIR in ${mlir.prefix} needs ${missing}. Install the package that has it.`,
    );
  }
  return [...stdout.matchAll(/=> (.+) \(0x/g)]
    .map((match) => match[1]!)
    .filter((path) => !runtimeLibrary.test(basename(path)));
}

/** Fills build/lib, build/bin and build/include. */
export async function stageMlir(mlir: Mlir): Promise<void> {
  const key = fingerprint([mlir.prefix, mlir.identity], ["scripts/build/stage.ts"]);
  await step(
    "stage",
    key,
    ["build/lib/libMLIR.so", "build/bin/llvm-tblgen", "build/include/mlir"],
    async () => {
      const lib = join(mlir.prefix, "lib");
      const tblgen = join(mlir.prefix, "bin/llvm-tblgen");
      const linkerNames = ["libMLIR.so", "libLLVM.so"].map((name) => join(lib, name));
      const libraries = fs
        .readdirSync(lib)
        .filter((name) => runnerLibrary.test(name) || name.startsWith("libMLIR.so."))
        .map((name) => join(lib, name));
      const loaded = await librariesLoadedBy([...libraries, tblgen], mlir);
      linkInto("build/lib", [...linkerNames, ...libraries, ...loaded]);
      linkInto(
        "build/include",
        headerFolders.map((name) => join(mlir.prefix, "include", name)),
      );
      // A copy, because a program looks for its libraries beside its real path.
      fs.mkdirSync(inRoot("build/bin"), { recursive: true });
      fs.copyFileSync(tblgen, inRoot("build/bin/llvm-tblgen"));
    },
  );
}

/** Those of upstream's tools that are at hand: MLIR's own, or else the fetched ones. */
function findTools(mlir: Mlir): string[] {
  const folders = [join(mlir.prefix, "bin"), fetchedToolsFolder];
  return toolNames.flatMap(
    (name) => folders.map((folder) => join(folder, name)).find((path) => fs.existsSync(path)) ?? [],
  );
}

/** Whether all of upstream's tools are at hand. */
export function hasTools(mlir: Mlir): boolean {
  return findTools(mlir).length === toolNames.length;
}

/** Fills build/tools, for the format check and for what compares with upstream. */
export async function stageTools(mlir: Mlir): Promise<void> {
  const tools = findTools(mlir);
  await step("tools", fingerprint(tools), ["build/tools"], async () =>
    linkInto("build/tools", tools),
  );
}
