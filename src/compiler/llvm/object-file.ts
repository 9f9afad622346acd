// Turns a module that is all in the LLVM dialect into the bytes of an object file.
import { live } from "../../ir/handles/objects.js";
import { ExecutionError, type Module } from "../../ir/index.js";
import { requireValid } from "../../ir/operations/verification.js";
import { jitAddon } from "../../native/jit.js";
import { functionsOf } from "../functions.js";
import type { Target } from "../target.js";
import { dropArgumentAttributes } from "./argument-attributes.js";
import { defineBfloatRoutines } from "./bfloat-routines.js";
import { expandIfuncs } from "./ifuncs.js";
import { addLineTables } from "./line-tables.js";
import { narrowSizes } from "./narrow-sizes.js";
import { adaptToWasm } from "./webassembly.js";

/** `convert-to-llvm` carries them over to an `llvm.func`, and the translation to LLVM IR warns of each. */
const bufferizationAttributes = new Set([
  "bufferization.access",
  "bufferization.buffer_layout",
  "bufferization.writable",
]);

export interface CodeSettings {
  /** LLVM's optimization level, from 0 to 3. */
  readonly level: number;
  readonly target: Target;
  /** Whether this process is to load the code. */
  readonly isForJit: boolean;
  /** Whether to write line tables. */
  readonly debugInfo?: boolean;
}

export function emitObject(
  module: Module,
  { level, target, isForJit, debugInfo }: CodeSettings,
): Uint8Array {
  for (const fn of functionsOf(module))
    dropArgumentAttributes(fn, (key) => bufferizationAttributes.has(key));
  // Those of the runner utilities round a double twice.
  if (isForJit) defineBfloatRoutines(module);
  if (target.architecture === "wasm") adaptToWasm(module);
  if (target.pointerBytes === 4) narrowSizes(module);
  if (isForJit) expandIfuncs(module);
  if (debugInfo) addLineTables(module, level > 0);
  requireValid(module);
  const { forest, slot } = live(module);
  const { triple, cpu, attributes } = target.machine;
  // Without `debugInfo`, no debugger is told of code in this process.
  const keepsDebugInfo = debugInfo === true || !isForJit;
  const object = jitAddon.emitObject(
    forest.id,
    slot,
    level,
    triple,
    cpu,
    attributes,
    isForJit,
    keepsDebugInfo,
  );
  forest.conclude(object !== undefined, { error: ExecutionError });
  return object!;
}
