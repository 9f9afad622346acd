import { inspect } from "node:util";
import {
  Block,
  Builder,
  InvalidHandleError,
  MlirError,
  Module,
  Operation,
  OperationResult,
  Region,
  type Value,
  VerificationError,
} from "mlir-ts";
import { expect, test } from "vitest";
import { arithmetic, arithmeticText, find, testContext } from "../support/ir.js";

const names = (block: Block) => block.operations.map((op) => op.name);

test("each object is reached as the same object, by any way", () => {
  const { module, f, body, add, multiply, x } = arithmetic();
  expect(multiply.operands[0]).toBe(add.results[0]);
  expect(multiply.operands[0]!.owner).toBe(add);
  expect(add.asValue()).toBeInstanceOf(OperationResult);
  expect(add.operands[0]).toBe(x);
  expect(x.owner).toBe(body);
  expect(add.block).toBe(body);
  expect(body.parent.parent).toBe(f);
  expect(f.parent).toBe(module);
  expect(add.nextOperation).toBe(multiply);
  expect([module.parent, module.block, add.previousOperation]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("asValue needs exactly one result", () => {
  expect(() => arithmetic().ret.asValue()).toThrow("'func.return' has 0 results");
});

test("uses can be listed, set and replaced", () => {
  const { add, multiply, x, y } = arithmetic();
  const { uses } = add.asValue();
  expect(uses.map(({ index }) => index).toSorted((a, b) => a - b)).toEqual([0, 1]);
  expect(uses.every(({ owner }) => owner === multiply)).toBe(true);
  uses.find(({ index }) => index === 1)!.set(y);
  add.replaceAllUsesWith([x]);
  expect(String(multiply)).toBe("%1 = arith.muli %arg0, %arg1 : i32");
  expect(add.asValue().hasUses).toBe(false);
  expect(() => multiply.replaceAllUsesWith([x, y])).toThrow(RangeError);
});

test("erasing what still has uses throws and changes nothing", () => {
  const { module, add, body } = arithmetic();
  expect(() => add.erase()).toThrow("still used by 'arith.muli'");
  expect(() => body.eraseArgument(0)).toThrow("still used by 'arith.addi'");
  expect(String(module)).toBe(arithmeticText);
});

test("erasing an op ends every handle inside it", () => {
  const { f, body, add, x, b } = arithmetic();
  const [region, result] = [body.parent, add.asValue()];
  f.erase();
  expect([f, region, body, add, x, result].filter(({ isValid }) => isValid)).toEqual([]);
  expect(() => result.type).toThrow(
    "the result of operation 'arith.addi' is no longer valid: it was erased",
  );
  expect(() => b.create("func.return")).toThrow(InvalidHandleError);
});

test("a dead handle stays dead when its address and slot are reused", () => {
  const { b, x } = arithmetic();
  const dead = Array.from({ length: 50 }, () => {
    const op = b.create("arith.addi", { operands: [x, x] });
    op.erase();
    return op;
  });
  const fresh = b.create("arith.addi", { operands: [x, x] });
  expect(dead.filter((op) => op.isValid || op === fresh)).toEqual([]);
  expect(() => dead[49]!.erase()).toThrow(InvalidHandleError);
  expect(fresh.isValid).toBe(true);
});

test("erasing more handles than the shared buffer holds ends them all", () => {
  const { f, b, x } = arithmetic();
  const ops = Array.from({ length: 9000 }, () => b.create("arith.addi", { operands: [x, x] }));
  expect(ops[0]!.block!.operations).toHaveLength(9003);
  f.erase();
  expect(ops.some((op) => op.isValid)).toBe(false);
});

test("ops move, but not into themselves nor beside a top-level op", () => {
  const { module, f, body, add, multiply, ret } = arithmetic();
  add.moveAfter(multiply);
  expect(names(body)).toEqual(["arith.muli", "arith.addi", "func.return"]);
  expect(() => module.verify()).toThrow("does not dominate");
  add.moveBefore(multiply);
  add.moveBefore(add);
  add.moveAfter(add);
  multiply.moveAfter(add);
  expect(() => f.moveBefore(ret)).toThrow("into itself");
  expect(() => add.moveBefore(module)).toThrow("is in no block");
  expect(() => body.append(add)).toThrow("is in a block already");
  expect(() => body.append(module)).toThrow("into itself");
  expect(String(module)).toBe(arithmeticText);
});

test("a use of an op that is not inserted fails verification", () => {
  const { module, add } = arithmetic();
  add.detach();
  expect(() => module.verify()).toThrow("which is not inserted");
});

test("an op is verified only under a sound parent", () => {
  const { f, ret } = arithmetic();
  f.attributes.delete("function_type");
  expect(() => ret.verify()).toThrow(VerificationError);
  expect(String(ret)).toContain('"func.return"');
});

test("a clone maps the values that it uses, and records those that it defines", () => {
  const { add, multiply, x, y, b } = arithmetic();
  const mapping = new Map<Value, Value>([[x, y]]);
  const sum = b.insert(add.clone(mapping));
  const product = b.insert(multiply.clone(mapping));
  expect(String(sum)).toBe("%2 = arith.addi %arg1, %arg1 : i32");
  expect(String(product)).toBe("%3 = arith.muli %2, %2 : i32");
  expect(mapping.get(multiply.asValue())).toBe(product.asValue());
});

test("a clone with a bad mapping leaves no use behind", () => {
  const { add, x, y } = arithmetic();
  expect(() => add.clone(new Map([[y, arithmetic().x]]))).toThrow("another context");
  expect(x.uses).toHaveLength(1);
});

test("a cloned module is independent", () => {
  const { module } = arithmetic();
  const copy = module.clone();
  module.dispose();
  expect(String(copy)).toBe(arithmeticText);
});

test("blocks split, gain arguments and are erased", () => {
  const { module, body, multiply } = arithmetic();
  const tail = body.splitBefore(multiply);
  expect(body.terminator).toBeUndefined();
  const argument = tail.addArgument("i32");
  const branch = Builder.atEnd(body).create("cf.br", {
    operands: [multiply.operands[0]!],
    successors: [tail],
  });
  multiply.setOperands([argument, argument]);
  module.verify();
  expect([body.terminator === branch, tail.predecessors[0] === body]).toEqual([true, true]);
  expect(() => tail.erase()).toThrow("still used by 'cf.br'");
  expect(() => body.splitBefore(multiply)).toThrow(RangeError);
  branch.erase();
  tail.erase();
  expect([multiply.isValid, argument.isValid]).toEqual([false, false]);
});

test("attributes are a live map, and one of the wrong kind is refused", () => {
  const { context, f } = arithmetic();
  f.attributes.set("my.flag", "unit").set("sym_name", '"g"');
  expect([...f.attributes.keys()]).toEqual(["function_type", "my.flag", "sym_name"]);
  expect([...f.discardableAttributes]).toEqual([["my.flag", context.attribute("unit")]]);
  expect(() => f.attributes.set("sym_name", "1")).toThrow(TypeError);
  expect(String(f.attributes.get("sym_name"))).toBe('"g"');
  expect([f.attributes.delete("my.flag"), f.attributes.delete("my.flag")]).toEqual([true, false]);
});

test("a discardable attribute cannot take an inherent one's name", () => {
  const { f } = arithmetic();
  expect(() => f.discardableAttributes.set("function_type", "unit")).toThrow("is an inherent");
  f.clone().verify();
});

test("removing an attribute that has a default restores it", () => {
  const { add } = arithmetic();
  add.attributes.set("overflowFlags", "#arith.overflow<nsw>").delete("overflowFlags");
  expect(String(add.attributes.get("overflowFlags"))).toBe("#arith.overflow<none>");
});

test("native properties look like attributes, and never become discardable", () => {
  const { b, x } = arithmetic();
  const op = b.create("llvm.add", { operands: [x, x], attributes: { overflowFlags: "1 : i32" } });
  expect(String(op)).toContain("overflow<nsw>");
  expect(() => op.attributes.set("overflowFlags", '"nsw"')).toThrow(TypeError);
  expect(String(op.attributes.get("overflowFlags"))).toBe("1 : i32");
  op.attributes.delete("overflowFlags");
  expect(String(op)).not.toContain("overflow");
  expect(op.discardableAttributes.size).toBe(0);
});

test("an unregistered op keeps its properties", () => {
  const context = testContext({ allowUnregisteredDialects: true });
  const module = Module.parse(context, '"my.op"() <{a = 1, b = 2}> {c} : () -> ()');
  const op = find(module, "my.op");
  op.attributes.delete("a");
  const { properties, discardableAttributes: attributes } = op;
  const copy = Builder.after(op).create(op.name, { properties, attributes });
  expect(String(copy)).toBe('"my.op"() <{b = 2 : i64}> {c} : () -> ()');
});

test("traits are MLIR's", () => {
  const { module, f, add, ret } = arithmetic();
  expect([add.hasTrait("Commutative"), add.hasTrait("Pure"), f.hasTrait("Pure")]).toEqual([
    true,
    true,
    false,
  ]);
  expect([ret.hasTrait("Terminator"), add.hasTrait("Terminator")]).toEqual([true, false]);
  expect([f.hasTrait("Symbol"), module.hasTrait("SymbolTable")]).toEqual([true, true]);
});

test("wrong, foreign and forged arguments are named", () => {
  const { module, add, body, x } = arithmetic();
  const foreign = arithmetic();
  for (const wrong of [
    null,
    undefined,
    1,
    {},
    Object.assign({}, x),
    Object.create(OperationResult.prototype),
    body,
  ]) {
    expect(() => add.setOperand(0, wrong)).toThrow(/^value must be a Value/);
  }
  for (const index of [-1, 2, 0.5, NaN]) expect(() => add.setOperand(index, x)).toThrow(RangeError);
  expect(() => add.setOperand(0, foreign.x)).toThrow("value belongs to another context");
  expect(() => body.addArgument(foreign.x.type)).toThrow("type belongs to another context");
  expect(() => add.moveBefore(foreign.add)).toThrow("another context");
  for (const Class of [Operation, Block, Region, Builder, Module]) {
    expect(() => new (Class as any)(1)).toThrow(TypeError);
  }
  expect(() => body.parent.takeBlocks(module.regions[0]!)).toThrow(MlirError);
  expect(String(module)).toBe(arithmeticText);
});

test("console.log shows MLIR briefly, or that a handle is dead", () => {
  const { module, f, add, x, body } = arithmetic();
  expect(inspect(add)).toMatch(/Operation %0 = arith.addi %arg0, %arg1 : i32$/);
  expect(inspect(f)).toMatch(/ func.func @f\(%arg0: i32, %arg1: i32\) -> i32 {...}$/);
  expect(inspect([x, x.type])).toBe("[ BlockArgument %arg0: i32, IntegerType i32 ]");
  module.dispose();
  expect(inspect(add)).toMatch(/<dead arith.addi>$/);
  expect(inspect([x, body])).toBe("[ BlockArgument <dead>, Block <dead> ]");
});
