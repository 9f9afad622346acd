import { ExecutionError } from "mlir-ts";
import { describe, expect, test } from "vitest";
import { compileText, count, floats, functionOf, identity } from "./support.js";

describe("scalars", () => {
  test.each<[string, unknown, unknown]>([
    ["i1", true, true],
    ["i1", false, false],
    ["i4", 15, -1],
    ["i8", -128, -128],
    ["i8", 255, -1],
    ["ui8", 255, 255],
    ["si16", -32768, -32768],
    ["i32", 2 ** 32 - 1, -1],
    ["ui32", 2 ** 32 - 1, 2 ** 32 - 1],
    ["index", -(2 ** 53) + 1, -(2 ** 53) + 1],
    ["i48", -5n, -5n],
    ["i64", -(2n ** 63n), -(2n ** 63n)],
    ["i64", 7, 7n],
    ["ui64", 2n ** 64n - 1n, 2n ** 64n - 1n],
    ["i128", -(2n ** 100n) - 3n, -(2n ** 100n) - 3n],
    ["f16", 0.1, 0.0999755859375],
    ["bf16", 3.14159, 3.140625],
    ["f32", 0.1, Math.fround(0.1)],
    ["f64", -0, -0],
    ["f64", NaN, NaN],
    ["complex<f64>", { re: 1, im: -2 }, { re: 1, im: -2 }],
  ])("%s takes %s", (type, given, expected) => {
    expect(identity(type)(given)).toEqual(expected);
  });

  test.each<[string, unknown, ErrorConstructor, string]>([
    ["i1", 1, TypeError, "a boolean"],
    ["i8", 256, RangeError, "from -128 to 255"],
    ["si8", 128, RangeError, "from -128 to 127"],
    ["ui16", -1, RangeError, "from 0 to 65535"],
    ["i32", 1.5, RangeError, "an integer"],
    ["i32", NaN, RangeError, "an integer"],
    ["i32", 1n, TypeError, "a number"],
    ["i64", 2 ** 53, RangeError, "a safe integer"],
    ["i64", 2n ** 64n, RangeError, "an integer from"],
    ["f32", "1", TypeError, "a number"],
    ["f64", undefined, TypeError, "a number"],
    ["complex<f32>", 1, TypeError, "{ re, im }"],
    ["!llvm.ptr", 5, TypeError, "a string or a typed array"],
    ["!llvm.ptr", "a\0b", RangeError, "NUL"],
  ])("%s refuses %s", (type, given, errorClass, message) => {
    const f = identity(type);
    expect(() => f(given)).toThrow(errorClass);
    expect(() => f(given)).toThrow(`argument 0 of @f (${type})`);
    expect(() => f(given)).toThrow(message);
  });

  test("several results come as an array, and the count of arguments is checked", () => {
    const f = functionOf(`func.func @f(%a: i32, %b: f64) -> (f64, i32, i1) {
      %true = arith.constant true
      return %b, %a, %true : f64, i32, i1
    }`);
    expect(f(1, 2.5)).toEqual([2.5, 1, true]);
    expect(() => f(1)).toThrow(new TypeError("@f takes 2 arguments, but was given 1"));
    expect(() => f(1, 2, 3)).toThrow(TypeError);
    expect([f.name, f.length]).toEqual(["f", 2]);
  });
});

describe("vectors", () => {
  test.each([
    ["vector<f32>", floats(3)],
    ["vector<2x3x5xf32>", count(30)],
    ["vector<3xi1>", new Uint8Array([1, 0, 1])],
    ["vector<2xi8>", new Int8Array([-1, 2])],
    ["vector<2xui32>", new Uint32Array([2 ** 32 - 1, 2])],
    ["vector<2x1xindex>", new BigInt64Array([-(2n ** 62n) - 1n, 2n])],
    ["vector<2xbf16>", new Uint16Array([0xbf80, 0x4000])],
  ])("%s is a flat typed array", (type, value) => {
    expect(identity(type)(value)).toEqual(value);
  });

  test("the order is row-major", () => {
    const f = functionOf(`func.func @f(%x: vector<2x3xf32>) -> vector<3x2xf32> {
      %y = vector.transpose %x, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
      return %y : vector<3x2xf32>
    }`);
    expect(f(count(6))).toEqual(floats(0, 3, 1, 4, 2, 5));
    expect(() => f(count(5))).toThrow(/must have 6 elements/);
    expect(() => f(new Float64Array(6))).toThrow(/Float32Array/);
  });
});

describe("pointers", () => {
  test("a string is NUL-terminated UTF-8", () => {
    const f = functionOf(`func.func private @strlen(!llvm.ptr) -> index
      func.func @f(%s: !llvm.ptr) -> index {
        %n = call @strlen(%s) : (!llvm.ptr) -> index
        return %n : index
      }`);
    expect([f(""), f("añb")]).toEqual([0, 4]);
  });

  test("one that comes back is what it was made from", () => {
    const f = identity("!llvm.ptr");
    const data = count(3);
    expect(f(data)).toBe(data);
    expect(f("text")).toBe("text");
  });

  test("memory that compiled code allocates itself lasts between calls", () => {
    using program = compileText(`llvm.func @malloc(i64) -> !llvm.ptr
      llvm.func @free(!llvm.ptr)
      llvm.func @box(%x: f64) -> !llvm.ptr {
        %size = llvm.mlir.constant(8) : i64
        %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
        llvm.store %x, %p : f64, !llvm.ptr
        llvm.return %p : !llvm.ptr
      }
      llvm.func @unbox(%p: !llvm.ptr) -> f64 {
        %x = llvm.load %p : !llvm.ptr -> f64
        llvm.call @free(%p) : (!llvm.ptr) -> ()
        llvm.return %x : f64
      }`);
    const boxes = [1.5, 2.5].map((x) => program.function("box")(x));
    expect(boxes.map((box) => program.function("unbox")(box))).toEqual([1.5, 2.5]);
  });
});

test("a function with a type that has no JavaScript form says so, and leaves the others usable", () => {
  using program = compileText(`func.func @odd(%x: memref<2xi3>) { return }
    func.func @fine() { return }`);
  expect(() => program.function("odd")).toThrow(ExecutionError);
  expect(() => program.function("odd")).toThrow("(memref<2xi3>) has no JavaScript form");
  expect(program.functionNames).toEqual(["fine"]);
});
