import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:net";
import { setTimeout } from "node:timers/promises";
import { withProgress } from "./progress.js";

/**
 * The lock is a name in Linux's abstract socket namespace. Unlike a lock file, it ends with its
 * process however that dies, so an interrupted build leaves nothing to clean up.
 */
async function tryLock(path: string): Promise<Server | undefined> {
  const name = `\0mlir-ts-${createHash("sha256").update(path).digest("hex")}`;
  const server = createServer((socket) => socket.destroy()).listen(name);
  try {
    await once(server, "listening");
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return undefined;
    throw error;
  }
}

async function waitForLock(path: string): Promise<Server> {
  for (;;) {
    await setTimeout(250);
    const lock = await tryLock(path);
    if (lock) return lock;
  }
}

/** Runs `task` while no other build works on `path`. */
export async function withLock<T>(path: string, task: () => Promise<T>): Promise<T> {
  const lock =
    (await tryLock(path)) ??
    (await withProgress(`Waiting for another build to make ${path}`, () => waitForLock(path)));
  try {
    return await task();
  } finally {
    lock.close();
  }
}
