// Gives every result its shape, and refuses operands whose shapes do not fit.
import { definePass, type Operation, RankedTensorType, type Value } from "mlir-ts";
import * as func from "mlir-ts/dialects/func";
import { slate } from "./dialect.js";
import { arrayType, updateSignature } from "./emit.js";

type Shape = readonly number[];

export function shapeOf({ type }: Value): Shape {
  if (type instanceof RankedTensorType) return type.shape.map(Number);
  throw new Error("the shapes must be inferred first");
}

const show = (shape: Shape): string => `[${shape.join(", ")}]`;

/** The shorter shape must be the end of the longer, and is repeated along the other axes. */
function broadcast(op: Operation, lhs: Shape, rhs: Shape): Shape {
  const [long, short] = lhs.length < rhs.length ? [rhs, lhs] : [lhs, rhs];
  if (show(long.slice(long.length - short.length)) === show(short)) return long;
  throw op.location.error(`cannot combine arrays of the shapes ${show(lhs)} and ${show(rhs)}`);
}

function product(op: Operation, lhs: Shape, rhs: Shape): Shape {
  if (lhs.length === 2 && rhs.length === 2 && lhs[1] === rhs[0])
    return [...lhs.slice(0, 1), ...rhs.slice(1)];
  throw op.location.error(`cannot multiply ${show(lhs)} by ${show(rhs)} as matrices`);
}

function resultShape(op: Operation): Shape | undefined {
  if (op instanceof slate.ApplyOperation) return broadcast(op, shapeOf(op.lhs), shapeOf(op.rhs));
  if (op instanceof slate.MatmulOperation) return product(op, shapeOf(op.lhs), shapeOf(op.rhs));
  if (op instanceof slate.TransposeOperation) return shapeOf(op.input).toReversed();
  if (!(op instanceof slate.SumOperation)) return undefined;
  const shape = shapeOf(op.input);
  if (shape.length === 0) throw op.location.error("cannot sum a single number");
  return shape.slice(1);
}

export const inferShapes = definePass({
  name: "slate-infer-shapes",
  anchor: func.FuncOperation,
  run(main) {
    main.walk((op) => {
      const shape = resultShape(op);
      if (shape !== undefined) op.asValue().type = arrayType(op.context, shape);
    });
    updateSignature(main);
  },
});
