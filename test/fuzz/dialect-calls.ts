// The calls of generated classes, on whatever ops the world holds.
import { Block, Builder, Operation, Region, Value } from "mlir-ts";
import * as func from "mlir-ts/dialects/func";
import * as scf from "mlir-ts/dialects/scf";
import type { Field } from "mlir-ts/ods";
import "mlir-ts/dialects/arith";
import "mlir-ts/dialects/builtin";
import "mlir-ts/dialects/cf";
import "mlir-ts/dialects/memref";
import "mlir-ts/dialects/tensor";
import "mlir-ts/dialects/vector";
import type { Call, World } from "./world.js";

const plainValues = [0, 1, -1, true, "leaf", "eq", "nsw", ["nsw"], [0], [1, 2], undefined];

function valueFor(w: World, { kind, arity }: Field): unknown {
  const attribute = () => (w.below(2) ? w.attribute() : w.oneOf(plainValues));
  const one: () => unknown = {
    operand: () => w.argument(Value),
    result: () => w.type(),
    attribute,
    property: attribute,
    region: () => w.argument(Region),
    successor: () => w.argument(Block),
  }[kind];
  if (arity === "nested") return w.list(2, () => w.list(2, one));
  return arity === "variadic" ? w.list(2, one) : one();
}

/** An op that has fields, with its class. */
function typed(w: World): { op: any; opClass: any; fields: readonly Field[] } {
  const op = w.oneOf(w.all(Operation).filter(({ constructor }: any) => constructor.fields?.length));
  const opClass: any = op.constructor;
  return { op, opClass, fields: opClass.fields };
}

/** The op's own operands and attributes, with one field changed. */
function variation(w: World, op: any, fields: readonly Field[]): Record<string, unknown> {
  const kept = fields.filter(({ kind }) => kind !== "result" && kind !== "region");
  const changed = w.oneOf(fields);
  return {
    ...Object.fromEntries(kept.map(({ name }) => [name, op[name]])),
    [changed.name]: valueFor(w, changed),
  };
}

const yielded = (w: World) => () => w.list(2, () => w.argument(Value));

export const dialectCalls: Record<string, Call> = {
  "field getter": (w) => {
    const { op, fields } = typed(w);
    return op[w.oneOf(fields).name];
  },
  "field setter": (w) => {
    const { op, fields } = typed(w);
    const field = w.oneOf(fields);
    return Reflect.set(op, field.name, valueFor(w, field));
  },
  factory: (w) => {
    const { op, opClass, fields } = typed(w);
    return opClass.create(w.argument(Builder), w.or(variation(w, op, fields)));
  },
  "type-state builder": (w) => {
    const { op, opClass, fields } = typed(w);
    const builder = opClass.builder(w.context());
    for (const [name, value] of Object.entries(variation(w, op, fields))) builder[name](value);
    return builder.build();
  },
  "func.define": (w) =>
    func.define(
      w.argument(Builder),
      w.or("made"),
      w.list(2, () => w.type()),
      w.list(1, () => w.type()),
      w.or(yielded(w)),
    ),
  "scf.forLoop": (w) =>
    scf.forLoop(
      w.argument(Builder),
      w.or({ from: w.index(), to: w.argument(Value), carry: w.list(1, () => w.argument(Value)) }),
      w.or(yielded(w)),
    ),
  "scf.ifElse": (w) =>
    scf.ifElse(w.argument(Builder), w.argument(Value), w.or(yielded(w)), w.or(yielded(w))),
  "scf.whileLoop": (w) =>
    scf.whileLoop(
      w.argument(Builder),
      w.list(1, () => w.argument(Value)),
      () => w.argument(Value),
      w.or(yielded(w)),
    ),
};
