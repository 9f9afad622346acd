import type { Forest } from "./forest.js";
import { HANDLE, INDEX } from "./keys.js";
import type { Value } from "./value.js";

/** Tells two results apart for a test's deep comparison, which cannot see private fields. */
const SERIAL = Symbol("serial");
let lastSerial = 0;

/**
 * One op, region, block or block argument that JavaScript has seen.
 *
 * The handle of an op is also its first result, which value.ts makes an `OperationResult`: each
 * object that an op keeps alive costs the collector an eighth of the time of making the op. So users
 * hold handles and may freeze them, and what changes is private.
 */
export class Handle {
  declare readonly [HANDLE]: Handle;
  declare private readonly [SERIAL]: number;
  #forest: Forest;
  #slot: number;
  #object: object | undefined = undefined;
  /** Few ops have a second result, so the others have only their count here. */
  #results: number | { count: number; readonly later: (Value | undefined)[] } = -1;

  constructor(forest: Forest, slot: number) {
    this[HANDLE] = this;
    this[SERIAL] = lastSerial = (lastSerial + 1) & 0x3fff_ffff;
    this.#forest = forest;
    this.#slot = slot;
  }

  get [INDEX](): number {
    return 0;
  }

  get forest(): Forest {
    return this.#forest;
  }

  get slot(): number {
    return this.#slot;
  }

  moveTo(forest: Forest, slot: number): void {
    this.#forest = forest;
    this.#slot = slot;
  }

  /** The public object. An op that was only seen as the owner of a value has none yet. */
  get object(): object | undefined {
    return this.#object;
  }

  set object(object: object | undefined) {
    this.#object = object;
  }

  /** An op's count of results, which never changes, or -1 until it is known. */
  get resultCount(): number {
    const results = this.#results;
    return typeof results === "number" ? results : results.count;
  }

  set resultCount(count: number) {
    if (typeof this.#results === "number") this.#results = count;
    else this.#results.count = count;
  }

  /** An op's results after the first, once asked for. */
  get laterResults(): (Value | undefined)[] {
    if (typeof this.#results === "number") this.#results = { count: this.#results, later: [] };
    return this.#results.later;
  }
}
