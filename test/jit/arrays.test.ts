import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { count, doubling, floats, functionOf, identity } from "./support.js";

const filling = (type: string) =>
  functionOf(`func.func @f(%m: ${type}, %x: f32) {
    linalg.fill ins(%x : f32) outs(%m : ${type})
    return
  }`);

describe("arguments", () => {
  test("a memref is not copied", () => {
    const data = count(6);
    filling("memref<?xf32>")(data.subarray(1, 3), 9);
    filling("memref<1xf32>")({ data, shape: [1], offset: 4 }, 8);
    expect(data).toEqual(floats(0, 9, 9, 3, 8, 5));
  });

  test("a strided memref takes its strides from the value or from the type", () => {
    const data = new Float32Array(7);
    filling("memref<?xf32, strided<[?], offset: ?>>")(
      { data, shape: [2], strides: [-3], offset: 3 },
      1,
    );
    filling("memref<2xf32, strided<[4], offset: 2>>")(data, 2);
    expect(data).toEqual(floats(1, 0, 2, 1, 0, 0, 2));
  });

  test("a bare array gives the one size that is open", () => {
    expect(doubling("tensor<2x?xf32>")(count(6)).shape).toEqual([2, 3]);
  });

  test("a tensor is never modified", () => {
    const f =
      functionOf(`func.func @f(%t: tensor<3xf32> {bufferization.writable = true}, %x: f32) -> tensor<3xf32> {
      %i = arith.constant 1 : index
      %r = tensor.insert %x into %t[%i] : tensor<3xf32>
      return %r : tensor<3xf32>
    }`);
    const data = count(3);
    expect(f(data, 7).data).toEqual(floats(0, 7, 2));
    expect(data).toEqual(count(3));
  });

  test("a tensor may be strided", () => {
    const transposed = { data: count(6), shape: [3, 2], strides: [1, 3] };
    expect(doubling("tensor<?x?xf32>")(transposed)).toEqual({
      data: floats(0, 6, 2, 8, 4, 10),
      shape: [3, 2],
    });
  });

  test("rank 0 and empty arrays", () => {
    expect(doubling("tensor<f32>")(floats(4))).toEqual({ data: floats(8), shape: [] });
    expect(doubling("tensor<?x?xf32>")({ data: floats(), shape: [0, 5] })).toEqual({
      data: floats(),
      shape: [0, 5],
    });
  });

  test.each(["tensor<*xf32>", "memref<*xf32>"])("%s takes any rank", (type) => {
    const f = identity(type);
    for (const shape of [[], [4], [2, 1, 2]]) {
      const value = { data: count(shape.length > 0 ? 4 : 1), shape };
      expect(f(value)).toEqual(value);
    }
    expect(f(count(3)).shape).toEqual([3]);
  });

  test("an array from another realm is accepted", () => {
    expect(doubling("tensor<1xf32>")(runInNewContext("new Float32Array([2])")).data).toEqual(
      floats(4),
    );
  });

  test("a detached array is refused", () => {
    const f = doubling("tensor<?xf32>");
    const value = { data: count(4), shape: [4] };
    f(value);
    structuredClone(value.data.buffer, { transfer: [value.data.buffer] });
    expect(() => f(value)).toThrow(RangeError);
  });

  const matrix = "memref<2x?xf32>";
  const strided = "memref<?xf32, strided<[?], offset: ?>>";
  test.each<[string, unknown, ErrorConstructor, string]>([
    [matrix, null, TypeError, "must be a Float32Array"],
    [matrix, [1, 2], TypeError, "but is an array"],
    [matrix, new Float64Array(2), TypeError, "but is a Float64Array"],
    [matrix, { data: new Int32Array(2), shape: [2, 1] }, TypeError, "the data of"],
    [matrix, { data: count(2) }, TypeError, "the shape of"],
    [matrix, count(3), RangeError, "a multiple of 2"],
    [matrix, { data: count(9), shape: [3, 3] }, RangeError, "shape [2, ?], but has [3, 3]"],
    [matrix, { data: count(2), shape: [2] }, RangeError, "shape [2, ?]"],
    [matrix, { data: count(2), shape: [2, -1] }, RangeError, "shape [2, ?]"],
    [matrix, { data: count(5), shape: [2, 3] }, RangeError, "length 6 or more"],
    [matrix, { data: count(6), shape: [2, 3], offset: 1 }, RangeError, "length 7 or more"],
    [matrix, { data: count(6), shape: [2, 3], strides: [1, 2] }, RangeError, "strides [3, 1]"],
    ["memref<?x?xf32>", count(4), TypeError, "{ data, shape }"],
    ["memref<4xf32>", count(5), RangeError, "length 4"],
    [strided, { data: count(4), shape: [2], strides: [-1] }, RangeError, "before the start"],
    [strided, { data: count(4), shape: [2], strides: [4] }, RangeError, "length 5 or more"],
    [strided, { data: count(4), shape: [2], strides: [0.5] }, RangeError, "the strides of"],
    [strided, { data: count(4), shape: [2], offset: -1 }, RangeError, "the offset of"],
    ["memref<*xf32>", { data: count(4), shape: 4 }, TypeError, "the shape of"],
  ])("%s refuses a wrong value (%#)", (type, value, errorClass, message) => {
    const f = identity(type, { optimize: false });
    expect(() => f(value)).toThrow(errorClass);
    expect(() => f(value)).toThrow(message);
  });
});

