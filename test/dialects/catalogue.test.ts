import { readFileSync } from "node:fs";
import { Builder, Module, Operation } from "mlir-ts";
import * as builtin from "mlir-ts/dialects/builtin";
import { expect, test } from "vitest";
import { inRoot } from "../../scripts/build/paths.js";
import { runProgram } from "../support/child.js";
import { testContext } from "../support/ir.js";
import { dialectNames, dialects, operationClasses } from "./catalogue.js";

test("every registered op has a class of its own, in its dialect's module", () => {
  const builder = Builder.atEnd(Module.empty(testContext()).body);
  expect(dialectNames).toHaveLength(48);
  expect(new Set(operationClasses.map(({ operationName }) => operationName)).size).toBe(2633);
  for (const opClass of operationClasses) {
    const op = builder.create(opClass.operationName, { results: [] });
    expect(op.isRegistered && op.constructor === (opClass as unknown), opClass.operationName).toBe(
      true,
    );
  }
});

test("no field hides a member of Operation that means something else", () => {
  const hiding = operationClasses.flatMap(({ operationName, fields }) =>
    fields
      .filter(
        ({ name, kind, arity }) =>
          name in Operation.prototype && !(name === `${kind}s` && arity === "variadic"),
      )
      .map(({ name }) => `${operationName} ${name}`),
  );
  expect(hiding).toEqual([]);
});

test.each([
  ["arith", "addi", "AddIOperation", "arith.addi"],
  ["affine", "delinearizeIndex", "AffineDelinearizeIndexOperation", "affine.delinearize_index"],
  ["affine", "dmaStart", "AffineDmaStartOperation", "affine.dma_start"],
  ["scf", "for", "ForOperation", "scf.for"],
  ["func", "return", "ReturnOperation", "func.return"],
  ["spirv", "glFAbs", "GLFAbsOperation", "spirv.GL.FAbs"],
  ["arm_neon", "_2dSdot", "Sdot2dOperation", "arm_neon.2d.sdot"],
  ["irdl", "dialectOp", "DialectOperation", "irdl.dialect"],
  ["transform", "alternatives", "AlternativesOperation", "transform.alternatives"],
  ["transform", "tuneAlternatives", "TuneAlternativesOperation", "transform.tune.alternatives"],
  ["llvm", "intrVectorReduceAdd", "VectorReduceAddOperation", "llvm.intr.vector.reduce.add"],
])("%s.%s makes a %s", (dialect, factory, className, name) => {
  const { [factory]: create, [className]: opClass } = dialects.get(dialect)!;
  expect([opClass.name, opClass.operationName]).toEqual([className, name]);
  expect(create).toBe(opClass.create);
});

test.each([
  ["scf.yield", "operands:operand:variadic"],
  ["emitc.mul", "operand0:operand:single operand1:operand:single result:result:single"],
  ["memref.get_global", "nameAttribute:attribute:single result:result:single"],
  ["pdl.result", "parentOperand:operand:single index:attribute:single val:result:single"],
  [
    "llvm.add",
    "lhs:operand:single rhs:operand:single overflowFlags:property:optional res:result:single",
  ],
  [
    "func.call_indirect",
    "callee:operand:single calleeOperands:operand:variadic argAttrs:attribute:optional resAttrs:attribute:optional results:result:variadic",
  ],
  [
    "cf.switch",
    "flag:operand:single defaultOperands:operand:variadic caseOperands:operand:nested caseValues:attribute:optional defaultDestination:successor:single caseDestinations:successor:variadic",
  ],
  [
    "scf.index_switch",
    "arg:operand:single cases:attribute:single results:result:variadic defaultRegion:region:single caseRegions:region:variadic",
  ],
])("reflection lists the fields of %s", (name, listed) => {
  const fields = listed.split(" ").map((field) => field.split(":"));
  expect(operationClasses.find(({ operationName }) => operationName === name)?.fields).toEqual(
    fields.map(([field, kind, arity]) => ({ name: field, kind, arity })),
  );
});

test("Module is builtin.ModuleOperation, with its fields", () => {
  const outer = Module.empty(testContext());
  const inner = builtin.module(Builder.atEnd(outer.body), { symName: "inner" });
  inner.bodyRegion.addBlock();
  outer.symName = "outer";
  expect(builtin.ModuleOperation).toBe(Module);
  expect(outer.lookup("inner")).toBe(inner);
  expect(outer.toString()).toBe("module @outer {\n  module @inner {\n  }\n}\n");
});

test("importing a dialect later gives existing objects their class", () => {
  const { stdout, stderr } = runProgram(`
    import { Context, Module } from "mlir-ts";
    const [op] = Module.parse(new Context(), '%0 = ub.poison : !smt.bv<3>').body.operations;
    const { type } = op.results[0];
    const [ub, smt] = await Promise.all([import("mlir-ts/dialects/ub"), import("mlir-ts/dialects/smt")]);
    console.log(op instanceof ub.PoisonOperation, op.result.type === type, type instanceof smt.BitVectorType, type.width);`);
  expect(stdout + stderr).toBe("true true true 3n\n");
});

test("each dialect has a reference page", () => {
  const pages = dialectNames
    .map((name) => readFileSync(inRoot(`generated/docs/${name}.md`), "utf8"))
    .join("");
  expect(
    operationClasses.filter(({ operationName }) => !pages.includes(`\n### ${operationName}\n`)),
  ).toEqual([]);
  expect(pages).toContain("| `lhs` | operand | required | `ValueLike` |");
});
