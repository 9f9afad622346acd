import { ExecutionError } from "mlir-ts";
import { describe, expect, test } from "vitest";
import { count, floats, functionOf } from "../jit/support.js";

describe.each([false, true])("an impossible size is an error, with checked: %s", (checked) => {
  const impossible = [
    [-1, -1],
    [0, -1],
    [2 ** 31, 2 ** 31],
    [2 ** 32, 2 ** 32],
    [2 ** 52, 2 ** 12],
  ];

  test.each([
    ["tensor", "tensor.splat %x[%m, %n]"],
    ["tensor", "tensor.empty(%m, %n)"],
    ["memref", "memref.alloc(%m, %n)"],
  ])("%s from %s", async (kind, op) => {
    const type = `${kind}<?x?xf32>`;
    const f = functionOf(
      `func.func @f(%m: index, %n: index, %x: f32) -> ${type} { %r = ${op} : ${type} return %r : ${type} }`,
      { checked },
    );
    for (const sizes of impossible) expect(() => f(...sizes, 1)).toThrow(/out of memory/);
    await expect(f.async(-1, -1, 1)).rejects.toThrow(ExecutionError);
    expect(f(0, 2 ** 40, 1).shape).toEqual([0, 2 ** 40]);
  });

  test.each([
    ["memref.alloca(%n) : memref<?xvector<1024xf32>>", "memref<?xvector<1024xf32>>"],
    [
      "memref.realloc %old(%n) : memref<1xvector<1024xf32>> to memref<?xvector<1024xf32>>",
      "memref<?xvector<1024xf32>>",
    ],
    [
      "memref.alloc() : memref<4503599627370496xvector<1024xf32>>",
      "memref<4503599627370496xvector<1024xf32>>",
    ],
  ])("%s", (op, type) => {
    const f = functionOf(
      `func.func @f(%n: index, %i: index, %j: index) -> f32 {
        %old = memref.alloc() : memref<1xvector<1024xf32>>
        %m = ${op}
        %ones = arith.constant dense<1.0> : vector<1024xf32>
        memref.store %ones, %m[%i] : ${type}
        %v = memref.load %m[%j] : ${type}
        %x = vector.extract %v[0] : f32 from vector<1024xf32>
        return %x : f32
      }`,
      { checked, optimize: false },
    );
    expect(() => f(2 ** 52, 2 ** 30, 2 ** 30)).toThrow(/out of memory/);
  });
});

test("sizes are checked before a pipeline", () => {
  const f = functionOf(
    `func.func @f(%n: index) -> tensor<?x?xindex> {
      %r = tensor.splat %n[%n, %n] : tensor<?x?xindex>
      return %r : tensor<?x?xindex>
    }`,
    {
      checked: true,
      pipeline: "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops",
    },
  );
  expect(() => f(2 ** 32)).toThrow("test.mlir:2:12: out of memory, or a negative size");
  expect(f(1).data).toEqual(BigInt64Array.of(1n));
});

/** `op` ends with its result's type, unless that is given. */
function checked(parameters: string, op: string, result: string) {
  return functionOf(
    `func.func @f(${parameters}) -> ${result} {\n%r = ${op}\nreturn %r : ${result} }`,
    { checked: true },
  );
}

describe("masked accesses", () => {
  const parameters = "%a: memref<?x?xf32>, %i: index, %j: index, %x: f32";
  const matrix = { data: count(6), shape: [2, 3] };
  const mask = (...lanes: number[]) => Uint8Array.from(lanes);

  test.each([
    "vector.transfer_read %a[%i, %j], %x, %mask {in_bounds = [true]} : memref<?x?xf32>, vector<2xf32>",
    "vector.mask %mask { vector.transfer_read %a[%i, %j], %x {in_bounds = [true]} : memref<?x?xf32>, vector<2xf32> } : vector<2xi1> -> vector<2xf32>",
    "vector.expandload %a[%i, %j], %mask, %v : memref<?x?xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>",
    "vector.gather %a[%i, %j] [%at], %mask, %v : memref<?x?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>",
  ])("%s", (op) => {
    const f = checked(
      `${parameters}, %mask: vector<2xi1>, %v: vector<2xf32>, %at: vector<2xi32>`,
      op,
      "vector<2xf32>",
    );
    const read = (lanes: Uint8Array) =>
      f(matrix, 1, 2, 9, lanes, floats(9, 9), Int32Array.of(0, 1));
    expect(read(mask(1, 0))).toEqual(floats(5, 9));
    expect(() => read(mask(1, 1))).toThrow(/^test.mlir:2:\d+: out-of-bounds access/);
  });

  test("a transposed write, of which one dimension stops at the end", () => {
    const f = functionOf(
      `func.func @f(${parameters}, %mask: vector<2x4xi1>) {
        %v = vector.broadcast %x : f32 to vector<4x2xf32>
        vector.transfer_write %v, %a[%i, %j], %mask
          {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (j, i)>} : vector<4x2xf32>, memref<?x?xf32>
        return
      }`,
      { checked: true },
    );
    const target = { ...matrix, data: count(6) };
    f(target, 1, 1, 9, mask(1, 1, 1, 1, 0, 0, 0, 0));
    expect(target.data).toEqual(floats(0, 1, 2, 3, 9, 9));
    expect(() => f(target, 1, 1, 9, mask(0, 0, 0, 0, 1, 0, 0, 0))).toThrow("out-of-bounds access");
  });
});