describe("elements", () => {
  test.each([
    ["f16", "arith.addf", new Uint16Array([0x3c00]), new Uint16Array([0x4000])],
    ["bf16", "arith.addf", new Uint16Array([0x3f80]), new Uint16Array([0x4000])],
    ["i1", "arith.addi", new Uint8Array([1, 0]), new Uint8Array([0, 0])],
    ["i8", "arith.addi", new Uint8Array([100]), new Int8Array([-56])],
    ["index", "arith.addi", new BigInt64Array([2n ** 60n]), new BigInt64Array([2n ** 61n])],
  ])("%s", (element, op, given, expected) => {
    const type = `tensor<?x${element}>`;
    const f = functionOf(`func.func @f(%x: ${type}) -> ${type} {
      %y = ${op} %x, %x : ${type}
      return %y : ${type}
    }`);
    expect(f(given).data).toEqual(expected);
  });

  test("unsigned elements take only unsigned arrays", () => {
    const f = identity("tensor<?xui16>");
    expect(f(new Uint16Array([65535])).data).toEqual(new Uint16Array([65535]));
    expect(() => f(new Int16Array(1))).toThrow(TypeError);
  });

  test("complex numbers are interleaved", () => {
    const f = functionOf(`!t = tensor<?xcomplex<f32>>
      func.func @f(%x: !t) -> !t {
        %y = linalg.mul ins(%x, %x : !t, !t) outs(%x : !t) -> !t
        return %y : !t
      }`);
    expect(f(floats(0, 1, 2, 3))).toEqual({ data: floats(-1, 0, -5, 12), shape: [2] });
    expect(f({ data: floats(0, 1, 9, 9, 2, 3), shape: [2], strides: [2] }).data).toEqual(
      floats(-1, 0, -5, 12),
    );
  });
});

