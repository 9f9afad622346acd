// Usage: npm run pack [-- OPTION...]
// Writes a tarball that has its platform in its name and in its package.json, and prints its path.
//   --target NAME      linux-x64, linux-arm64, darwin-arm64 or darwin-x64; by default this machine
//   --destination DIR  where the tarball goes; by default the checkout
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildAddon } from "./build/addon.js";
import { bundleMlir } from "./build/bundle.js";
import { BuildError, run, runVisibly, script } from "./build/commands.js";
import { findMlir } from "./build/find-mlir.js";
import { withLock } from "./build/lock.js";
import { inRoot, root } from "./build/paths.js";
import {
  compilerVersion,
  host,
  type Platform,
  platformNamed,
  requireSupportedHost,
  stepName,
} from "./build/platforms.js";
import { withProgress } from "./build/progress.js";
import { stageMlir } from "./build/stage.js";
import { forgetStep } from "./build/store.js";
import { stageWasmTools } from "./build/wasm-tools.js";

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
}

const manifest = JSON.parse(fs.readFileSync(inRoot("package.json"), "utf8")) as Manifest;

const usage = "Usage: npm run pack -- [--target NAME] [--destination DIR]";

function readOptions(): { target: string; destination: string; help?: boolean } {
  try {
    return parseArgs({
      options: {
        target: { type: "string", default: host.name },
        destination: { type: "string", default: root },
        help: { type: "boolean" },
      },
    }).values;
  } catch (error) {
    throw new BuildError(`${(error as Error).message}\n${usage}`);
  }
}

/** Lays the package out in `folder`, with the native parts of a platform. */
function gather(folder: string, platform: Platform): void {
  const parts = manifest.files.map((pattern) => pattern.split("/*")[0]!);
  for (const part of new Set([...parts, "README.md", "LICENSE"])) {
    const source = inRoot(part.replace(/^build(?=\/)/, platform.folder));
    if (!fs.existsSync(source)) continue;
    fs.cpSync(source, join(folder, part), { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
  }
  const declared = { os: [platform.os], cpu: [platform.cpu], ...platform.system.manifest };
  const packed = { ...manifest, ...declared, scripts: undefined, devDependencies: undefined };
  fs.writeFileSync(join(folder, "package.json"), `${JSON.stringify(packed, undefined, 2)}\n`);
}

async function pack(platform: Platform, destination: string): Promise<string> {
  const name = `${manifest.name}-${manifest.version}`;
  const tarball = join(destination, `${name}-${platform.name}.tgz`);
  const folder = inRoot(platform.folder, "package");
  fs.rmSync(folder, { recursive: true, force: true });
  try {
    gather(folder, platform);
    await withProgress(`Packing ${tarball}`, () =>
      run("npm", ["pack", "--loglevel=error", "--pack-destination", folder], { cwd: folder }),
    );
    fs.cpSync(join(folder, `${name}.tgz`), tarball);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
  return tarball;
}

await script(async () => {
  const { target, destination, help } = readOptions();
  if (help) return console.log(usage);
  requireSupportedHost();
  const platform = platformNamed(target);
  const compiler = compilerVersion(platform);
  const mlir = await findMlir(platform);
  if (!runVisibly(process.execPath, ["scripts/bootstrap.js", "scripts/build.ts"]))
    throw new BuildError("the build failed, so nothing was packed.");
  await withLock(inRoot(platform.folder), async () => {
    await stageMlir(mlir);
    // A build does not repeat a fetch that failed, so the tarball would silently lack the tools.
    forgetStep(stepName("wasm", platform));
    await stageWasmTools(mlir);
    await buildAddon(mlir, compiler);
    await bundleMlir(mlir);
    // npm runs a script in the checkout, wherever its user is.
    console.log(await pack(platform, resolve(process.env.INIT_CWD ?? "", destination)));
  });
});
