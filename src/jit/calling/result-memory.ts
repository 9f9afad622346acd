// The garbage collector frees results in bursts. glibc then returns their pages to the system, and
// faulting them in again takes longer than a kernel does. So while large results are being made, it
// is told to keep them. A pool of our own would give buffers that cannot be transferred to a worker.
import { setTimeout } from "node:timers";
import { native } from "../../native/jit.js";

const MB = 2 ** 20;
/** From here on, glibc by default maps each block afresh. */
const SMALLEST = MB / 8;
const LARGEST = 256 * MB;
/** The most that glibc raises its limits to by itself, once it has seen large blocks freed. */
const USUAL_LIMITS = [32 * MB, 64 * MB] as const;
/** The collector is up to this many large results behind. */
const RESULTS_IN_FLIGHT = 4;
/** Results of varying sizes leave holes in the heap, so a loop that never idles gives back too. */
const RESULTS_BETWEEN_RELEASES = 50;
const IDLE_MILLISECONDS = 1000;

let largestKept = 0;
let bytesSinceRelease = 0;
let idleTimer: NodeJS.Timeout | undefined;

function giveBack(): void {
  largestKept = bytesSinceRelease = 0;
  native.setHeapLimits(...USUAL_LIMITS);
  native.releaseFreePages();
}

/** Memory for a result, with whatever was in it before. */
export function allocateResult(size: number): ArrayBuffer {
  if (size >= SMALLEST && size <= LARGEST) {
    if (bytesSinceRelease > RESULTS_BETWEEN_RELEASES * largestKept) giveBack();
    bytesSinceRelease += size;
    if (size > largestKept) {
      largestKept = Math.max(size, USUAL_LIMITS[0]);
      native.setHeapLimits(largestKept + MB, RESULTS_IN_FLIGHT * (largestKept + MB));
    }
    idleTimer = idleTimer?.refresh() ?? setTimeout(giveBack, IDLE_MILLISECONDS).unref();
  }
  return Buffer.allocUnsafeSlow(size).buffer;
}
