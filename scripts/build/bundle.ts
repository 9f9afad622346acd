// Turns the links that stage.ts made into the files that the tarball carries.
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { probe } from "./commands.js";
import type { Mlir } from "./find-mlir.js";
import { filesIn, inRoot } from "./paths.js";
import { report, withProgress } from "./progress.js";
import { forgetStep } from "./store.js";

/** Replaces a folder of the checkout with copies of files, given by their names in it. */
function copyInto(folder: string, files: ReadonlyMap<string, string>): void {
  fs.rmSync(inRoot(folder), { recursive: true, force: true });
  for (const [name, source] of files) {
    fs.cpSync(source, inRoot(folder, name), {
      dereference: true,
      mode: fs.constants.COPYFILE_FICLONE,
    });
  }
}

/** The Debian package that installed a library on this system. */
function packageOf(library: string): string[] {
  const name = probe("dpkg-query", ["--search", `*/${basename(library)}`])?.split(":")[0];
  if (!name)
    report(`warning: no licence was found for ${library}. Add it before you pass the package on.`);
  return name ? [name] : [];
}

function licences(mlir: Mlir, libraries: readonly string[]): Map<string, string> {
  const docs = join(mlir.fetchedRoot ?? "/", "usr/share/doc");
  const packages = mlir.fetchedRoot ? fs.readdirSync(docs) : libraries.flatMap(packageOf);
  const notices = packages.map((name) => [`${name}.txt`, join(docs, name, "copyright")] as const);
  return new Map(notices.filter(([, path]) => fs.existsSync(path)));
}

function tableGenFiles(mlir: Mlir): Map<string, string> {
  const include = join(mlir.prefix, "include");
  const paths = ["llvm", "mlir"].flatMap((folder) => filesIn(join(include, folder), ".td"));
  return new Map(paths.map((path) => [path.slice(include.length + 1), path]));
}

/** Copies MLIR's libraries, TableGen files and licences into build/. */
export async function bundleMlir(mlir: Mlir): Promise<void> {
  forgetStep("stage");
  await withProgress("Copying MLIR into the package", async () => {
    // Names without a version serve only the linker.
    const names = fs.readdirSync(inRoot("build/lib")).filter((name) => !name.endsWith(".so"));
    const libraries = new Map(
      names.map((name) => [name, fs.realpathSync(inRoot("build/lib", name))]),
    );
    copyInto("build/lib", libraries);
    copyInto("build/include", tableGenFiles(mlir));
    copyInto("build/licenses", licences(mlir, [...libraries.values()]));
  });
}
