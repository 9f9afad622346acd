// In place of upstream's checks of `memref.subview`, which refuse the view that upstream itself takes
// of the coordinates of an empty COO tensor, and whose arithmetic wraps around.
import type * as memref from "#generated/dialects/memref";
import * as arith from "../../dialects/arith.js";
import type { Builder } from "../../ir/index.js";
import { productAtMost } from "../emit/product-bound.js";
import {
  type Index,
  add,
  all,
  any,
  atMost,
  choose,
  equal,
  less,
  max,
  multiply,
  sizeOf,
  subtract,
} from "../emit/sizes.js";
import { assertWithMessage } from "./assertions.js";

/** The sizes have been checked not to be negative. */
export function checkSubview(b: Builder, op: memref.SubViewOperation): void {
  const [offsets, sizes, strides] = [op.mixedOffsets, op.mixedSizes, op.mixedStrides].map((list) =>
    list.map((item): Index => (typeof item === "bigint" ? arith.literal(b, item, "index") : item)),
  ) as [Index[], Index[], Index[]];
  for (const [d, offset] of offsets.entries()) {
    const [size, stride, length] = [sizes[d]!, strides[d]!, sizeOf(b, op.source, d)];
    const isEmpty = equal(b, size, 0);
    // An empty view may start where a full one would have its next element.
    const slack = choose(b, isEmpty, max(b, stride, 1), 0);
    const starts = all(b, [atMost(b, 0, offset), less(b, subtract(b, offset, length), slack)]);
    assertWithMessage(b, starts, `offset ${d} is out-of-bounds`);

    const steps = subtract(b, size, 1);
    const last = add(b, offset, multiply(b, steps, stride));
    const distance = max(b, stride, subtract(b, 0, stride));
    const ends = all(b, [
      productAtMost(b, [steps, distance], length),
      atMost(b, 0, last),
      less(b, last, length),
    ]);
    const fits = any(b, [atMost(b, size, 1), ends]);
    assertWithMessage(b, fits, `subview runs out-of-bounds along dimension ${d}`);
  }
}
