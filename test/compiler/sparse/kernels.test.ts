import { ExecutionError, SparseTensor } from "mlir-ts";
import { describe, expect, test } from "vitest";
import { functionOf } from "../../jit/support.js";
import { bsr, coo, csc, csr, dcsr, dense, matrix, quickly, rowsOf, sparse } from "./support.js";

const a = [
  [2, 0, 0, 1],
  [0, 0, 5, 0],
  [0, 0, 0, 0],
  [3, 4, 0, 6],
];
const b = [
  [0, 7, 0, 1],
  [2, 0, 0, 0],
  [0, 3, 8, 0],
  [0, 0, 9, 0],
];
const each = (f: (i: number, j: number) => number) => a.map((row, i) => row.map((_, j) => f(i, j)));
const product = each((i, j) => a[i]!.reduce((sum, x, k) => sum + x * b[k]![j]!, 0));

const aliases = (levels: string, shape = "4x4xf64") =>
  `!m = ${matrix(shape, levels)} !d = tensor<${shape}>`;

/** The attributes of an elementwise kernel, from each operand's subscripts. */
const over = (...subscripts: string[]) =>
  `{indexing_maps = [${subscripts.map((list) => `affine_map<(i, j) -> (${list})>`).join(", ")}], iterator_types = ["parallel", "parallel"]}`;

describe("kernels that upstream gets wrong", () => {
  test("a sum, plus an operand's transpose", () => {
    const f = quickly(`${aliases(csr)}
      func.func @f(%a: !m, %b: !m, %out: !d) -> !d {
        %sum = arith.addf %a, %b : !m
        %r = linalg.generic ${over("i, j", "j, i", "i, j")} ins(%sum, %a : !m, !m) outs(%out : !d) {
        ^bb0(%x: f64, %y: f64, %unused: f64):
          %z = arith.addf %x, %y : f64
          linalg.yield %z : f64
        } -> !d
        return %r : !d
      }`);
    expect(rowsOf(f(sparse(a), sparse(b), dense(b)))).toEqual(
      each((i, j) => a[i]![j]! + b[i]![j]! + a[j]![i]!),
    );
  });

  const update = (levels: string, op: string, input: string, output: string) =>
    quickly(`${aliases(levels)}
      func.func @f(%a: ${input}, %b: ${output}) -> ${output} {
        %r = linalg.generic ${over("i, j", "i, j")} ins(%a : ${input}) outs(%b : ${output}) {
        ^bb0(%x: f64, %old: f64):
          %new = ${op} %old, %x : f64
          linalg.yield %new : f64
        } -> ${output}
        return %r : ${output}
      }`);

  test.each([csr, csc])("an addition to the entries of %s", (levels) => {
    const f = update(levels, "arith.addf", "!d", "!m");
    expect(rowsOf(f(dense(a), sparse(b)))).toEqual(each((i, j) => a[i]![j]! + b[i]![j]!));
  });

  test("a dense output times a sparse input", () => {
    const f = update(csr, "arith.mulf", "!m", "!d");
    expect(rowsOf(f(sparse(a), dense(b)))).toEqual(each((i, j) => a[i]![j]! * b[i]![j]!));
  });

  test.each([csr, bsr])("a product in %s, converted to dense", (levels) => {
    const f = quickly(`${aliases(levels)}
      func.func @f(%a: !m, %b: !m) -> !d {
        %empty = tensor.empty() : !m
        %p = linalg.matmul ins(%a, %b : !m, !m) outs(%empty : !m) -> !m
        %r = sparse_tensor.convert %p : !m to !d
        return %r : !d
      }`);
    expect(rowsOf(f(sparse(a), sparse(b)))).toEqual(product);
  });

  test("a comparison of whole tensors, and a cast of its result", () => {
    const f = quickly(`${aliases(csc)} !flags = ${matrix("4x4xi1", csc)}
      func.func @f(%a: !m, %b: !m) -> !m {
        %same = arith.cmpf oeq, %a, %b : !m
        %r = arith.uitofp %same : !flags to !m
        return %r : !m
      }`);
    expect(rowsOf(f(sparse(a), sparse(b)))).toEqual(each((i, j) => Number(a[i]![j] === b[i]![j])));
  });

  test("DCSR plus a dense row", () => {
    const f = quickly(`${aliases(dcsr)}
      func.func @f(%a: !m, %row: tensor<4xf64>, %out: !d) -> !d {
        %r = linalg.generic ${over("i, j", "j", "i, j")} ins(%a, %row : !m, tensor<4xf64>) outs(%out : !d) {
        ^bb0(%x: f64, %y: f64, %unused: f64):
          %z = arith.addf %x, %y : f64
          linalg.yield %z : f64
        } -> !d
        return %r : !d
      }`);
    expect(rowsOf(f(sparse(a), Float64Array.of(0, 1, 2, 3), dense(b)))).toEqual(
      each((i, j) => a[i]![j]! + j),
    );
  });

  test("BSR plus dense", () => {
    const f = quickly(`${aliases(bsr)}
      func.func @f(%a: !m, %b: !d) -> !d {
        %empty = tensor.empty() : !d
        %r = linalg.add ins(%a, %b : !m, !d) outs(%empty : !d) -> !d
        return %r : !d
      }`);
    expect(rowsOf(f(sparse(a), dense(b)))).toEqual(each((i, j) => a[i]![j]! + b[i]![j]!));
  });

  test("a sampled product with a dense result", () => {
    const f = quickly(`${aliases(csr)}
      func.func @f(%s: !m, %a: !d, %b: !d) -> !d {
        %zero = arith.constant dense<0.0> : !d
        %p = linalg.matmul ins(%a, %b : !d, !d) outs(%zero : !d) -> !d
        %empty = tensor.empty() : !d
        %r = linalg.mul ins(%s, %p : !m, !d) outs(%empty : !d) -> !d
        return %r : !d
      }`);
    expect(rowsOf(f(sparse(b), dense(a), dense(b)))).toEqual(
      each((i, j) => b[i]![j]! * product[i]![j]!),
    );
  });
});

