import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { BuildError, probe } from "./commands.js";
import { debianPrefix, fetchMlir, hasApt } from "./debian.js";
import { readRelease, type Release } from "./linux.js";
import { host, type Platform } from "./platforms.js";

/** An installation of MLIR 22. */
export interface Mlir {
  /** What it was built for, and so what the addon is built for. */
  readonly platform: Platform;
  readonly prefix: string;
  /** The folder of libMLIR. */
  readonly lib: string;
  /** Tells builds of MLIR apart, wherever they are installed. */
  readonly identity: string;
  /** The root of Debian's files, if it was fetched. */
  readonly fetchedRoot: string | undefined;
  /** Where its libraries and theirs are looked for, ahead of the system's folders. */
  readonly libraryFolders: readonly string[];
}

const versionHeader = "include/llvm/Config/llvm-config.h";

/** The part of a file that a pattern captures, if both are there. */
function captureIn(file: string, pattern: RegExp): string | undefined {
  return existsSync(file) ? pattern.exec(readFileSync(file, "utf8"))?.[1] : undefined;
}

function versionAt(prefix: string): string | undefined {
  return captureIn(join(prefix, versionHeader), /LLVM_VERSION_STRING "(.*)"/);
}

function libraryFolderAt(prefix: string, { system }: Platform): string {
  const isIn = (name: string): boolean =>
    existsSync(join(prefix, "lib64", system.libraryFile(name)));
  return ["MLIR", "LLVM"].some(isIn) ? "lib64" : "lib";
}

/** The build options that the addon depends on. */
const requiredOptions = [
  {
    name: "LLVM_ENABLE_RTTI",
    query: "--has-rtti",
    value: true,
    flaw: "was built without RTTI, which the addon needs to tell MLIR's classes apart",
  },
  {
    name: "LLVM_ENABLE_ASSERTIONS",
    query: "--assertion-mode",
    value: false,
    flaw: "was built with assertions, which end the process where mlir-ts promises an exception",
  },
];

/** What is wrong with its build options, by `llvm-config` or else by the files for CMake. */
function wrongOptions(prefix: string, lib: string): string[] {
  return requiredOptions.flatMap(({ name, query, value, flaw }) => {
    const setting =
      probe(join(prefix, "bin/llvm-config"), [query]) ??
      captureIn(
        join(prefix, lib, "cmake/llvm/LLVMConfig.cmake"),
        new RegExp(`set\\(${name} "?(\\w+)`),
      );
    if (setting === undefined || /^(on|yes|y|true|1)$/i.test(setting) === value) return [];
    return [`${flaw} (build it with -D${name}=${value ? "ON" : "OFF"})`];
  });
}

/** The files that it lacks, in groups, each with what would put it there. */
function missingFiles(prefix: string, lib: string): { files: string; remedy: string }[] {
  const libraries = ["MLIR", "LLVM"].map((name) => join(lib, host.system.libraryFile(name)));
  const groups = [
    [["include/mlir/IR/OpBase.td", "bin/llvm-tblgen"], "install all of LLVM and MLIR there"],
    [libraries, "build it with -DLLVM_LINK_LLVM_DYLIB=ON"],
  ] as const;
  return groups.flatMap(([files, remedy]) => {
    const missing = files.filter((file) => !existsSync(join(prefix, file)));
    return missing.length > 0 ? [{ files: missing.join(", "), remedy }] : [];
  });
}

/** Why `prefix` will not do, if it will not. Gives every reason, since a build of MLIR takes long. */
function flawOf(prefix: string): string | undefined {
  if (!existsSync(prefix)) return "does not exist";
  const version = versionAt(prefix);
  if (!version) return `holds no LLVM, since it lacks ${versionHeader}`;
  if (!version.startsWith("22.")) return `holds LLVM ${version}, but mlir-ts needs 22`;
  const lib = libraryFolderAt(prefix, host);
  const lacks = missingFiles(prefix, lib).map(({ files, remedy }) => `lacks ${files} (${remedy})`);
  return [...lacks, ...wrongOptions(prefix, lib)].join(",\nand ") || undefined;
}

/** Describes the MLIR in `prefix`. */
export function mlirAt(prefix: string, platform: Platform, fetchedRoot?: string): Mlir {
  const lib = join(prefix, libraryFolderAt(prefix, platform));
  const library = (name: string): string => join(lib, platform.system.libraryFile(name));
  return {
    platform,
    prefix,
    lib,
    identity: `${versionAt(prefix)} ${statSync(library("MLIR")).size}`,
    fetchedRoot,
    libraryFolders: [
      lib,
      dirname(realpathSync(library("LLVM"))),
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

/** How to install MLIR on a system that has no apt. macOS has an empty `Release`. */
export function installationAdvice({ ID = "", ID_LIKE = "" }: Release): string {
  const homebrew = "Homebrew (https://brew.sh): brew install llvm@22";
  if (!`${ID} ${ID_LIKE}`.split(" ").includes("fedora")) return `Install it with ${homebrew}`;
  return `If this release has LLVM 22: sudo dnf install mlir-devel llvm-devel\nOtherwise use ${homebrew}`;
}

/** The commands that may know of an installed MLIR, best first. */
const prefixQueries = [
  ["llvm-config-22", "--prefix"],
  ["llvm-config", "--prefix"],
  ["brew", "--prefix", "llvm@22"],
] as const;

function installedMlir(): Mlir | undefined {
  if (process.env.MLIR_PREFIX) {
    const prefix = resolve(process.env.MLIR_PREFIX);
    const flaw = flawOf(prefix);
    if (!flaw) return mlirAt(prefix, host);
    throw new BuildError(
      `MLIR_PREFIX is ${prefix}, which ${flaw}.\n` +
        "Point it at the folder where MLIR 22 is installed, or unset it to have the build look for one.",
    );
  }
  const refusals: string[] = [];
  for (const [command, ...args] of prefixQueries) {
    const prefix = probe(command, args);
    if (!prefix || !existsSync(prefix)) continue;
    const flaw = flawOf(prefix);
    if (!flaw) return mlirAt(prefix, host);
    refusals.push(`${prefix} ${flaw}.`);
  }
  if (hasApt()) return undefined;
  throw new BuildError(
    [
      "MLIR 22 is not installed, and this system has no apt-get to fetch it with.",
      ...refusals,
      installationAdvice(readRelease()),
      "If you have one elsewhere, set MLIR_PREFIX to the folder that holds include/mlir.",
    ].join("\n"),
  );
}

/** Finds an installed MLIR, and otherwise fetches it. One for another platform is always fetched. */
export async function findMlir(platform = host): Promise<Mlir> {
  const installed = platform === host ? installedMlir() : undefined;
  if (installed) return installed;
  const root = await fetchMlir(platform);
  const prefix = join(root, debianPrefix);
  const missing = missingFiles(prefix, "lib").map(({ files }) => files);
  if (missing.length === 0) return mlirAt(prefix, platform, root);
  // So that the next build fetches again, perhaps from another repository.
  rmSync(root, { recursive: true });
  throw new BuildError(
    `The packages that were fetched lack ${missing.join(", ")} in ${debianPrefix}.\n` +
      "Try again, name another repository in MLIR_TS_APT_REPOSITORY, or set MLIR_PREFIX.",
  );
}
