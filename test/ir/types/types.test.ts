import fc from "fast-check";
import {
  AffineMap,
  AffineMapAttribute,
  BaseMemRefType,
  ComplexType,
  Context,
  FloatType,
  FunctionType,
  GraphType,
  IndexType,
  IntegerType,
  InvalidHandleError,
  LimitError,
  MemRefType,
  NoneType,
  OpaqueType,
  RankedTensorType,
  ShapedType,
  TensorType,
  TupleType,
  type Type,
  UnrankedMemRefType,
  UnrankedTensorType,
  VectorType,
} from "mlir-ts";
import { describe, expect, expectTypeOf, test } from "vitest";
import { seeded, types } from "../../support/builtins.js";
import { rebuildType } from "../../support/rebuild.js";

const context = new Context({ allowUnregisteredDialects: true });
const f32 = FloatType.get(context, "f32");
const none = NoneType.get(context);
const memref = (text: string) => context.type(text) as MemRefType;

test("any type is the one that MLIR parses, prints and takes apart", () => {
  fc.assert(
    fc.property(types(context), ({ made, text }) => {
      expect(context.type(text)).toBe(made);
      expect(context.type(made.toString())).toBe(made);
      expect(rebuildType(made)).toBe(made);
    }),
    seeded,
  );
});

test.each([
  ["ui7", IntegerType, { width: 7, signedness: "unsigned" }],
  ["index", IndexType, {}],
  ["tf32", FloatType, { format: "tf32", width: 19 }],
  ["none", NoneType, {}],
  ["complex<f32>", ComplexType, { elementType: f32 }],
  ["(f32) -> (none, f32)", FunctionType, { inputs: [f32], results: [none, f32] }],
  ["tuple<f32>", TupleType, { types: [f32] }],
  ["!toy.pair<i1>", OpaqueType, { dialect: "toy", data: "pair<i1>" }],
  ["vector<2x[4]xf32>", VectorType, { shape: [2, 4], scalable: [false, true] }],
  ["tensor<f32>", RankedTensorType, { rank: 0, elementCount: 1, encoding: undefined }],
  ["tensor<0x?xf32>", TensorType, { shape: [0, "?"], hasStaticShape: false }],
  ["tensor<*xf32>", UnrankedTensorType, { hasRank: false, rank: undefined, shape: undefined }],
  ["memref<2x3xf32>", MemRefType, { elementCount: 6, layout: undefined, memorySpace: undefined }],
  ["memref<*xf32, 1>", BaseMemRefType, { memorySpace: context.attribute("1") }],
  ["memref<*xf32>", UnrankedMemRefType, { elementType: f32, elementCount: undefined }],
])("%s has its class and parameters", (text, kind, parameters) => {
  const type = new Context({ allowUnregisteredDialects: true }).type(text);
  expect(type).toBeInstanceOf(kind);
  for (const [name, value] of Object.entries(parameters)) {
    expect(String(Reflect.get(type, name)), name).toBe(String(value));
  }
});

test("a layout that only comes to the same as the default is kept", () => {
  expect(memref("memref<4xf32, strided<[1]>>").layout).toBe(context.attribute("strided<[1]>"));
  expect(memref("memref<4xf32, affine_map<(i) -> (i)>>").layout).toBeUndefined();
});

test("a graph type is not the function type that it prints as", () => {
  const graph = GraphType.get(context, ["f32"], [none]);
  expect(graph).not.toBe(FunctionType.get(context, [f32], [none]));
  expect(graph.inputs[0]).toBe(f32);
  expect(graph.results[0]).toBe(none);
});

test("a size past 2^53 is read exactly or not at all", () => {
  const type = RankedTensorType.get([2n ** 63n - 1n, "?"], f32);
  expect(type.exactShape).toEqual([2n ** 63n - 1n, "?"]);
  expect(() => type.shape).toThrow(RangeError);
  expect(type.with({ elementType: "i1" }).toString()).toBe("tensor<9223372036854775807x?xi1>");
});

test.each([
  ["memref<2x3xf32>", { strides: [3, 1], offset: 0 }],
  ["memref<2x?xf32>", { strides: ["?", 1], offset: 0 }],
  ["memref<2xf32, strided<[-2], offset: ?>>", { strides: [-2], offset: "?" }],
  ["memref<2x3xf32, affine_map<(i, j) -> (i + j * 2 + 5)>>", { strides: [1, 2], offset: 5 }],
  ["memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>", undefined],
  ["memref<8xf32, affine_map<(i) -> (i floordiv 0)>>", undefined],
  ["memref<8xf32, affine_map<(i) -> ()>>", undefined],
])("the strides of %s", (text, expected) => {
  expect(memref(text).stridesAndOffset).toEqual(expected);
});

