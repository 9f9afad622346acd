import { Builder, InvalidHandleError, Region, VerificationError } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as cf from "mlir-ts/dialects/cf";
import * as gpu from "mlir-ts/dialects/gpu";
import * as linalg from "mlir-ts/dialects/linalg";
import * as llvm from "mlir-ts/dialects/llvm";
import * as memref from "mlir-ts/dialects/memref";
import * as scf from "mlir-ts/dialects/scf";
import * as tensor from "mlir-ts/dialects/tensor";
import * as vector from "mlir-ts/dialects/vector";
import { describe, expect, test } from "vitest";
import { inFunction, typesOf } from "../dialects/setup.js";

/** Values go by their names, which read well in a failure. */
const names = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(names) : String(value);

describe("operands", () => {
  test("segment sizes are computed, and follow the setters", () => {
    const {
      b,
      module,
      args: [x, y],
    } = inFunction("index", "index");
    const op = memref.alloc(b, { dynamicSizes: [x], memref: "memref<?xf32>" });
    module.verify();
    op.symbolOperands = [y, y];
    op.dynamicSizes = [];
    expect(names([op.dynamicSizes, op.symbolOperands])).toEqual([[], ["%arg1", "%arg1"]]);
    expect(String(op.attributes.get("operandSegmentSizes"))).toBe("array<i32: 0, 2>");
  });

  test("an optional operand comes and goes", () => {
    const {
      b,
      module,
      args: [base, index, padding, mask],
    } = inFunction("memref<8xf32>", "index", "f32", "vector<4xi1>");
    const op = vector.transferRead(b, {
      base,
      indices: [index],
      padding,
      permutationMap: "affine_map<(d0) -> (d0)>",
      inBounds: [true],
      vector: "vector<4xf32>",
    });
    expect(op.mask).toBeUndefined();
    op.mask = mask;
    expect(op.mask).toBe(mask);
    module.verify();
    op.mask = undefined;
    expect(op.operands).toHaveLength(3);
    module.verify();
  });

  test("a variadic of variadics is an array of arrays", () => {
    const {
      fn,
      module,
      args: [flag, x],
    } = inFunction("i32", "f32");
    const entry = fn.body.blocks[0]!;
    const [exit, takesOne] = [entry.splitBefore(entry.terminator!), fn.body.addBlock(["f32"])];
    cf.br(Builder.atEnd(takesOne), { dest: exit });
    const op = cf.switch(Builder.atEnd(entry), {
      flag,
      defaultDestination: exit,
      caseValues: [1, 2],
      caseDestinations: [exit, takesOne],
      caseOperands: [[], [x]],
    });
    module.verify();
    expect(names(op.caseOperands)).toEqual([[], ["%arg1"]]);
    expect(String(op.caseValues)).toBe("dense<[1, 2]> : vector<2xi32>");

    op.caseOperands = [[x], []];
    op.defaultOperands = [x];
    op.defaultDestination = takesOne;
    op.setSuccessor(1, takesOne);
    op.setSuccessor(2, exit);
    expect(op.caseDestinations[1]).toBe(exit);
    module.verify();
  });

  test("groups of equal size must stay equal", () => {
    const {
      b,
      args: [input, init],
    } = inFunction("tensor<4xf32>", "tensor<f32>");
    const op = linalg.reduce(b, { inputs: [input, input], inits: [init, init], dimensions: [0] });
    expect(typesOf(op.inits)).toEqual(["tensor<f32>", "tensor<f32>"]);
    expect(() => (op.inits = [init])).toThrow(
      /inputs, inits of linalg.reduce must have equal lengths/,
    );
    expect(() => linalg.reduce(b, { inputs: [input], dimensions: [0] })).toThrow(RangeError);
    expect(op.operands).toHaveLength(4);
  });

  test("a field called operands is the whole list, and can be set", () => {
    const {
      b,
      args: [x, y],
    } = inFunction("i1", "i8");
    const op = scf.yield(b, { operands: [x] });
    op.operands = [y, x];
    expect(typesOf(op.operands)).toEqual(["i8", "i1"]);
  });
});

test("results have segments and equal groups too", () => {
  const {
    b,
    module,
    args: [source, a, dense],
  } = inFunction("memref<4x?xf32>", "!gpu.sparse.spmat_handle", "!gpu.sparse.dntensor_handle");
  const metadata = memref.extractStridedMetadata(b, { source });
  expect([metadata.sizes, metadata.strides].map((list) => list.map(({ index }) => index))).toEqual([
    [2, 3],
    [4, 5],
  ]);
  const size = gpu.spmmBufferSize(b, {
    spmatA: a,
    dnmatB: dense,
    dnmatC: dense,
    computeType: "f32",
    bufferSzs: ["index", "index"],
    asyncToken: "!gpu.async.token",
  });
  expect([size.bufferSzs.length, size.asyncToken?.index]).toEqual([2, 2]);
  module.verify();
});

test("a given region hands over its blocks, and others start empty", () => {
  const {
    b,
    context,
    args: [arg],
  } = inFunction("index");
  const region = Region.create(context);
  const block = region.addBlock();
  const op = scf.indexSwitch(b, { arg, cases: [7], caseRegions: [region] });
  expect([op.defaultRegion.blocks.length, region.blocks.length]).toEqual([0, 0]);
  expect(op.caseRegions[0]!.blocks[0]).toBe(block);
});

