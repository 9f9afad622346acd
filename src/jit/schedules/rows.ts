// The schedule for elementwise ops and reductions: vectors along a loop that walks every buffer
// contiguously or not at all, inside the other loops.

import * as vector from "#generated/dialects/vector";
import * as arith from "../../dialects/arith.js";
import type { Builder, Value } from "../../ir/index.js";
import { evaluate } from "./body.js";
import { broadcast, vectorType } from "./elements.js";
import {
  type Footprint,
  type Kernel,
  type Store,
  at,
  isContiguous,
  isWritten,
  lanesOf,
  loopsOf,
  movesWith,
  staticExtent,
} from "./kernel.js";
import { type Nest, aroundLoops, coalesce } from "./nest.js";
import { distribute } from "./parallel.js";
import { type Pointer, advance, load, loadVector, store } from "./pointer.js";
import { type Reduction, asReduction, combine } from "./reduction.js";
import type { Plan, Schedule, Target } from "./schedule.js";
import { add, all, atMost, equal, indexValue } from "./sizes.js";
import { type Chunk, MIN_ROW_LENGTH, sweep } from "./sweep.js";

/** Elements per thread, below which one thread is faster. */
const GRAIN = 2 ** 16;
/** Threads share a row only in long pieces. */
const ROW_GRANULE = 1024;

/** A store, and for one that stays in place along the row, how it gathers the values of `step`. */
interface Output extends Store {
  readonly reduction?: Reduction;
}

export function scheduleRows(kernel: Kernel, target: Target): Schedule | undefined {
  const loop = loopsOf(kernel).findLast(
    (loop) =>
      staticExtent(kernel, loop) !== 1 &&
      kernel.accesses.every((access) => !movesWith(access, loop) || isContiguous(access, loop)),
  );
  if (loop === undefined) return undefined;
  const outputs = kernel.stores.map((store): Output | undefined =>
    movesWith(at(kernel.accesses, store.access), loop)
      ? store
      : asReduction(kernel, store, target.strictFloats),
  );
  if (!outputs.every((output) => output !== undefined)) return undefined;
  const lanes = lanesOf(kernel, target.host.vectorBytes);
  return (b, nest) => {
    const hasCounters = kernel.steps.some(({ kind }) => kind === "counter");
    const merged = hasCounters ? nest : coalesce(b, kernel, nest, loop);
    const isDivisible = outputs.every(({ reduction }) => reduction === undefined);
    return planRows(b, kernel, merged, { loop, isDivisible, target }, (b, row) =>
      emitRow(b, { ...kernel, stores: outputs }, row, loop, lanes),
    );
  };
}

/** A plan that runs `emit` once for each row along `loop`, the rows shared out among threads. */
export function planRows(
  b: Builder,
  footprint: Footprint,
  nest: Nest,
  { loop, isDivisible, target }: { loop: number; isDivisible: boolean; target: Target },
  emit: (b: Builder, row: Nest) => void,
): Plan {
  const contiguous = footprint.accesses.map(
    (access, position) =>
      !movesWith(access, loop) || equal(b, at(at(nest.views, position).strides, loop), 1),
  );
  const written = footprint.accesses.filter(isWritten);
  const loops = loopsOf(footprint)
    .filter((other) =>
      other === loop ? isDivisible : written.every((access) => movesWith(access, other)),
    )
    .map((other) => ({ loop: other, granule: other === loop ? ROW_GRANULE : 1 }));
  return {
    applies: all(b, [atMost(b, MIN_ROW_LENGTH, at(nest.extents, loop)), ...contiguous]),
    emit: (b) =>
      distribute(b, target, nest, { loops, grain: GRAIN }, (b, part) =>
        aroundLoops(b, part, [loop], emit),
      ),
  };
}

function emitRow(
  b: Builder,
  kernel: Kernel & { readonly stores: readonly Output[] },
  nest: Nest,
  loop: number,
  lanes: number,
): void {
  const outputs: readonly Output[] = kernel.stores;
  const pointerTo = (access: number): Pointer => at(nest.views, access).pointer;
  // Loaded ahead of the row, because LLVM cannot tell that the stores leave them alone.
  const fixed = kernel.accesses.map((access, position) =>
    movesWith(access, loop) ? undefined : load(b, pointerTo(position)),
  );
  const element = (b: Builder, access: number, { start, mask }: Chunk): Value => {
    const scalar = fixed[access];
    if (scalar !== undefined) return broadcast(b, scalar, lanes);
    return loadVector(b, advance(b, pointerTo(access), start), lanes, mask);
  };
  const counter = (b: Builder, counted: number, { start }: Chunk): Value => {
    const first = add(b, at(nest.origins, counted), counted === loop ? start : 0);
    const lhs = broadcast(b, indexValue(b, first), lanes);
    if (counted !== loop) return lhs;
    return arith
      .addi(b, { lhs, rhs: vector.step(b, { result: vectorType("index", lanes) }) })
      .asValue();
  };

  const reduced = outputs.flatMap(({ access, reduction }) =>
    reduction ? [{ access, reduction }] : [],
  );
  const row = {
    length: at(nest.extents, loop),
    lanes,
    reductions: reduced.map(({ reduction }) => reduction),
  };
  const totals = sweep(b, row, (b, chunk) => {
    const values = evaluate(b, kernel, {
      lanes,
      element: (access) => element(b, access, chunk),
      counter: (counted) => counter(b, counted, chunk),
    });
    outputs.forEach(({ access, reduction }, position) => {
      if (reduction !== undefined) return;
      store(b, advance(b, pointerTo(access), chunk.start), at(values, position), chunk.mask);
    });
    return values.filter((_, position) => at(outputs, position).reduction !== undefined);
  });
  reduced.forEach(({ access, reduction }, position) =>
    store(b, pointerTo(access), combine(b, reduction, at(fixed, access), at(totals, position))),
  );
}
