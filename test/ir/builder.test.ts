import { Builder, InvalidHandleError, Location, MlirError, Region } from "mlir-ts";
import { expect, test } from "vitest";
import { arithmetic, arithmeticText } from "../support/ir.js";

test.each([
  ["atStart", ["arith.andi", "arith.ori", "arith.addi", "arith.muli", "func.return"]],
  ["after", ["arith.addi", "arith.andi", "arith.ori", "arith.muli", "func.return"]],
  ["before", ["arith.andi", "arith.ori", "arith.addi", "arith.muli", "func.return"]],
  ["atEnd", ["arith.addi", "arith.muli", "func.return", "arith.andi", "arith.ori"]],
] as const)("Builder.%s inserts in order", (how, expected) => {
  const { body, add, x } = arithmetic();
  const b = how === "after" || how === "before" ? Builder[how](add) : Builder[how](body);
  b.create("arith.xori", { operands: [x, x] }).erase();
  b.create("arith.andi", { operands: [x, x] });
  b.create("arith.ori", { operands: [x, x] });
  expect(body.operations.map((op) => op.name)).toEqual(expected);
  expect(b.block).toBe(body);
});

test("a builder whose insertion point is gone throws", () => {
  const { b, ret, x } = arithmetic();
  const after = Builder.after(ret);
  ret.erase();
  for (const builder of [b, after]) {
    expect(() => builder.create("arith.addi", { operands: [x, x] })).toThrow(InvalidHandleError);
  }
});

test("ops take the builder's location unless given one", () => {
  const { context, b, x } = arithmetic();
  const [first, second] = [Location.file(context, "a", 1, 2), Location.file(context, "b", 3, 4)];
  b.location = first;
  expect(b.create("arith.addi", { operands: [x, x] }).location).toBe(first);
  expect(b.create("arith.addi", { operands: [x, x], location: second }).location).toBe(second);
  expect(() => (b.location = arithmetic().add.location)).toThrow("another context");
});

test("result types are inferred", () => {
  const { b, x } = arithmetic();
  const less = b.create("arith.cmpi", { operands: [x, x], attributes: { predicate: "2" } });
  expect(String(less.asValue().type)).toBe("i1");
  const extended = b.create("arith.mulsi_extended", { operands: [x, x] });
  expect(extended.results.map(({ type, index }) => [String(type), index])).toEqual([
    ["i32", 0],
    ["i32", 1],
  ]);
});

test.each([
  ["vector.extract", 1, { static_position: "array<i64: 0>" }, "operand #0 must be vector"],
  ["memref.load", 1, {}, "operand #0 must be memref"],
  ["arith.addi", 0, {}, "expected 2 operands"],
  ["arith.mulsi_extended", 1, {}, "expected 2 operands"],
  ["arith.constant", 0, {}, "requires attribute 'value'"],
])("inference of %s is not tried on wrong input", (name, count, attributes, message) => {
  const { module, b, x } = arithmetic();
  const create = () => b.create(name, { operands: Array(count).fill(x), attributes });
  expect(create).toThrow(MlirError);
  expect(create).toThrow(message);
  expect(String(module)).toBe(arithmeticText);
});

test("an unknown name says what is missing", () => {
  const { b } = arithmetic();
  expect(() => b.create("arith.nothing")).toThrow("dialect 'arith' has no operation");
  expect(() => b.create("my.op")).toThrow("allowUnregisteredDialects");
  expect(() => b.create("")).toThrow(RangeError);
});

test("a region hands over its blocks, whose handles live on", () => {
  const { context, module, b, x } = arithmetic();
  const region = Region.create(context);
  const block = region.addBlock();
  const yielded = Builder.atEnd(block).create("scf.yield", { operands: [x] });
  expect([region.parent, yielded.parent]).toEqual([undefined, undefined]);
  expect(() => b.create("scf.if", { regions: [region, region] })).toThrow("only once");
  expect(() => Builder.atEnd(block).create("scf.execute_region", { regions: [region] })).toThrow(
    "into itself",
  );
  const op = b.create("scf.execute_region", { results: ["i32"], regions: [region] });
  module.verify();
  expect(region.blocks).toEqual([]);
  expect(op.regions[0]!.blocks[0]).toBe(block);
  expect(yielded.parent).toBe(op);
});

test("an op may have more operands than the shared buffer holds", () => {
  const { b, x } = arithmetic();
  const op = b.create("tensor.from_elements", {
    operands: Array(9000).fill(x),
    results: ["tensor<9000xi32>"],
  });
  op.verify();
  expect(op.operands.filter((operand) => operand === x)).toHaveLength(9000);
});

test("text that does not parse is named by its argument", () => {
  const { b } = arithmetic();
  expect(() => b.create("arith.constant", { results: ["i3x"] })).toThrow("cannot parse results[0]");
  expect(() => b.create("arith.constant", { attributes: { value: "one" } })).toThrow(
    "cannot parse attributes.value",
  );
});
