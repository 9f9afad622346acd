// Fetches Debian's packages of MLIR into the cache folder, with no root and no change to the system.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BuildError, probe, run } from "./commands.js";
import { cacheFolder } from "./paths.js";
import { withProgress } from "./progress.js";
import { ensureFolder } from "./store.js";

const libraryPackages = ["libmlir-22", "libmlir-22-dev", "libllvm22", "llvm-22-dev", "llvm-22"];
const runtimePackages = /^(libc6|libstdc\+\+6|libgcc-s1|gcc-\d+-base)$/;

function unavailable(reason: string): BuildError {
  return new BuildError(
    `MLIR 22 is not installed, and cannot be fetched: ${reason}\n` +
      "Either add a source of libmlir-22-dev to apt (Debian 12 has it; for others see https://apt.llvm.org),\n" +
      "or install MLIR 22 with its shared libraries and set MLIR_PREFIX to the folder that holds include/mlir.",
  );
}

/** Runs an apt tool on package lists of our own, kept in `folder`. */
async function apt(folder: string, tool: string, args: readonly string[]): Promise<string> {
  const settings = [
    `Dir::State::Lists=${folder}/lists`,
    `Dir::Cache=${folder}/cache`,
    "Acquire::Retries=3",
  ];
  const { stdout } = await run(tool, [...settings.flatMap((each) => ["-o", each]), ...args], {
    cwd: folder,
    env: { ...process.env, LC_ALL: "C" },
  });
  return stdout;
}

async function updateLists(folder: string, wanted: readonly string[]): Promise<void> {
  mkdirSync(join(folder, "lists/partial"), { recursive: true });
  mkdirSync(join(folder, "cache/archives/partial"), { recursive: true });
  // The system's hooks would refresh or clean the system's own caches.
  const hooks = ["Pre-Invoke", "Post-Invoke", "Post-Invoke-Success"];
  const noHooks = join(folder, "no-hooks.conf");
  writeFileSync(noHooks, hooks.map((hook) => `#clear APT::Update::${hook};\n`).join(""));
  // One broken source fails the update, though the source that matters may have answered.
  const complaint = await apt(folder, "apt-get", ["--config-file", noHooks, "update"]).then(
    () => "",
    (error: Error) => `\n${error.message}`,
  );
  const known = (await apt(folder, "apt-cache", ["policy", ...wanted])).split("\n");
  const missing = wanted.filter((name) => !known.includes(`${name}:`));
  if (missing.length > 0) {
    throw unavailable(
      `apt's sources cannot be reached or do not offer ${missing.join(", ")}.${complaint}`,
    );
  }
}

/** The packages that libLLVM loads. Their names differ between releases, so apt is asked. */
async function dependenciesOfLlvm(folder: string): Promise<string[]> {
  const listing = await apt(folder, "apt-cache", [
    "depends",
    "--recurse",
    "--important",
    "libllvm22",
  ]);
  return listing
    .split("\n")
    .filter((line) => /^[a-z][^:]*$/.test(line) && !runtimePackages.test(line));
}

/** Unpacks the packages `wanted`, and those that `more` names, and gives the root of their files. */
async function fetchPackages(
  name: string,
  wanted: readonly string[],
  more?: (folder: string) => Promise<string[]>,
): Promise<string> {
  const destination = join(cacheFolder, name);
  await ensureFolder(destination, async (draft) => {
    if (!probe("apt-get", ["--version"])) throw unavailable("this system has no apt-get.");
    const folder = join(draft, "apt");
    await withProgress("Reading Debian's package lists", () => updateLists(folder, wanted));
    const packages = new Set([...wanted, ...((await more?.(folder)) ?? [])]);
    await withProgress(`Downloading ${wanted.join(", ")} to ${destination}`, () =>
      apt(folder, "apt-get", ["download", ...packages]),
    );
    const archives = readdirSync(folder).filter((file) => file.endsWith(".deb"));
    await withProgress(`Unpacking ${archives.length} packages`, async () => {
      // Static archives are most of the size, and nothing links them.
      const unpack =
        'set -o pipefail; dpkg-deb --fsys-tarfile "$0" | tar -x --exclude="*.a" -C "$1"';
      for (const archive of archives)
        await run("bash", ["-c", unpack, join(folder, archive), draft]);
    });
    rmSync(folder, { recursive: true });
  });
  return destination;
}

/** Where Debian puts MLIR, below the root of its files. */
export const debianPrefix = "usr/lib/llvm-22";

const toolsName = `debian-dev-tools-22-${process.arch}`;

/** Where `fetchTools` puts upstream's tools. */
export const fetchedToolsFolder = join(cacheFolder, toolsName, debianPrefix, "bin");

/** Fetches MLIR's libraries and headers, and gives the root of their files. */
export function fetchMlir(): Promise<string> {
  return fetchPackages(`debian-mlir-22-${process.arch}`, libraryPackages, dependenciesOfLlvm);
}

/** Fetches `mlir-opt` and its companions for the comparison tests, and `clang-format`. */
export async function fetchTools(): Promise<void> {
  await fetchPackages(toolsName, ["mlir-22-tools", "clang-format-22", "libclang-cpp22"]);
}
