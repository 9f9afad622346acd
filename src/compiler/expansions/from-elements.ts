import * as tensor from "#generated/dialects/tensor";
import { type Builder, Operation, type RankedTensorType, type Value } from "../../ir/index.js";
import { indexValue } from "../emit/sizes.js";
import { holdsNumbers } from "../front-ends/resources.js";

/** Upstream's folder takes every constant for a number, even a vector or poison. */
export function insertEach(b: Builder, op: tensor.FromElementsOperation): Value | undefined {
  const type = op.result.type as RankedTensorType;
  const isPoison = ({ owner }: Value): boolean =>
    owner instanceof Operation && owner.name === "ub.poison";
  if (holdsNumbers(type) && !op.elements.some(isPoison)) return undefined;
  const shape = type.shape as readonly number[];
  const strides = shape.map((_, d) => shape.slice(d + 1).reduce((x, y) => x * y, 1));
  return op.elements.reduce<Value>(
    (dest, scalar, k) => {
      const indices = shape.map((size, d) => indexValue(b, Math.floor(k / strides[d]!) % size));
      return tensor.insert(b, { scalar, dest, indices }).result;
    },
    tensor.empty(b, { result: type }).result,
  );
}
