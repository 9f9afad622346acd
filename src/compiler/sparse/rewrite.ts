// Leaves upstream's sparsifier only what it is known to get right: ordinary kernels, insertion in order,
// and access to a tensor's arrays. Other ops on sparse tensors become loops that use no more than that.
import * as tensor from "#generated/dialects/tensor";
import * as arith from "../../dialects/arith.js";
import * as linalg from "../../dialects/linalg.js";
import * as sparseTensor from "../../dialects/sparse_tensor.js";
import {
  Builder,
  type Operation,
  RankedTensorType,
  TensorType,
  type Value,
} from "../../ir/index.js";
import { dialectOf } from "../../ir/analysis/dialect.js";
import { operationsWithin } from "../../ir/operations/walk.js";
import type { Lowering } from "../lowering.js";
import { isUnwritten, loopSizes, readKernel } from "./kernels/kernel.js";
import { lowerToLoops } from "./kernels/loops.js";
import { isOrdinary, prepareOrdinary } from "./kernels/ordinary.js";
import { fuseSampling, givesZeros } from "./kernels/sampling.js";
import { densifies } from "./kernels/support.js";
import { refusal } from "./leftovers.js";
import * as moves from "./moves.js";
import { hasBlocks, levelsOf, sizesOf, typeOf } from "./storage/levels.js";
import { checkFewPlaces, checkSizes } from "./storage/limits.js";
import { buildByLevels, emptyTensor } from "./storage/outputs.js";
import { isSparseType, levelMapsOf } from "./types.js";

export function rewriteSparseOps(lowering: Lowering): void {
  const { module, settings } = lowering;
  module.walk(linalg.TransposeOperation, keepEncoding);
  lowering.run("func.func(linalg-generalize-named-ops)");
  for (const op of operationsWithin(module)) {
    const types = [...op.operands, ...op.results].map(({ type }) => type);
    const sparseTypes = types.filter(isSparseType);
    if (sparseTypes.length === 0 && !(op instanceof sparseTensor.ConvertOperation)) continue;
    const isUnranked = types.some(
      (type) => type instanceof TensorType && !(type instanceof RankedTensorType),
    );
    if (isUnranked || !sparseTypes.every(levelMapsOf)) throw refusal(op.name, op.location);
    if (op instanceof linalg.GenericOperation) rewriteKernel(op, settings.checked);
    else replace(op, moved(Builder.before(op, op.location), op));
  }
  // Not sooner, since the kernels above had to see which outputs are empty.
  for (const op of operationsWithin(module)) prepareEmpty(op);
}

/** Checks the sizes of an op that makes a sparse tensor without entries, and replaces a blocked one. */
function prepareEmpty(op: Operation): void {
  const [result] = op.results;
  if (!result || !isUnwritten(result) || !result.hasUses) return;
  const { type } = result;
  if (!isSparseType(type)) return;
  const dynamic = [...op.operands];
  const sizes = type.shape.map((size) => (size === "?" ? dynamic.shift()! : size));
  const b = Builder.before(op, op.location);
  checkSizes(b, type, sizes);
  if (hasBlocks(type)) replace(op, buildByLevels(b, type, sizes));
}

/** A transposition that changes nothing is folded to its input, even if that has another encoding. */
function keepEncoding(op: linalg.TransposeOperation): void {
  const {
    input: source,
    init: { type: dest },
  } = op;
  const isIdle = [...op.permutation.value].every((dimension, d) => Number(dimension) === d);
  if (isIdle && [source.type, dest].some(isSparseType))
    replace(op, sparseTensor.convert(Builder.before(op, op.location), { source, dest }).asValue());
}

function replace(op: Operation, replacement: Value | readonly Value[] | undefined): void {
  if (!replacement) return;
  op.replaceAllUsesWith(replacement);
  op.erase();
}

function rewriteKernel(original: linalg.GenericOperation, checked: boolean): void {
  const kernel = fuseSampling(readKernel(original));
  const { op, outputs } = kernel;
  const b = Builder.before(op, op.location);
  const sizes = loopSizes(b, kernel, checked);
  for (const output of outputs) if (densifies(kernel, output)) checkFewPlaces(b, output.value);
  const { value: output, isSparse } = outputs[0]!;
  // A later kernel can then tell that it starts from nothing.
  if (isSparse && givesZeros(kernel))
    replace(op, emptyTensor(b, typeOf(output), sizesOf(b, output)));
  else if (isOrdinary(kernel)) prepareOrdinary(b, kernel);
  else replace(op, lowerToLoops(b, kernel, sizes));
}

function isConversion(op: Operation): boolean {
  return (
    op instanceof sparseTensor.ConvertOperation ||
    op instanceof sparseTensor.ReorderCOOOperation ||
    op instanceof tensor.CastOperation
  );
}

/** Whether the type of a slice is written down elsewhere, as by a function, so that it must stay a view. */
function staysView({ result }: tensor.ExtractSliceOperation): boolean {
  const takesAnyEncoding = (user: Operation): boolean =>
    isConversion(user) ||
    (user instanceof linalg.GenericOperation && !user.outputs.includes(result)) ||
    [
      sparseTensor.ForeachOperation,
      sparseTensor.ConcatenateOperation,
      tensor.ExtractSliceOperation,
      tensor.ExtractOperation,
      tensor.DimOperation,
    ].some((kind) => user instanceof kind);
  const isView = isSparseType(result.type) && result.type.encoding.dimSlices !== undefined;
  return isView && !result.uses.every(({ owner }) => takesAnyEncoding(owner));
}

/** Whether an op is beyond upstream too, which would blame its first user. */
function isHopeless(op: Operation): boolean {
  // Upstream rewrites the reading of a vector into itself, for ever.
  if (op instanceof sparseTensor.NewOperation) return levelsOf(typeOf(op.result)).length === 1;
  const lowered = [
    tensor.EmptyOperation,
    tensor.InsertOperation,
    tensor.ExtractSliceOperation,
    tensor.RankOperation,
  ];
  return (
    ["linalg", "tensor"].includes(dialectOf(op)) && !lowered.some((kind) => op instanceof kind)
  );
}

/** What replaces `op`, if anything does. */
function moved(b: Builder, op: Operation): Value | readonly Value[] | undefined {
  if (isConversion(op)) return moves.convert(b, op);
  if (op instanceof sparseTensor.ConcatenateOperation || op instanceof tensor.ConcatOperation)
    return moves.concatenate(b, op);
  if (op instanceof tensor.CollapseShapeOperation) return moves.collapseShape(b, op);
  if (op instanceof tensor.ExpandShapeOperation) return moves.expandShape(b, op);
  if (op instanceof tensor.ReshapeOperation) return moves.reshape(b, op);
  if (op instanceof tensor.ExtractSliceOperation && !staysView(op))
    return moves.extractSlice(b, op);
  if (op instanceof tensor.InsertSliceOperation) return moves.insertSlice(b, op);
  if (op instanceof tensor.PadOperation) return moves.pad(b, op);
  if (op instanceof tensor.ExtractOperation) return moves.extract(b, op);
  if (
    op instanceof sparseTensor.ForeachOperation &&
    !op.results.some(({ type }) => type instanceof TensorType)
  )
    return moves.foreach(b, op);
  if (op instanceof arith.ConstantOperation) return moves.constant(b, op);
  if (op instanceof tensor.DimOperation) {
    const isEasy =
      op.index.owner instanceof arith.ConstantOperation && !hasBlocks(typeOf(op.source));
    return isEasy ? undefined : moves.dim(b, op);
  }
  if (isHopeless(op)) throw refusal(op.name, op.location);
  return undefined;
}
