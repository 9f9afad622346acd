// A factory that is used often takes a compiled shortcut. A type-state builder never does.
import { Builder, InvalidHandleError, Location, Module, type Operation } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as memref from "mlir-ts/dialects/memref";
import * as tensor from "mlir-ts/dialects/tensor";
import { expect, test } from "vitest";
import { inFunction } from "../dialects/setup.js";
import { testContext, thrownBy } from "../support/ir.js";

const enoughUses = 20;

function scene() {
  const { b, module, args } = inFunction("i32", "index", "memref<4xi32>");
  const [x, index, buffer] = args;
  const sum = arith.addi(b, { lhs: x, rhs: x });
  const pair = arith.mulsiExtended(b, { lhs: x, rhs: x });
  const erased = arith.addi(b, { lhs: x, rhs: x });
  const dead = erased.result;
  erased.erase();
  const foreign = inFunction("i32").args[0];
  return { b, context: module.context, x, index, buffer, sum, pair, dead, foreign };
}

/** The text of what was made, or the error. Values go by identity, since their names shift. */
function outcome(make: () => Operation): unknown {
  try {
    const op = make();
    const { name, operands, results, properties, location } = op;
    const parts = {
      name,
      operands,
      texts: [results.map(({ type }) => type), properties, location],
    };
    op.erase();
    return { ...parts, texts: parts.texts.map(String) };
  } catch (error) {
    return String(error);
  }
}

const { AddIOperation, CmpIOperation, ConstantOperation, ExtSIOperation } = arith;
const { StoreOperation } = memref;

const cases: [string, any, (s: ReturnType<typeof scene>) => Record<string, unknown>, RegExp?][] = [
  ["values", AddIOperation, ({ x, sum }) => ({ rhs: x, lhs: sum.result })],
  ["an op and a later result", AddIOperation, ({ sum, pair }) => ({ lhs: sum, rhs: pair.high })],
  ["a result type", AddIOperation, ({ x }) => ({ lhs: x, rhs: x, result: "i32" })],
  ["flags", AddIOperation, ({ x }) => ({ lhs: x, rhs: x, overflowFlags: ["nsw"] })],
  ["an undefined field", AddIOperation, ({ x }) => ({ lhs: x, rhs: x, overflowFlags: undefined })],
  ["an enum", CmpIOperation, ({ x }) => ({ predicate: "ult", lhs: x, rhs: x })],
  ["an attribute", ConstantOperation, ({ context }) => ({ value: context.attribute("1 : i8") })],
  ["a typed number", ConstantOperation, () => ({ value: 3, result: "i16" })],
  ["a list", StoreOperation, (s) => ({ value: s.x, memref: s.buffer, indices: [s.index] })],
  ["no list", StoreOperation, (s) => ({ value: s.x, memref: s.buffer, nontemporal: true })],
  [
    "a list that outgrows the shared words",
    tensor.FromElementsOperation,
    ({ sum }) => ({ elements: Array(3000).fill(sum), result: "tensor<3000xi32>" }),
  ],
  ["no operand", AddIOperation, ({ x }) => ({ lhs: x }), /needs the field "rhs"/],
  ["no attribute", CmpIOperation, ({ x }) => ({ lhs: x, rhs: x }), /needs the field "predicate"/],
  ["no result type", ExtSIOperation, ({ x }) => ({ in: x }), /needs the field "out"/],
  ["null", AddIOperation, ({ x }) => ({ lhs: x, rhs: null }), /rhs of arith.addi must be a Value/],
  ["two results", AddIOperation, ({ x, pair }) => ({ lhs: x, rhs: pair }), /has 2 results/],
  ["an erased value", AddIOperation, ({ x, dead }) => ({ lhs: x, rhs: dead }), /it was erased/],
  ["a foreign value", AddIOperation, (s) => ({ lhs: s.x, rhs: s.foreign }), /another context/],
  ["a wrong enum", CmpIOperation, ({ x }) => ({ predicate: "no", lhs: x, rhs: x }), /predicate/],
  ["a wrong type", ExtSIOperation, ({ x }) => ({ in: x, out: 64 }), /must be a Type/],
  [
    "null for a list",
    StoreOperation,
    (s) => ({ value: s.x, memref: s.buffer, indices: null }),
    /array/,
  ],
  [
    "a wrong item",
    StoreOperation,
    (s) => ({ value: s.x, memref: s.buffer, indices: [0] }),
    /each item/,
  ],
];

test.each(cases)("a factory and a builder agree on %s", (_, opClass, fieldsOf, complaint) => {
  const parts = scene();
  const fields = fieldsOf(parts);
  const expected = outcome(() =>
    Object.entries(fields)
      .reduce((builder, [name, value]) => builder[name](value), opClass.builder(parts.context))
      .build(),
  );
  expect(expected).toEqual(complaint ? expect.stringMatching(complaint) : expect.any(Object));
  for (let i = 0; i < enoughUses; i++) {
    expect(outcome(() => opClass.create(parts.b, fields))).toEqual(expected);
  }
});

test("a factory that is used often still checks its names, location and place", () => {
  const { b, context, x } = scene();
  const location = Location.file(context, "a.toy", 1, 2);
  for (let i = 0; i < enoughUses; i++) {
    expect(arith.subi(b, { lhs: x, rhs: x, location }).location).toBe(location);
  }
  expect(() => arith.subi(b, { lhs: x, rsh: x } as never)).toThrow('has no field "rsh"');
  const elsewhere = Location.unknown(testContext());
  expect(() => arith.subi(b, { lhs: x, rhs: x, location: elsewhere })).toThrow("another context");

  const anchor = arith.subi(b, { lhs: x, rhs: x });
  const before = Builder.before(anchor);
  expect(arith.subi(before, { lhs: x, rhs: x }).nextOperation).toBe(anchor);
  anchor.erase();
  expect(thrownBy(() => arith.subi(before, { lhs: x, rhs: x }))).toBeInstanceOf(InvalidHandleError);
  expect(arith.subi(Builder.atEnd(Module.empty(context).body), { lhs: x, rhs: x }).lhs).toBe(x);
});

test("each field is read once, whether or not the shortcut is taken", () => {
  const { b, x, dead } = scene();
  for (let i = 0; i < enoughUses; i++) {
    let reads = 0;
    const rhs = i % 2 === 0 ? x : dead;
    outcome(() =>
      arith.xori(b, {
        get lhs() {
          reads++;
          return x;
        },
        rhs,
      }),
    );
    expect(reads).toBe(1);
  }
});