describe("mixed lists", () => {
  test("stand for both halves, both ways", () => {
    const {
      b,
      module,
      args: [source, n],
    } = inFunction("tensor<8x8xf32>", "index");
    const op = tensor.extractSlice(b, {
      source,
      mixedOffsets: [n, 2],
      mixedSizes: [4, 4n],
      staticStrides: [1, 1],
      result: "tensor<4x4xf32>",
    });
    expect(op.toString()).toContain("[%arg1, 2] [4, 4] [1, 1]");
    op.mixedStrides = [1, n];
    op.mixedOffsets = [0, 0];
    expect(names([op.offsets, op.strides, op.mixedStrides])).toEqual([
      [],
      ["%arg1"],
      ["1", "%arg1"],
    ]);
    expect(op.mixedSizes).toEqual([4, 4]);
    module.verify();
    op.mixedSizes = [2n ** 60n, 1];
    expect(op.mixedSizes).toEqual([2n ** 60n, 1]);
  });

  test("of 32 bits have their own marker", () => {
    const {
      b,
      module,
      args: [base, i],
    } = inFunction("!llvm.ptr", "i64");
    const op = llvm.getelementptr(b, {
      base,
      indices: [i, 1],
      elemType: "!llvm.struct<(i8, f64)>",
      res: "!llvm.ptr",
    });
    module.verify();
    expect(op.rawConstantIndices.value).toEqual([-(2n ** 31n), 1n]);
    expect(() => (op.indices = [-(2 ** 31)])).toThrow(
      /indices of llvm.getelementptr\[0\] must be an integer between/,
    );
    expect(op.indices[0]).toBe(i);
  });

  test("cannot be given with a half, or left out with both", () => {
    const {
      b,
      args: [source],
    } = inFunction("vector<4xf32>");
    expect(() => vector.extract(b, { source, position: [0], staticPosition: [0] } as any)).toThrow(
      "staticPosition of vector.extract cannot be given together with position",
    );
    expect(() => vector.extract(b, { source } as any)).toThrow(
      'needs the field "position" or "staticPosition"',
    );
  });
});

describe("misuse", () => {
  test.each([
    [{}, 'arith.addi needs the field "lhs"'],
    [
      { lhs: 1, rhs: 2 },
      "lhs of arith.addi must be a Value or an operation with one result, but is 1",
    ],
    [{ overflowFlag: [] }, 'arith.addi has no field "overflowFlag"; did you mean "overflowFlags"?'],
    [null, "fields of arith.addi must be an object, but is null"],
  ])("%j is a TypeError that names the field", (fields, message) => {
    const { b } = inFunction();
    expect(() => arith.addi(b, fields as any)).toThrow(new TypeError(message));
    expect(b.block.operations).toHaveLength(1);
  });

  test("the builder, the context and liveness are checked", () => {
    const {
      b,
      args: [x],
    } = inFunction("i32");
    const other = inFunction("i32");
    expect(() => arith.addi(b.block as any, { lhs: x, rhs: x })).toThrow(
      /builder must be a Builder/,
    );
    expect(() => arith.addi(b, { lhs: x, rhs: other.args[0] })).toThrow(/another context/);
    expect(() => arith.addi(b, { lhs: x, rhs: x, result: other.context.type("i32") })).toThrow(
      /result of arith.addi belongs to another context/,
    );
    const op = arith.addi(b, { lhs: x, rhs: x });
    op.erase();
    for (const name of ["lhs", "result", "overflowFlags"] as const)
      expect(() => op[name]).toThrow(InvalidHandleError);
    expect(() => (op.lhs = x)).toThrow(InvalidHandleError);
  });

  test("an accessor on a malformed op throws", () => {
    const {
      b,
      args: [x],
    } = inFunction("index");
    const make = (name: string, attributes = {}): any =>
      b.create(name, { operands: [x], results: [], attributes });
    expect(() => make("arith.addi").rhs).toThrow(
      new VerificationError("'arith.addi' is malformed: it has no rhs"),
    );
    expect(() => make("arith.addi").result).toThrow(VerificationError);
    expect(() => make("arith.cmpi").predicate).toThrow(/it has no predicate/);
    expect(() => make("scf.for").initArgs).toThrow(/do not divide into/);
    expect(() => make("scf.for").region).toThrow(VerificationError);
    expect(
      () => make("memref.alloc", { operandSegmentSizes: "array<i32: 2, -1>" }).dynamicSizes,
    ).toThrow(VerificationError);
    expect(
      () => make("vector.extract", { static_position: `array<i64: ${-(2n ** 63n)}>` }).position,
    ).toThrow(/one place for each/);
  });
});

test("members work the same on their first use as later", () => {
  const {
    b,
    args: [x],
  } = inFunction("i32");
  const make = (name: string): any => b.create(name, { operands: [x, x] });
  expect(() => (make("arith.maxsi").result = x)).toThrow(TypeError);
  expect(() => (make("arith.maxsi").result = x)).toThrow(TypeError);
  const op = make("arith.minsi");
  op.rhs = make("arith.minui").result;
  expect(op.operands[1].owner.name).toBe("arith.minui");
});
