// Accesses are checked against a memref's sizes, so a view must not claim more than its source has.
import * as memref from "#generated/dialects/memref";
import * as linalg from "../../dialects/linalg.js";
import { Builder, MemRefType, type Operation, type Value } from "../../ir/index.js";
import { productAtMost } from "../emit/product-bound.js";
import { groupsOf } from "../emit/reassociation.js";
import {
  type Condition,
  type Index,
  all,
  any,
  asIndex,
  atMost,
  equal,
  indexValue,
  multiply,
  product,
  sizeOf,
  subtract,
} from "../emit/sizes.js";
import { bytesAtMost } from "./allocations.js";
import { assert } from "./assertions.js";

export function viewFits(b: Builder, op: Operation): Condition {
  // Upstream has no checks for a softmax, whose output is a view of its input as far as sizes go.
  if (op instanceof linalg.SoftmaxOperation) {
    const { input, output } = op;
    const dimensions = [...(input.type as MemRefType).shape.keys()];
    return all(
      b,
      dimensions.map((d) => equal(b, sizeOf(b, input, d), sizeOf(b, output, d))),
    );
  }
  if (op instanceof memref.ViewOperation) {
    const { source, byteShift, sizes, result } = op;
    const room = subtract(b, sizeOf(b, source, 0), byteShift);
    const fits = bytesAtMost(b, op, result.type as MemRefType, sizes, room);
    return all(b, [atMost(b, 0, byteShift), fits]);
  }
  if (op instanceof memref.SubViewOperation || op instanceof memref.ReinterpretCastOperation)
    return noneNegative(b, op.sizes);
  if (op instanceof memref.ExpandShapeOperation) {
    const dynamic = [...op.outputShape];
    const sizes = op.staticOutputShape.value.map((size) =>
      Number(size) < 0 ? dynamic.shift()! : Number(size),
    );
    const groups = groupsOf(op.reassociation).map((group) => group.map((d) => sizes[d]!));
    return all(
      b,
      groups.map((group, d) => hasProduct(b, group, sizeOf(b, op.src, d))),
    );
  }
  if (op instanceof memref.ReshapeOperation && op.result.type instanceof MemRefType) {
    const sizes = op.result.type.shape.map((size, d) => {
      if (size !== "?") return size;
      return asIndex(b, memref.load(b, { memref: op.shape, indices: [indexValue(b, d)] }).result);
    });
    return regroups(b, op.source, sizes);
  }
  return true;
}

function noneNegative(b: Builder, sizes: readonly Index[]): Condition {
  return all(
    b,
    sizes.map((size) => atMost(b, 0, size)),
  );
}

/** Whether an array of these sizes has just the elements of `source`. */
function regroups(b: Builder, source: Value, sizes: readonly Index[]): Condition {
  if (!(source.type instanceof MemRefType)) return true;
  const count = product(
    b,
    source.type.shape.map((_, d) => sizeOf(b, source, d)),
  );
  return hasProduct(b, sizes, count);
}

function hasProduct(b: Builder, sizes: readonly Index[], count: Index): Condition {
  return all(b, [productAtMost(b, sizes, count), equal(b, product(b, sizes), count)]);
}

/** Dimensions can become one only if their elements are evenly spaced, by the stride that the result has. */
export function checkCollapse(op: memref.CollapseShapeOperation): void {
  if (!(op.src.type as MemRefType).layout) return;
  const b = Builder.after(op, op.location);
  const { sizes, strides } = memref.extractStridedMetadata(b, { source: op.src });
  const collapsed = memref.extractStridedMetadata(b, { source: op.result });
  const agree = groupsOf(op.reassociation).flatMap((group, g) =>
    group.map((d, k) => {
      const inner = product(
        b,
        group.slice(k + 1).map((later) => sizes[later]!),
      );
      const stride = multiply(b, collapsed.strides[g]!, inner);
      return any(b, [equal(b, sizes[d]!, 1), equal(b, strides[d]!, stride)]);
    }),
  );
  const holds = any(b, [equal(b, product(b, sizes), 0), all(b, agree)]);
  assert(b, op, holds, "dimensions that are not contiguous");
}
