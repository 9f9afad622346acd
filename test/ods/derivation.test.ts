import { Builder, MlirError, Module, Region } from "mlir-ts";
import * as amx from "mlir-ts/dialects/amx";
import * as arith from "mlir-ts/dialects/arith";
import * as func from "mlir-ts/dialects/func";
import * as gpu from "mlir-ts/dialects/gpu";
import * as linalg from "mlir-ts/dialects/linalg";
import * as llvm from "mlir-ts/dialects/llvm";
import * as mpi from "mlir-ts/dialects/mpi";
import * as scf from "mlir-ts/dialects/scf";
import * as tosa from "mlir-ts/dialects/tosa";
import * as vector from "mlir-ts/dialects/vector";
import { expect, test } from "vitest";
import { inFunction, typesOf } from "../dialects/setup.js";
import { thrownBy } from "../support/ir.js";

test("MLIR infers what it can, and an explicit type is always accepted", () => {
  const {
    b,
    args: [x],
  } = inFunction("vector<4xi32>");
  expect(typesOf(arith.cmpi(b, { predicate: "eq", lhs: x, rhs: x }).results)).toEqual([
    "vector<4xi1>",
  ]);
  expect(typesOf(arith.addi(b, { lhs: x, rhs: x, result: "f32" }).results)).toEqual(["f32"]);
  expect(typesOf(arith.mulsiExtended(b, { lhs: x, rhs: x, low: "i8" }).results)).toEqual([
    "i8",
    "vector<4xi32>",
  ]);
  expect(x.uses).toHaveLength(6);
});

test("a failed inference is an error with MLIR's diagnostic", () => {
  const {
    b,
    args: [x],
  } = inFunction("f32");
  const error = thrownBy(() => vector.extract(b, { source: x, position: [0] }));
  expect(error).toBeInstanceOf(MlirError);
  expect(error.diagnostics[0].message).toMatch(/operand #0 must be vector/);
});

test("a result that cannot be derived is required", () => {
  const {
    b,
    args: [x],
  } = inFunction("i8");
  expect(() => arith.extsi(b, { in: x } as any)).toThrow('arith.extsi needs the field "out"');
});

test("results follow from buildable types, operands and the first attribute", () => {
  const {
    b,
    args: [tile],
  } = inFunction("!amx.tile<16x16xi32>");
  expect(typesOf(mpi.commWorld(b).results)).toEqual(["!mpi.comm"]);
  expect(amx.tileMuli(b, { lhs: tile, rhs: tile, acc: tile }).res.type).toBe(tile.type);
  expect(typesOf(tosa.const(b, { values: "dense<1> : tensor<3xi8>" }).results)).toEqual([
    "tensor<3xi8>",
  ]);
});

test("an optional result is absent, and other variadic ones are empty", () => {
  const {
    b,
    args: [condition],
  } = inFunction("i1");
  expect(gpu.wait(b).asyncToken).toBeUndefined();
  expect(scf.executeRegion(b).results).toEqual([]);
  expect(scf.if(b, { condition }).results).toEqual([]);
});

test("scf.if infers from a region that is given", () => {
  const {
    b,
    context,
    args: [condition],
  } = inFunction("i1");
  const thenRegion = Region.create(context);
  scf.yield(Builder.atEnd(thenRegion.addBlock()), { operands: [condition] });
  expect(typesOf(scf.if(b, { condition, thenRegion }).results)).toEqual(["i1"]);
});

test("tensor outputs give results, memrefs none, and a named linalg op gets its body", () => {
  const {
    b,
    module,
    args: [t, m],
  } = inFunction("tensor<4x4xf32>", "memref<4x4xf32>");
  const onTensors = linalg.matmul(b, { inputs: [t, t], outputs: [t] });
  expect(typesOf(onTensors.resultTensors)).toEqual(["tensor<4x4xf32>"]);
  expect(onTensors.region.blocks[0]!.operations.map(({ name }) => name)).toEqual([
    "arith.mulf",
    "arith.addf",
    "linalg.yield",
  ]);
  expect(linalg.matmul(b, { inputs: [m, m], outputs: [m] }).results).toEqual([]);
  linalg.transpose(b, { input: t, init: t, permutation: [1, 0] });
  linalg.elementwise(b, {
    kind: "add",
    inputs: [t, t],
    outputs: [t],
    indexingMaps: Array(3).fill("affine_map<(i, j) -> (i, j)>"),
  });
  module.verify();
  expect(linalg.add(b, { inputs: [t, t], outputs: [t], resultTensors: [] }).results).toEqual([]);
});

test("a body that cannot be built leaves no op behind", () => {
  const {
    b,
    args: [t],
  } = inFunction("tensor<4xi32>");
  expect(() => linalg.add(b, { outputs: [t] })).toThrow(MlirError);
  expect(t.uses).toEqual([]);
});

test("a loop has the types of its inits", () => {
  const {
    b,
    args: [n, x],
  } = inFunction("index", "f32");
  expect(
    typesOf(scf.for(b, { lowerBound: n, upperBound: n, step: n, initArgs: [x, n] }).results),
  ).toEqual(["f32", "index"]);
  expect(typesOf(scf.while(b, { inits: [x] }).results)).toEqual(["f32"]);
});

test("a call has the results of its callee", () => {
  const {
    b,
    top,
    context,
    args: [x, pointer],
  } = inFunction("i32", "() -> (i1, f64)");
  func.declare(top, "pair", ["i32"], ["i8", "i16"]);
  llvm.func(top, { symName: "get", functionType: "!llvm.func<f32 ()>" });
  llvm.func(top, { symName: "put", functionType: "!llvm.func<void ()>" });
  expect(typesOf(func.call(b, { callee: "pair", operands: [x] }).results)).toEqual(["i8", "i16"]);
  expect(
    typesOf(func.CallOperation.builder(context).callee("pair").operands([x]).build().results),
  ).toEqual(["i8", "i16"]);
  expect(typesOf(func.callIndirect(b, { callee: pointer }).results)).toEqual(["i1", "f64"]);
  expect(String(llvm.call(b, { callee: "get" }).result?.type)).toBe("f32");
  expect(llvm.call(b, { callee: "put" }).result).toBeUndefined();
  expect(func.call(Builder.atEnd(Module.empty(context).body), { callee: "pair" }).results).toEqual(
    [],
  );
});
