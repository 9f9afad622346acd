// Ops that upstream's passes leave alone, crash on or get wrong, rewritten into ops that they handle.
import * as math from "#generated/dialects/math";
import * as memref from "#generated/dialects/memref";
import * as tensor from "#generated/dialects/tensor";
import * as vector from "#generated/dialects/vector";
import * as arith from "../../dialects/arith.js";
import * as linalg from "../../dialects/linalg.js";
import * as scf from "../../dialects/scf.js";
import { Builder, type Module, type Operation, type Value } from "../../ir/index.js";
import { extreme } from "../emit/extremes.js";
import type { Lowering } from "../lowering.js";
import { contractInLoops, maskedContractInLoops } from "./contraction.js";
import { withoutEmptyInputs, withoutEmptySource } from "./empty-tensors.js";
import { expm1 } from "./expm1.js";
import { clamp, isInfinite, isNormal } from "./float-classes.js";
import { insertEach } from "./from-elements.js";
import { gather, scatter } from "./gather-scatter.js";
import {
  countRounds,
  keepTruncation,
  narrowMask,
  narrowSwitch,
  widenExponent,
} from "./integer-widths.js";
import { checkLastStride, contiguousAccesses, maskedExtremum } from "./masks.js";
import { reduceInLoops } from "./multi-reduction.js";
import { pack, unpack } from "./packing.js";
import { collapseShape, expandShape } from "./reshapes.js";
import { truncateByMode } from "./rounding.js";
import { extendSmallFloat, truncateToSmallFloat } from "./small-floats.js";
import { extractWhole, insertWhole } from "./slices.js";
import { softmax } from "./softmax.js";
import { transposeInLoops } from "./transpose.js";
import { bypassTypeCast, vectorAccesses, widenAccess } from "./vector-layout.js";
import { asTransfer, extractBySelection, insertAtPoison, insertBySelection } from "./vectors.js";

/** `expand` builds a replacement, or gives nothing if the op is fine as it is. */
function replacingBy<Op extends Operation>(
  expand: (b: Builder, op: Op) => Value | readonly Value[] | undefined,
): (op: Op) => void {
  return (op) => {
    const replacement = expand(Builder.before(op, op.location), op);
    if (!replacement) return;
    op.replaceAllUsesWith(replacement);
    op.erase();
  };
}

/** Call before any pass that folds. */
export function expandBeforeFolding({ module }: Lowering): void {
  module.walk(vector.InsertOperation, replacingBy(insertAtPoison));
  module.walk(tensor.FromElementsOperation, replacingBy(insertEach));
  module.walk(vector.CreateMaskOperation, narrowMask);
  module.walk(arith.IndexCastOperation, keepTruncation);
  module.walk(arith.IndexCastUIOperation, keepTruncation);
  module.walk(scf.ForOperation, countRounds);
}

export function expandTensorOps(lowering: Lowering): void {
  lowering.find("tensor.gather").forEach(replacingBy(gather));
  lowering.find("tensor.scatter").forEach(replacingBy(scatter));
  lowering.module.walk(tensor.ExtractSliceOperation, replacingBy(extractWhole));
  lowering.module.walk(tensor.InsertSliceOperation, replacingBy(insertWhole));
  lowering.module.walk(tensor.ConcatOperation, replacingBy(withoutEmptyInputs));
  lowering.module.walk(tensor.PadOperation, replacingBy(withoutEmptySource));
  lowering.module.walk(linalg.PackOperation, replacingBy(pack));
  lowering.module.walk(linalg.UnPackOperation, replacingBy(unpack));
  // By now it takes no tensor, and the schedules would drop its mode.
  lowering.module.walk(arith.TruncFOperation, replacingBy(truncateByMode));
}

export function expandSoftmax({ module }: Lowering): void {
  module.walk(linalg.SoftmaxOperation, replacingBy(softmax));
}

export function expandBufferizedOps(lowering: Lowering): void {
  // The formulas for complex numbers use `math.expm1`.
  if (lowering.hasDialect("complex")) lowering.run("convert-complex-to-standard");
  const { module } = lowering;
  module.walk(scf.IndexSwitchOperation, narrowSwitch);
  module.walk(memref.ExpandShapeOperation, replacingBy(expandShape));
  module.walk(memref.CollapseShapeOperation, replacingBy(collapseShape));
  expandVectorOps(module);
  expandArithmetic(lowering);
}

function expandArithmetic({ module, settings: { target } }: Lowering): void {
  module.walk(math.ExpM1Operation, replacingBy(expm1));
  module.walk(math.IsInfOperation, replacingBy(isInfinite));
  module.walk(math.IsNormalOperation, replacingBy(isNormal));
  module.walk(math.ClampFOperation, replacingBy(clamp));
  // `arith-expand` takes 0 and -0 for equal.
  const expandExtreme = replacingBy((b, op: arith.MaximumFOperation | arith.MinimumFOperation) =>
    extreme(b, op.name, op.lhs, op.rhs, { target }),
  );
  module.walk(arith.MaximumFOperation, expandExtreme);
  module.walk(arith.MinimumFOperation, expandExtreme);
  module.walk(math.FPowIOperation, widenExponent);
  module.walk(arith.ExtFOperation, replacingBy(extendSmallFloat));
  module.walk(arith.TruncFOperation, replacingBy(truncateToSmallFloat));
}

function expandVectorOps(module: Module): void {
  module.walk(vector.MaskOperation, replacingBy(maskedExtremum));
  module.walk(vector.MaskOperation, replacingBy(maskedContractInLoops));
  module.walk(vector.ContractionOperation, (op) => {
    if (!(op.parent instanceof vector.MaskOperation)) replacingBy(contractInLoops)(op);
  });
  module.walk(vector.MultiDimReductionOperation, replacingBy(reduceInLoops));
  module.walk(vector.LoadOperation, replacingBy(asTransfer));
  module.walk(vector.StoreOperation, replacingBy(asTransfer));
  module.walk(vector.TypeCastOperation, bypassTypeCast);
  for (const kind of contiguousAccesses) module.walk(kind, checkLastStride);
  for (const kind of vectorAccesses) module.walk(kind, widenAccess);
  module.walk(vector.ExtractOperation, replacingBy<vector.ExtractOperation>(extractBySelection));
  module.walk(vector.InsertOperation, replacingBy<vector.InsertOperation>(insertBySelection));
}

/** Call once `vector.multi_reduction` is lowered, which makes transposes too. */
export function expandTransposes({ module }: Lowering): void {
  module.walk(vector.TransposeOperation, replacingBy(transposeInLoops));
}
