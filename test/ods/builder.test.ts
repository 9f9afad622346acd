import { InvalidHandleError, Location } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import { expect, test } from "vitest";
import { inFunction } from "../dialects/setup.js";

test("a type-state builder gives a detached op at its location", () => {
  const {
    context,
    args: [x, y],
  } = inFunction("i32", "i32");
  const location = Location.file(context, "a.ts", 1, 2);
  const op = arith.AddIOperation.builder(context, location)
    .rhs(y)
    .overflowFlags(["nsw"])
    .lhs(x)
    .build();
  expect(op.block).toBeUndefined();
  expect(op.location).toBe(location);
  expect(op.lhs).toBe(x);
  expect(op.overflowFlags).toEqual(["nsw"]);
});

test("it takes each field once, needs the required ones, and builds once", () => {
  const {
    context,
    args: [x],
  } = inFunction("i32");
  const builder: any = arith.AddIOperation.builder(context).lhs(x);
  expect(() => builder.lhs(x)).toThrow("lhs of arith.addi is already set");
  expect(() => builder.build()).toThrow('needs the field "rhs"');
  builder.rhs(x).build();
  expect(() => builder.build()).toThrow(/already built/);
  expect(() => builder.result("i32")).toThrow(/already built/);
});

test("it ends with its context", () => {
  const { context } = inFunction();
  const builder = arith.ConstantOperation.builder(context).value("1");
  context.dispose();
  expect(() => builder.build()).toThrow(InvalidHandleError);
});

test("a factory takes its builder's location, or its own", () => {
  const { b, context } = inFunction();
  const location = Location.file(context, "own.ts", 3, 4);
  b.location = Location.file(context, "builder.ts", 1, 2);
  expect(arith.constant(b, { value: "1" }).location).toBe(b.location);
  expect(arith.constant(b, { value: "1", location }).location).toBe(location);
});
