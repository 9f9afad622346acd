import { ExecutionError } from "mlir-ts";
import { describe, expect, test } from "vitest";
import { count, floats, functionOf } from "./support.js";

test.each([
  ["the default lowering", undefined],
  ["a pipeline", "convert-cf-to-llvm,convert-func-to-llvm"],
])("a failed assertion is an ExecutionError under %s", (_, pipeline) => {
  const f = functionOf(
    `func.func @f(%holds: i1) {
      cf.assert %holds, "100% \\"wrong\\""
      return
    }`,
    { pipeline },
  );
  expect(() => f(false)).toThrow(new ExecutionError('100% "wrong"'));
  expect(f(true)).toBeUndefined();
});

test("an allocation that cannot be made is an ExecutionError", () => {
  const f = functionOf(`func.func @f(%n: index, %x: f32) -> tensor<?xf32> {
    %t = tensor.splat %x[%n] : tensor<?xf32>
    return %t : tensor<?xf32>
  }`);
  for (const size of [2 ** 50, -1]) expect(() => f(size, 1)).toThrow(/out of memory/);
  expect(f(2, 1).data).toEqual(floats(1, 1));
});

describe("checked", () => {
  const checked = (parameters: string, op: string, result: string) =>
    functionOf(`func.func @f(${parameters}) -> ${result} {\n%r = ${op}\nreturn %r : ${result} }`, {
      checked: true,
    });

  test.each([
    ["memref", "memref.load %a[%i]"],
    ["tensor", "tensor.extract %a[%i]"],
    ["memref", "affine.load %a[symbol(%i)]"],
  ])("%s: %s", (kind, access) => {
    const f = checked(`%a: ${kind}<?xf32>, %i: index`, `${access} : ${kind}<?xf32>`, "f32");
    expect(f(count(3), 2)).toBe(2);
    for (const index of [3, -1])
      expect(() => f(count(3), index)).toThrow(
        new ExecutionError("test.mlir:2:6: out-of-bounds access"),
      );
  });

  test.each(["arith.divsi", "arith.remui", "arith.floordivsi", "index.divs"])("%s", (op) => {
    const f = checked(
      "%a: index, %b: index",
      `${op} %a, %b ${op.startsWith("arith") ? ": index" : ""}`,
      "index",
    );
    expect(f(9, 4)).toBe(op === "arith.remui" ? 1 : 2);
    expect(() => f(1, 0)).toThrow(`test.mlir:2:6: division by zero in '${op}'`);
  });

  test.each(["tensor<2xi32>", "vector<1x2xi32>"])("division of a %s", (type) => {
    const f = checked(`%a: ${type}, %b: ${type}`, `arith.divsi %a, %b : ${type}`, type);
    const a = new Int32Array([4, -(2 ** 31)]);
    expect(() => f(a, new Int32Array([-1, 2]))).not.toThrow();
    expect(() => f(a, new Int32Array([1, 0]))).toThrow("test.mlir:2:6: division by zero");
    expect(() => f(a, new Int32Array([1, -1]))).toThrow("test.mlir:2:6: overflow");
  });

  const parameters =
    "%a: memref<?xf32>, %i: index, %x: f32, %mask: vector<2xi1>, %v: vector<2xf32>, %at: vector<2xi32>";
  test.each([
    ["vector.load %a[%i] : memref<?xf32>, vector<2xf32>", 2, 3],
    ["vector.transfer_read %a[%i], %x {in_bounds = [true]} : memref<?xf32>, vector<2xf32>", 2, 3],
    ["vector.transfer_read %a[%i], %x : memref<?xf32>, vector<2xf32>", 9, -1],
    [
      "vector.maskedload %a[%i], %mask, %v : memref<?xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>",
      3,
      4,
    ],
    [
      "vector.gather %a[%i] [%at], %mask, %v : memref<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>",
      1,
      2,
    ],
    ["vector.insert %x, %v[%i] : f32 into vector<2xf32>", 1, 2],
  ])("%s", (op, good, bad) => {
    const f = checked(parameters, op, "vector<2xf32>");
    const at = (index: number) => () =>
      f(count(4), index, 0, new Uint8Array([1, 0]), count(2), new Int32Array([2, 99]));
    expect(at(good)).not.toThrow();
    expect(at(bad)).toThrow("test.mlir:2:6: out-of-bounds access");
  });

  test("a position in a vector", () => {
    const f = checked(
      "%v: vector<2x3xf32>, %i: index",
      "vector.extract %v[1, %i] : f32 from vector<2x3xf32>",
      "f32",
    );
    expect(f(count(6), 2)).toBe(5);
    for (const index of [-1, 3]) expect(() => f(count(6), index)).toThrow("out-of-bounds access");
  });

  test("shapes of linalg operands that disagree", () => {
    const t = "tensor<?x?xf32>";
    const f = checked(
      `%a: ${t}, %b: ${t}, %c: ${t}`,
      `linalg.matmul ins(%a, %b : ${t}, ${t}) outs(%c : ${t}) -> ${t}`,
      t,
    );
    const matrix = (rows: number, columns: number) => ({
      data: new Float32Array(rows * columns).fill(1),
      shape: [rows, columns],
    });
    expect(f(matrix(1, 3), matrix(3, 1), matrix(1, 1)).data).toEqual(floats(4));
    expect(f(matrix(0, 3), matrix(3, 1), matrix(0, 1)).shape).toEqual([0, 1]);
    expect(() => f(matrix(1, 3), matrix(2, 1), matrix(1, 1))).toThrow(
      /^test.mlir:2:6: .*incompatible/,
    );
  });

  test("slices and casts", () => {
    const slice = checked(
      "%a: tensor<?xf32>, %i: index",
      "tensor.extract_slice %a[%i] [2] [1] : tensor<?xf32> to tensor<2xf32>",
      "tensor<2xf32>",
    );
    expect(slice(count(3), 1).data).toEqual(floats(1, 2));
    expect(() => slice(count(3), 2)).toThrow(/^test.mlir:2:6: .*out-of-bounds/);
    const cast = checked(
      "%a: tensor<?xf32>",
      "tensor.cast %a : tensor<?xf32> to tensor<2xf32>",
      "tensor<2xf32>",
    );
    expect(() => cast(count(3))).toThrow(/^test.mlir:2:6: size mismatch/);
  });

  test("under a pipeline", () => {
    const f = functionOf(
      `func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>, %i: index, %x: i32) -> vector<2xi32> {
        %q = arith.divsi %a, %b : tensor<?xi32>
        %v = vector.transfer_read %q[%i], %x {in_bounds = [true]} : tensor<?xi32>, vector<2xi32>
        return %v : vector<2xi32>
      }`,
      {
        checked: true,
        pipeline: `convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries},
          convert-linalg-to-loops,convert-scf-to-cf,convert-vector-to-llvm,convert-to-llvm`,
      },
    );
    const [a, b] = [new Int32Array([8, 6]), new Int32Array([2, 3])];
    expect(f(a, b, 0, 0)).toEqual(new Int32Array([4, 2]));
    expect(() => f(a, b, 1, 0)).toThrow("test.mlir:3:14: out-of-bounds access");
    expect(() => f(a, new Int32Array(2), 0, 0)).toThrow("test.mlir:2:14: division by zero");
  });

  test("softmax into an output that is too small", () => {
    const f = functionOf(
      `func.func @f(%a: memref<?xf32>, %b: memref<?xf32>) {
        linalg.softmax dimension(0) ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
        return
      }`,
      { checked: true },
    );
    expect(() => f(count(3), count(2))).toThrow(/^test.mlir:2:9: /);
  });
});