test.each([
  ["memref.view %a[%i][%n] : memref<?xi8> to", "memref<?xi32>", [4, 1], [4, 2]],
  [
    "memref.subview %a[%i][%n][1] : memref<?xi8> to",
    "memref<?xi8, strided<[1], offset: ?>>",
    [4, 1],
    [4, -1],
  ],
  [
    "memref.expand_shape %a [[0, 1]] output_shape [%i, %n] : memref<?xi8> into",
    "memref<?x?xi8>",
    [4, 2],
    [4, 3],
  ],
])("a view must fit its source: %s", (op, type, good, bad) => {
  const f = checked("%a: memref<?xi8>, %i: index, %n: index", `${op} ${type}`, type);
  expect(f(new Int8Array(8), ...good).shape.at(-1)).toBe(good[1]);
  expect(() => f(new Int8Array(8), ...bad)).toThrow(/^test.mlir:2:6: /);
});

test("a subview is accepted when each of its elements is in the source", () => {
  const type = "memref<?xi8, strided<[?], offset: ?>>";
  const f = functionOf(
    `func.func @f(%a: memref<?xi8>, %offset: index, %size: index, %stride: index) -> index {
      %r = memref.subview %a[%offset][%size][%stride] : memref<?xi8> to ${type}
      %n = memref.extract_aligned_pointer_as_index %r : ${type} -> index
      return %n : index
    }`,
    { checked: true },
  );
  const values = [-2, -1, 0, 1, 2, 3, 4, 5];
  const views = values.flatMap((offset) =>
    [0, 1, 2, 3].flatMap((size) => values.map((stride) => [offset, size, stride] as const)),
  );
  for (const length of [0, 1, 4])
    for (const [offset, size, stride] of views) {
      const places = Array.from({ length: size }, (_, i) => offset + i * stride);
      const fits =
        size === 0
          ? offset >= 0 && offset < length + Math.max(stride, 1)
          : places.every((place) => place >= 0 && place < length);
      const call = expect(() => f(new Int8Array(length), offset, size, stride));
      if (fits) call.not.toThrow();
      else call.toThrow(/^test.mlir:2:12: .*out-of-bounds/);
    }
  // The last element's position wraps around to 0.
  expect(() => f(new Int8Array(4), 0, 2 ** 32 + 1, 2 ** 32)).toThrow("runs out-of-bounds");
});

test.each([false, true])("each subscript of a linalg op is in bounds, optimize: %s", (optimize) => {
  const subscripts: [string, (i: number, j: number) => number][] = [
    ["j mod 3", (_, j) => j % 3],
    ["(i + j) mod 3", (i, j) => (i + j) % 3],
    ["(2 * j) mod 4", (_, j) => (2 * j) % 4],
    ["i - j + 1", (i, j) => i - j + 1],
    ["j - (j floordiv 2) * 2", (_, j) => j % 2],
  ];
  for (const [text, at] of subscripts) {
    const f = functionOf(
      `func.func @f(%a: tensor<?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
        %r = linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (${text})>, affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]
        } ins(%a : tensor<?xf32>) outs(%out : tensor<?x?xf32>) {
        ^body(%x: f32, %old: f32):
          linalg.yield %x : f32
        } -> tensor<?x?xf32>
        return %r : tensor<?x?xf32>
      }`,
      { checked: true, optimize },
    );
    for (const length of [1, 2, 3, 4])
      for (const [rows, columns] of [
        [0, 4],
        [1, 4],
        [2, 2],
        [3, 2],
        [3, 3],
      ] as const) {
        const places = Array.from(count(rows * columns), (k) =>
          at(Math.floor(k / columns), k % columns),
        );
        const call = () => f(count(length), { shape: [rows, columns], data: count(places.length) });
        if (places.every((place) => place >= 0 && place < length))
          expect(call().data, text).toEqual(floats(...places));
        else expect(call, text).toThrow(ExecutionError);
      }
  }
});