describe("a huge matrix", () => {
  const size = 2 ** 40;
  const huge = SparseTensor.fromEntries(
    [size, size],
    [
      [[5, size - 1], 2],
      [[size - 1, 7], 3],
    ],
  );

  test.each([dcsr, coo])("is multiplied by its transpose, by its entries alone: %s", (levels) => {
    const f = quickly(`${aliases(levels, `${size}x${size}xf64`)}
      func.func @f(%a: !m) -> !m {
        %empty = tensor.empty() : !m
        %t = linalg.transpose ins(%a : !m) outs(%empty : !m) permutation = [1, 0]
        %r = linalg.matmul ins(%a, %t : !m, !m) outs(%a : !m) -> !m
        return %r : !m
      }`);
    expect(f(huge).entries()).toEqual([
      [[5, 5], 4],
      [[5, size - 1], 2],
      [[size - 1, 7], 3],
      [[size - 1, size - 1], 9],
    ]);
  });

  test("is not filled in", () => {
    const f = quickly(`${aliases(dcsr, "?x?xf64")}
      func.func @f(%a: !m) -> !m {
        %r = math.exp %a : !m
        return %r : !m
      }`);
    expect(rowsOf(f(sparse([[0, 1]])))).toEqual([[1, expect.closeTo(Math.E)]]);
    expect(() => f(huge)).toThrow(ExecutionError);
    expect(() => f(huge)).toThrow(/test.mlir:3:14: .* over 268435456 places/);
  });
});

test("with `checked`, a COO tensor may be empty", () => {
  const type = matrix("?x?xf64", coo);
  const f = functionOf(
    `func.func @f(%a: ${type}) -> tensor<?x?xf64> {
      %r = sparse_tensor.convert %a : ${type} to tensor<?x?xf64>
      return %r : tensor<?x?xf64>
    }`,
    { checked: true, optimize: false },
  );
  expect(rowsOf(f(sparse([[0, 0]])))).toEqual([[0, 0]]);
});

test("with `checked`, operands of different sizes are an error", () => {
  const text = `${aliases(csr, "?x?xf64")}
    func.func @f(%a: !m, %b: !m) -> !m {
      %r = arith.addf %a, %b : !m
      return %r : !m
    }`;
  const f = functionOf(text, { checked: true, optimize: false });
  expect(() => f(sparse(a), sparse([[1]]))).toThrow("the sizes of the operands do not agree");
});
