// The two ways in which work is not repeated: a store that checkouts share, and stamps within one.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { BuildError } from "./commands.js";
import { withLock } from "./lock.js";
import { cacheFolder, inRoot } from "./paths.js";

const storeFolder = join(cacheFolder, "store");
const storeLimitBytes = 3e9;
/** An entry used more recently than this may belong to a build that is still running. */
const graceMilliseconds = 20 * 60_000;

/** A digest of some facts, and of the names and contents of some files of the checkout. */
export function fingerprint(facts: readonly string[], files: readonly string[] = []): string {
  const hash = createHash("sha256").update(JSON.stringify(facts));
  for (const file of files) hash.update(`\0${file}\0`).update(fs.readFileSync(inRoot(file)));
  return hash.digest("hex").slice(0, 24);
}

function startDraft(draft: string): void {
  try {
    fs.rmSync(draft, { recursive: true, force: true });
    fs.mkdirSync(draft, { recursive: true });
  } catch (error) {
    const { message } = error as Error;
    throw new BuildError(
      `The cache cannot be written: ${message}\nMLIR_TS_CACHE can name another folder.`,
    );
  }
}

/** Makes `folder` unless it exists. It appears whole or not at all, even if `fill` is interrupted. */
export async function ensureFolder(
  folder: string,
  fill: (draft: string) => Promise<unknown>,
): Promise<void> {
  await withLock(folder, async () => {
    if (fs.existsSync(folder)) return;
    const draft = `${folder}.draft`;
    startDraft(draft);
    try {
      await fill(draft);
      fs.renameSync(draft, folder);
    } finally {
      fs.rmSync(draft, { recursive: true, force: true });
    }
  });
}

/** The folder of the store that is named `key`, filled first if no checkout has done so yet. */
export async function stored(
  key: string,
  fill: (draft: string) => Promise<unknown>,
): Promise<string> {
  const entry = join(storeFolder, key);
  await ensureFolder(entry, fill);
  fs.utimesSync(entry, new Date(), new Date());
  return entry;
}

function sizeOf(folder: string): number {
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .reduce((total, name) => total + fs.lstatSync(join(folder, name)).size, 0);
}

/** Drops the least recently used entries of a store that has outgrown its limit. */
export async function trimStore(folder = storeFolder, limitBytes = storeLimitBytes): Promise<void> {
  await withLock(folder, async () => {
    const entries = fs
      .readdirSync(folder)
      .map((name) => join(folder, name))
      .map((path) => ({
        path,
        used: fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity,
      }))
      .toSorted((a, b) => b.used - a.used);
    let total = 0;
    for (const { path, used } of entries) {
      if (!path.endsWith(".draft")) total += sizeOf(path);
      if (total <= limitBytes || Date.now() - used < graceMilliseconds) continue;
      // Renamed first, so that an interruption cannot leave half an entry under a good name.
      const doomed = path.replace(/(\.draft)?$/, ".old.draft");
      fs.renameSync(path, doomed);
      fs.rmSync(doomed, { recursive: true });
    }
  });
}

function stampOf(name: string): string {
  return inRoot("build/stamps", name);
}

/** Makes the next build repeat a step. */
export function forgetStep(name: string): void {
  fs.rmSync(stampOf(name), { force: true });
}

/** Runs `make` unless it last finished with the same `key` and its `outputs` are still there. */
export async function step(
  name: string,
  key: string,
  outputs: readonly string[],
  make: () => Promise<void>,
): Promise<void> {
  const stamp = stampOf(name);
  const present = [stamp, ...outputs].every((path) => fs.existsSync(inRoot(path)));
  if (present && fs.readFileSync(stamp, "utf8") === key) return;
  forgetStep(name);
  await make();
  fs.mkdirSync(dirname(stamp), { recursive: true });
  fs.writeFileSync(stamp, key);
}