test("each dimension that is expanded keeps its number of elements", () => {
  const f = checked(
    "%a: tensor<?x?xf32>, %i: index, %j: index, %k: index",
    "tensor.expand_shape %a [[0], [1, 2]] output_shape [%i, %j, %k] : tensor<?x?xf32> into tensor<?x?x?xf32>",
    "tensor<?x?x?xf32>",
  );
  const row = (length: number) => ({ shape: [1, length], data: count(length) });
  expect(f(row(4), 1, 2, 2).shape).toEqual([1, 2, 2]);
  expect(f(row(0), 1, 0, 7).shape).toEqual([1, 0, 7]);
  expect(() => f(row(4), 4, 1, 1)).toThrow("sizes that do not fit");
  expect(() => f(row(4), 1, -2, -2)).toThrow("sizes that do not fit");
  expect(() => f(row(0), 1, 2 ** 32, 2 ** 32)).toThrow("sizes that do not fit");
});

test("dimensions that are collapsed must be contiguous", () => {
  const [matrix, row] = ["memref<?x?xf32, strided<[?, ?]>>", "memref<?xf32, strided<[?]>>"];
  const f = functionOf(
    `func.func @f(%a: ${matrix}, %i: index) -> f32 {
      %flat = memref.collapse_shape %a [[0, 1]] : ${matrix} into ${row}
      %x = memref.load %flat[%i] : ${row}
      return %x : f32
    }`,
    { checked: true },
  );
  const view = (shape: number[], strides: number[]) => ({ data: count(12), shape, strides });
  expect(f(view([2, 2], [4, 2]), 3)).toBe(6);
  expect(f(view([1, 3], [7, 1]), 2)).toBe(2);
  for (const strides of [
    [3, 1],
    [1, 2],
  ])
    expect(() => f(view([2, 2], strides), 2)).toThrow(
      "test.mlir:2:15: dimensions that are not contiguous",
    );
});

test("a reshape must keep the number of elements", () => {
  const f = checked(
    "%a: tensor<?xf32>, %shape: tensor<2xi32>",
    "tensor.reshape %a(%shape) : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x?xf32>",
    "tensor<?x?xf32>",
  );
  expect(f(count(6), Int32Array.of(2, 3)).shape).toEqual([2, 3]);
  expect(() => f(count(6), Int32Array.of(3, 3))).toThrow("test.mlir:2:6: sizes that do not fit");
});

test.each([false, true])(
  "both edges of a branch pass tensors to one block, checked: %s",
  (checked) => {
    const f = functionOf(
      `func.func @f(%c: i1, %a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
      cf.cond_br %c, ^end(%a : tensor<2xf32>), ^end(%b : tensor<2xf32>)
    ^end(%t: tensor<2xf32>):
      %r = arith.addf %t, %t : tensor<2xf32>
      return %r : tensor<2xf32>
    }
    func.func @g(%c: i32, %a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
      cf.switch %c : i32, [default: ^end(%a : tensor<2xf32>), 1: ^end(%b : tensor<2xf32>)]
    ^end(%t: tensor<2xf32>):
      return %t : tensor<2xf32>
    }`,
      { checked },
    );
    expect([true, false].map((c) => f(c, floats(1, 2), floats(3, 4)).data)).toEqual([
      floats(2, 4),
      floats(6, 8),
    ]);
  },
);

test("checks suit a module that declares `puts` as C does", () => {
  const f = functionOf(
    `llvm.func @puts(!llvm.ptr) -> i32
    func.func @f(%a: i32, %b: i32, %text: !llvm.ptr, %prints: i1) -> i32 {
      scf.if %prints { llvm.call @puts(%text) : (!llvm.ptr) -> i32 }
      %r = arith.divsi %a, %b : i32
      return %r : i32
    }`,
    { checked: true },
  );
  expect(f(6, 2, "", false)).toBe(3);
  expect(() => f(6, 0, "", false)).toThrow("division by zero");
});

const callingLibrary = (
  size: string,
) => `func.func @f(%n: index, %size: ${size}, %prints: i1) -> memref<?xi8> {
    %block = call @malloc(%size) : (${size}) -> !llvm.ptr
    call @free(%block) : (!llvm.ptr) -> ()
    scf.if %prints {
      vector.print %n : index
      func.call @printNewline() : () -> ()
    }
    %buffer = memref.alloc(%n) : memref<?xi8>
    return %buffer : memref<?xi8>
  }
  func.func private @malloc(${size}) -> !llvm.ptr
  func.func private @free(!llvm.ptr)
  func.func private @printNewline()`;

test("a module may declare the functions that lowerings call, with their types", () => {
  expect(functionOf(callingLibrary("i64"), { checked: true })(3, 8, false).shape).toEqual([3]);
  expect(() => functionOf(callingLibrary("i32"))).toThrow(/must have the type .*i64.* @malloc/);
});
