// A sparse tensor crosses as MLIR's code generator lowers it: its arrays, then a struct of sizes.
import { wrongArgument } from "../../ir/arguments.js";
import { arrayConvention } from "../calling/arrays.js";
import { type Convention, layoutsOf, slotsOf } from "../calling/convention.js";
import { INDEX, array, slotCount, struct } from "../calling/layout.js";
import type { NdArray } from "../calling/strided.js";
import { fitsShape, shapeText } from "./entries.js";
import { arrayElements, formatKey } from "./format.js";
import { SparseTensor } from "./sparse-tensor.js";
import { type SparseType, sparseFormOf } from "./types.js";

/** `what` names the value in error messages. */
export function sparseConvention(type: SparseType, what: string): Convention {
  const { shape, format } = sparseFormOf(type, what);
  const key = formatKey(format);
  const elements = arrayElements(format);
  // As tensors, the arrays are shared with a call, and copied out of it.
  const parts = elements.map((element) =>
    arrayConvention({ what, element, isTensor: true, shape: [undefined] }),
  );
  const slots = slotsOf(parts, 0);
  const rank = format.levels.length;
  const levelSizesAt = slotCount(layoutsOf(parts));
  const lengthsAt = levelSizesAt + rank;
  // Compiled code makes room by doubling an array's size, which therefore must not be zero.
  const spares = elements.map((element) => new element.array(element.parts));
  return {
    layouts: [...layoutsOf(parts), struct([array(rank, INDEX), array(parts.length, INDEX)])],
    write(value, frame, at) {
      if (!SparseTensor.is(value)) throw wrongArgument(what, "a SparseTensor", value);
      if (!fitsShape(value.shape, shape)) {
        throw new RangeError(
          `${what} must have shape ${shapeText(shape)}, but has shape ${shapeText(value.shape)}`,
        );
      }
      const { levelSizes, arrays } = SparseTensor.packingOf(value, format, key, what);
      for (let i = 0; i < parts.length; i++) {
        const data = arrays[i]!;
        parts[i]!.write(data.length > 0 ? data : spares[i], frame, at + slots[i]!);
        frame.numbers[at + lengthsAt + i] = data.length / elements[i]!.parts;
      }
      for (let l = 0; l < rank; l++) frame.numbers[at + levelSizesAt + l] = levelSizes[l]!;
    },
    read(frame, at) {
      const arrays = parts.map((part, i) => {
        const { data } = part.read(frame, at + slots[i]!) as NdArray;
        return data.subarray(0, frame.numbers[at + lengthsAt + i]! * elements[i]!.parts);
      });
      const levelSizes = Array.from(frame.numbers.subarray(at + levelSizesAt, at + lengthsAt));
      return SparseTensor.packedAs({ levelSizes, arrays }, format, key);
    },
  };
}
