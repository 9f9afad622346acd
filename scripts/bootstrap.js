// Usage: node scripts/bootstrap.js FILE.ts [ARGUMENT...]
// Runs a TypeScript file, first installing node_modules if it is missing or stale.
// Plain JavaScript with no dependencies, because it runs in a fresh clone. It has no `?.` and no
// top-level `await`, so that Ubuntu 22.04's Node 12 gets as far as the advice to install a newer one.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [major, minor] = process.versions.node.split(".").map(Number);
// On any other, npm leaves out the bundler's native part without a word.
if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
  console.error(
    `error: this is Node ${process.versions.node}. Install Node 20.19, or 22.12 or later.`,
  );
  process.exit(1);
}

// Said here, since npm would refuse to install, and give no advice.
if (process.platform === "win32") {
  console.error(
    "error: mlir-ts does not run on Windows itself. Use WSL (wsl --install), with a Node that is installed inside it.",
  );
  process.exit(1);
}

const root = new URL("..", import.meta.url);

function packagesIn(lockfile) {
  const url = new URL(lockfile, root);
  return existsSync(url) ? JSON.parse(readFileSync(url, "utf8")).packages : {};
}

// npm writes its record of node_modules last, so an interrupted install counts as none.
const installed = packagesIn("node_modules/.package-lock.json");
const stale = Object.entries(packagesIn("package-lock.json")).some(
  ([path, { version, optional }]) =>
    path && !optional && !(path in installed && installed[path].version === version),
);

if (stale) {
  console.error("Installing the development dependencies");
  const flags = ["--include=dev", "--ignore-scripts", "--no-dry-run", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", ["ci", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(1);
}

process.setSourceMapsEnabled(true);
process.argv.splice(1, 2, resolve(process.argv[2]));
// As Node does when nothing is left that could settle a top-level `await`.
const failUnsettled = () => (process.exitCode = 13);
process.once("beforeExit", failUnsettled);
void import("tsx/esm")
  .then(() => import(pathToFileURL(process.argv[1]).href))
  .then(() => process.off("beforeExit", failUnsettled));
