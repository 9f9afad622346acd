// Fetches the .deb packages of MLIR into the cache folder: the system's own, or else LLVM's.
import { join } from "node:path";
import { PrivateApt, type Repository } from "./apt.js";
import { BuildError, probe, run } from "./commands.js";
import { readRelease, type Release } from "./linux.js";
import { cacheFolder } from "./paths.js";
import { host, type Platform } from "./platforms.js";
import { withProgress } from "./progress.js";
import { ensureFolder } from "./store.js";

const libraryPackages = ["libmlir-22", "libmlir-22-dev", "libllvm22", "llvm-22-dev", "llvm-22"];
const runtimePackages = /^(libc6|libstdc\+\+6|libgcc-s1|gcc-\d+-base)$/;

/** "Sylvestre Ledru - Debian LLVM packages", as https://apt.llvm.org publishes it. */
const llvmFingerprint = "6084F3CF814B57C1CF12EFD515CF4D18AF4F7421";

/** LLVM's repository for a release, or the one that the environment names in its place. */
export function llvmRepository(release: Release, env = process.env): Repository {
  // A derivative, such as Linux Mint, names the release that it is made from.
  const codename = release.UBUNTU_CODENAME || release.DEBIAN_CODENAME || release.VERSION_CODENAME;
  if (!codename) throw new BuildError("/etc/os-release does not name this release.");
  const site = env.MLIR_TS_APT_REPOSITORY || "https://apt.llvm.org";
  if (!URL.canParse(site))
    throw new BuildError(`MLIR_TS_APT_REPOSITORY must be a URL, but is "${site}".`);
  const fingerprint = (env.MLIR_TS_APT_FINGERPRINT || llvmFingerprint).replace(/\s/g, "");
  if (!/^[\da-f]{40}$/i.test(fingerprint))
    throw new BuildError("MLIR_TS_APT_FINGERPRINT must be a key's 40 hexadecimal digits.");
  const root = new URL(site).href.replace(/\/$/, "");
  return {
    url: `${root}/${codename}`,
    suite: `llvm-toolchain-${codename}-22`,
    keyUrl: `${root}/llvm-snapshot.gpg.key`,
    fingerprint: fingerprint.toUpperCase(),
  };
}

function repositoryFailure(reason: string): BuildError {
  return new BuildError(
    `${reason.trim()}\nMLIR_TS_APT_REPOSITORY can name a mirror of https://apt.llvm.org.`,
  );
}

/** Reads the system's sources and, only if those lack one of `wanted`, LLVM's as well. */
async function findSources(apt: PrivateApt, wanted: readonly string[]): Promise<void> {
  const complaint = await withProgress("Reading apt's package lists", () => apt.update());
  const lacking = await apt.lacking([...wanted, "libc6"]);
  if (lacking.length === 0) return;
  // LLVM's repository would not help: the libraries that libLLVM loads are the system's.
  if (lacking.includes("libc6")) {
    throw new BuildError(
      `apt's sources cannot be reached or do not offer ${lacking.join(", ")}.\n${complaint}`.trim(),
    );
  }

  const repository = llvmRepository(readRelease());
  const neither = `apt's sources do not offer ${lacking.join(", ")}, and ${repository.url}`;
  const llvmComplaint = await withProgress(`Reading ${repository.url}`, async () => {
    await apt.add(repository).catch((error: Error) => {
      throw repositoryFailure(`${neither} cannot be reached.\n${error.message}`);
    });
    return apt.update();
  });
  if ((await apt.lacking(wanted)).length === 0) return;
  throw repositoryFailure(
    `${neither} either has none for this release, or is not signed by the key ${repository.fingerprint}. apt says which:\n${llvmComplaint}`,
  );
}

/** Whether packages can be fetched on this machine. */
export function hasApt(): boolean {
  return host.os === "linux" && probe("apt-get", ["--version"]) !== undefined;
}

interface FetchOptions {
  /** Names further packages. */
  readonly more?: (apt: PrivateApt) => Promise<string[]>;
  /** Static archives are most of the size of LLVM's packages, and nothing links those. */
  readonly keepsArchives?: boolean;
}

/** Unpacks the packages `wanted`, and gives the root of their files. */
async function fetchPackages(
  name: string,
  platform: Platform,
  wanted: readonly string[],
  { more, keepsArchives = false }: FetchOptions = {},
): Promise<string> {
  const destination = join(cacheFolder, name);
  await ensureFolder(destination, async (draft) => {
    if (!hasApt()) throw new BuildError(`Fetching ${wanted.join(", ")} needs apt-get.`);
    using apt = new PrivateApt(join(draft, "apt"), platform.debianArchitecture);
    await findSources(apt, wanted);
    const packages = new Set([...wanted, ...((await more?.(apt)) ?? [])]);
    const archives = await withProgress(`Downloading ${wanted.join(", ")} to ${destination}`, () =>
      apt.download([...packages]),
    );
    await withProgress(`Unpacking ${archives.length} packages`, async () => {
      const filter = keepsArchives ? "" : '--exclude="*.a"';
      const unpack = `set -o pipefail; dpkg-deb --fsys-tarfile "$0" | tar -x ${filter} -C "$1"`;
      for (const archive of archives) await run("bash", ["-c", unpack, archive, draft]);
    });
  });
  return destination;
}

/** The packages that libLLVM loads. Their names differ between releases, so apt is asked. */
async function dependenciesOfLlvm(apt: PrivateApt): Promise<string[]> {
  return (await apt.withDependencies("libllvm22")).filter((name) => !runtimePackages.test(name));
}

/** Where Debian puts MLIR, below the root of its files. */
export const debianPrefix = "usr/lib/llvm-22";

const toolsName = `debian-dev-tools-22-${host.cpu}`;

/** Where `fetchTools` puts upstream's tools. */
export const fetchedToolsFolder = join(cacheFolder, toolsName, debianPrefix, "bin");

/** Fetches MLIR's libraries and headers, and gives the root of their files. */
export function fetchMlir(platform: Platform): Promise<string> {
  const name = `debian-mlir-22-${platform.cpu}`;
  const options = { more: dependenciesOfLlvm };
  return fetchPackages(name, platform, libraryPackages, options).catch((error: unknown) => {
    if (!(error instanceof BuildError)) throw error;
    const alternative =
      platform === host
        ? "install MLIR 22 with its shared libraries, and set MLIR_PREFIX to the folder that holds include/mlir"
        : `pack on a ${platform.name} machine, or on Debian, whose sources serve every processor`;
    throw new BuildError(
      `MLIR 22 for ${platform.name} cannot be fetched: ${error.message}\nYou can also ${alternative}.`,
    );
  });
}

/** Fetches what `compileToWasm` links with, and gives the root of their files. */
export function fetchWasmTools(platform: Platform): Promise<string> {
  const wanted = ["lld-22", "wasi-libc", "libclang-rt-22-dev-wasm32"];
  return fetchPackages(`debian-wasm-22-${platform.cpu}`, platform, wanted, { keepsArchives: true });
}

/** Fetches `mlir-opt` and its companions for the comparison tests, and `clang-format`. */
export async function fetchTools(): Promise<void> {
  await fetchPackages(toolsName, host, ["mlir-22-tools", "clang-format-22", "libclang-cpp22"]);
}
