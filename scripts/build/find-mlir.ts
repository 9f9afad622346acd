import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { BuildError, probe } from "./commands.js";
import { debianPrefix, fetchMlir } from "./debian.js";

/** An installation of MLIR 22. */
export interface Mlir {
  readonly prefix: string;
  /** Tells builds of MLIR apart, wherever they are installed. */
  readonly identity: string;
  /** The root of Debian's files, if it was fetched. */
  readonly fetchedRoot: string | undefined;
  /** Where its libraries and theirs are looked for, ahead of the system's folders. */
  readonly libraryFolders: readonly string[];
}

const versionHeader = "include/llvm/Config/llvm-config.h";
const requiredFiles = [
  versionHeader,
  "include/mlir/IR/OpBase.td",
  "lib/libMLIR.so",
  "lib/libLLVM.so",
  "bin/llvm-tblgen",
];

function versionAt(prefix: string): string | undefined {
  const header = join(prefix, versionHeader);
  if (!existsSync(header)) return undefined;
  return /LLVM_VERSION_STRING "(.*)"/.exec(readFileSync(header, "utf8"))?.[1];
}

/** Why `prefix` will not do, if it will not. */
function flawOf(prefix: string): string | undefined {
  const version = versionAt(prefix);
  if (version && !version.startsWith("22.")) return `holds LLVM ${version}, but mlir-ts needs 22`;
  const missing = requiredFiles.filter((file) => !existsSync(join(prefix, file)));
  return missing.length > 0 ? `lacks ${missing.join(", ")}` : undefined;
}

function describe(prefix: string, fetchedRoot?: string): Mlir {
  return {
    prefix,
    identity: `${versionAt(prefix)} ${statSync(join(prefix, "lib/libMLIR.so")).size}`,
    fetchedRoot,
    libraryFolders: [
      join(prefix, "lib"),
      dirname(realpathSync(join(prefix, "lib/libLLVM.so"))),
      ...(fetchedRoot ? multiarchFolders(fetchedRoot) : []),
    ],
  };
}

function multiarchFolders(root: string): string[] {
  return ["lib", "usr/lib"]
    .map((name) => join(root, name))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => name.includes("-linux-"))
        .map((name) => join(folder, name)),
    );
}

/** Finds MLIR by `MLIR_PREFIX`, `llvm-config-22` or `llvm-config`, and otherwise fetches it. */
export async function findMlir(): Promise<Mlir> {
  if (process.env.MLIR_PREFIX) {
    const prefix = resolve(process.env.MLIR_PREFIX);
    const flaw = flawOf(prefix);
    if (!flaw) return describe(prefix);
    throw new BuildError(
      `MLIR_PREFIX is ${prefix}, which ${flaw}.\n` +
        "Point it at an MLIR 22 with shared libraries, such as /usr/lib/llvm-22, or unset it to have one fetched.",
    );
  }
  for (const tool of ["llvm-config-22", "llvm-config"]) {
    const prefix = probe(tool, ["--prefix"]);
    if (prefix && !flawOf(prefix)) return describe(prefix);
  }
  const root = await fetchMlir();
  return describe(join(root, debianPrefix), root);
}