describe("results", () => {
  test("a memref that is an argument, or a view of one, shares its memory", () => {
    const data = count(6);
    expect(identity("memref<6xf32>")(data).data).toBe(data);
    const column =
      functionOf(`func.func @f(%m: memref<3x2xf32>) -> memref<3xf32, strided<[2], offset: 1>> {
      %c = memref.subview %m[0, 1] [3, 1] [1, 1] : memref<3x2xf32> to memref<3xf32, strided<[2], offset: 1>>
      return %c : memref<3xf32, strided<[2], offset: 1>>
    }`)(data);
    expect(column).toEqual({ data, shape: [3], strides: [2], offset: 1 });
    expect(column.data.buffer).toBe(data.buffer);
  });

  test("tensors share nothing with an argument or with each other", () => {
    const f = functionOf(`!t = tensor<?xf32>
      func.func @f(%x: !t) -> (!t, !t, !t) {
        %y = arith.addf %x, %x : !t
        return %x, %y, %y : !t, !t, !t
      }`);
    for (const data of [count(4), count(5000)]) {
      const results = f(data).map((result: any) => result.data);
      expect(results).toEqual([data, data.map((x) => 2 * x), data.map((x) => 2 * x)]);
      expect(new Set([data, ...results].map((array) => array.buffer)).size).toBe(4);
    }
  });

  test("one allocation returned twice is one array, and a global is copied", () => {
    const f = functionOf(`memref.global "private" constant @g : memref<2xf32> = dense<[1.0, 2.0]>
      func.func @f() -> (memref<2xf32>, memref<2xf32>, memref<2xf32>) {
        %g = memref.get_global @g : memref<2xf32>
        %m = memref.alloc() : memref<2xf32>
        memref.copy %g, %m : memref<2xf32> to memref<2xf32>
        return %m, %m, %g : memref<2xf32>, memref<2xf32>, memref<2xf32>
      }`);
    const [first, second, global] = f();
    expect(second.data).toBe(first.data);
    global.data.fill(0);
    expect(f().map((result: any) => result.data)).toEqual([
      floats(1, 2),
      floats(1, 2),
      floats(1, 2),
    ]);
  });

  test("freeing an argument leaves it alone", () => {
    const data = count(2);
    functionOf(`func.func @f(%m: memref<2xf32>) {
      memref.dealloc %m : memref<2xf32>
      return
    }`)(data);
    expect(data).toEqual(count(2));
  });
});

describe("into", () => {
  test("the result is computed in the caller's buffer", () => {
    const seen: number[] = [];
    const out = new Float32Array(3);
    const f = functionOf(
      `func.func private @look(tensor<?xf32>)
      func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
        %y = arith.addf %x, %x : tensor<?xf32>
        call @look(%y) : (tensor<?xf32>) -> ()
        return %y : tensor<?xf32>
      }`,
      { imports: { look: () => seen.push(...out) } },
    );
    expect(f.into(out, count(3)).data).toBe(out);
    expect(seen).toEqual([0, 2, 4]);
    expect(f.into({ data: out, shape: [3] }, floats(5))).toEqual({ data: floats(10), shape: [1] });
    expect(out).toEqual(floats(10, 2, 4));
  });

  test("the buffer may be an argument", () => {
    const f = functionOf(`!t = tensor<2x2xf32>
      func.func @f(%x: !t) -> !t {
        %empty = tensor.empty() : !t
        %y = linalg.transpose ins(%x : !t) outs(%empty : !t) permutation = [1, 0]
        return %y : !t
      }`);
    const data = count(4);
    f.into(data, data);
    expect(data).toEqual(floats(0, 2, 1, 3));
  });

  test("several results take a list", () => {
    const f = functionOf(`!t = tensor<2xf32>
      func.func @f(%x: !t, %y: !t, %n: i32) -> (!t, i32, !t) { return %y, %n, %x : !t, i32, !t }`);
    const [x, y] = [floats(1, 2), floats(3, 4)];
    expect(f.into([x, undefined, y], x, y, 5)[1]).toBe(5);
    expect([x, y]).toEqual([floats(3, 4), floats(1, 2)]);
    expect(() => f.into(x, x, y, 5)).toThrow(/an array of length 3/);
    expect(() => f.into([x, x, y], x, y, 5)).toThrow(/result 1 of @f is not a dense tensor/);
  });

  test("a wrong buffer is refused and left as it was", () => {
    const f = doubling("tensor<?xf32>");
    const short = floats(7);
    expect(() => f.into(short, count(2))).toThrow(/length 2 or more/);
    expect(short).toEqual(floats(7));
    expect(() => f.into(new Float64Array(2), count(2))).toThrow(TypeError);
    expect(() => f.into({ data: count(4), shape: [2], strides: [2] }, count(2))).toThrow(/strides/);
  });
});