test.each([
  ["vector<[4]xf32>", { elementType: "i1" }, "vector<[4]xi1>"],
  ["vector<4xf32>", { shape: [2, 2] }, "vector<2x2xf32>"],
  ['tensor<4xf32, "e">', { shape: [1, 2] }, 'tensor<1x2xf32, "e">'],
  ["tensor<*xf32>", { elementType: "i1" }, "tensor<*xi1>"],
  ["tensor<*xf32>", { shape: [] }, "tensor<f32>"],
  ["memref<4xf32, strided<[2]>, 1>", { shape: [8] }, "memref<8xf32, strided<[2]>, 1>"],
  ["memref<*xf32, 1>", { shape: [8] }, "memref<8xf32, 1>"],
])("%s with %o", (text, changes, expected) => {
  expect((context.type(text) as ShapedType).with(changes)).toBe(context.type(expected));
});

describe("misuse throws", () => {
  const plane = AffineMapAttribute.get(AffineMap.identity(context, 2));
  const other = new Context();
  const sparse = "#sparse_tensor.encoding<{map = (i) -> (i : compressed)}>";

  test.each<[RegExp, typeof Error, () => unknown]>([
    [/width/, RangeError, () => IntegerType.get(context, 2 ** 24)],
    [/signedness/, TypeError, () => IntegerType.get(context, 8, "u" as any)],
    [/format/, TypeError, () => FloatType.get(context, "i32" as any)],
    [/context/, TypeError, () => IndexType.get(f32 as any)],
    [/element type/, RangeError, () => ComplexType.get(IndexType.get(context))],
    [/elementType must be a Type/, TypeError, () => RankedTensorType.get([1], "f32" as any)],
    [/shape\[1\].*"\?"/, RangeError, () => RankedTensorType.get([1, -1], f32)],
    [/shape\[0\]/, RangeError, () => RankedTensorType.get([1.5], f32)],
    [/shape\[0\]/, RangeError, () => RankedTensorType.get([2n ** 63n], f32)],
    [/shape\[0\]/, TypeError, () => RankedTensorType.get([null as any], f32)],
    [/element type/, RangeError, () => RankedTensorType.get([1], none)],
    [/element type/, RangeError, () => UnrankedTensorType.get(none)],
    [/rank/, RangeError, () => RankedTensorType.get([2, 2], f32, { encoding: sparse })],
    [/positive/, RangeError, () => VectorType.get([0], f32)],
    [/static/, RangeError, () => VectorType.get(["?"], f32)],
    [/scalable/, RangeError, () => VectorType.get([2, 2], f32, { scalable: [true] })],
    [/elementType/, RangeError, () => VectorType.get([2], none)],
    [/element type/, RangeError, () => MemRefType.get([2], none)],
    [/layout/, TypeError, () => MemRefType.get([2], f32, { layout: "1" })],
    [/rank/, RangeError, () => MemRefType.get([2], f32, { layout: plane })],
    [/strides/, RangeError, () => MemRefType.get([2], f32, { layout: "strided<[]>" })],
    [/memory space/, RangeError, () => UnrankedMemRefType.get(f32, { memorySpace: "unit" })],
    [/memorySpace/, TypeError, () => MemRefType.get([2], f32, { memoryspace: "1" } as any)],
    [/unregistered/, RangeError, () => OpaqueType.get(other, "toy", "a")],
    [/namespace/, RangeError, () => OpaqueType.get(context, "a b", "c")],
    [/results\[0\] belongs to another/, TypeError, () => FunctionType.get(other, [], [f32])],
    [
      /encoding belongs to another/,
      TypeError,
      () => RankedTensorType.get([], f32, { encoding: other.attribute("1") }),
    ],
  ])("%s (%#)", (message, kind, misuse) => {
    expect(misuse).toThrow(kind);
    expect(misuse).toThrow(message);
  });

  test.each<[string, (inner: Type) => Type]>([
    ["tuples", (inner) => TupleType.get(context, [inner])],
    ["tuples that double", (inner) => TupleType.get(context, [inner, inner])],
    ["functions", (inner) => FunctionType.get(context, [], [inner])],
    ["memrefs", (inner) => MemRefType.get([], inner)],
  ])("on nesting %s without end", (_, wrap) => {
    let type: Type = f32;
    expect(() => {
      for (let level = 0; level < 2000; level++) type = wrap(type);
    }).toThrow(LimitError);
  });

  test("on reading what was cached before the context was disposed of", () => {
    const brief = new Context();
    const type = brief.type("tensor<2xf32>") as RankedTensorType;
    expect(type.shape).toEqual([2]);
    brief.dispose();
    expect(() => type.shape).toThrow(InvalidHandleError);
  });

  test("on changing what an accessor gave", () => {
    const { shape, exactShape, stridesAndOffset } = memref("memref<2xf32>");
    const { inputs } = FunctionType.get(context, [f32], []);
    const { scalable } = VectorType.get([1], f32);
    for (const list of [shape, exactShape, stridesAndOffset?.strides, inputs, scalable]) {
      expect(() => (list as unknown[]).pop()).toThrow(TypeError);
    }
  });
});

test("classes that look alike are not assignable to each other", () => {
  expectTypeOf<IndexType>().not.toExtend<NoneType>();
  expectTypeOf<GraphType>().not.toExtend<FunctionType>();
  expectTypeOf<Type>().not.toExtend<IndexType>();
  expectTypeOf<RankedTensorType>().not.toExtend<UnrankedTensorType>();
  expectTypeOf<RankedTensorType>().toExtend<ShapedType>();
});
