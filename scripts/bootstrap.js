// Usage: node scripts/bootstrap.js FILE.ts [ARGUMENT...]
// Runs a TypeScript file, first installing node_modules if it is missing or stale.
// Plain JavaScript with no dependencies, because it runs in a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const root = new URL("..", import.meta.url);
const lockfile = readFileSync(new URL("package-lock.json", root), "utf8");
// Written last, so that an interrupted install is repeated.
const installed = new URL("node_modules/.installed-lock.json", root);

if (!existsSync(installed) || readFileSync(installed, "utf8") !== lockfile) {
  console.error("Installing the development dependencies");
  const flags = ["--include=dev", "--ignore-scripts", "--no-dry-run", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", ["ci", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(1);
  writeFileSync(installed, lockfile);
}

process.setSourceMapsEnabled(true);
await import("tsx/esm");
process.argv.splice(1, 2, resolve(process.argv[2]));
await import(pathToFileURL(process.argv[1]).href);
