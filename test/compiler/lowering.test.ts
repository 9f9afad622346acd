import { ExecutionError } from "mlir-ts";
import { describe, expect, test } from "vitest";
import { compileText, count, floats, functionOf } from "../jit/support.js";

/** `@f`, whose body defines `%r`. */
const returning = (parameters: string, result: string, body: string) =>
  functionOf(`func.func @f(${parameters}) -> ${result} { ${body}\n return %r : ${result} }`);

describe("dialects", () => {
  test("affine", () => {
    const f = functionOf(`func.func @f(%i: index, %n: index) -> (index, index, index) {
      %r:3 = affine.delinearize_index %i into (16, %n, 224) : index, index, index
      return %r#0, %r#1, %r#2 : index, index, index
    }`);
    expect(f(123456, 224)).toEqual([2, 103, 32]);
  });

  test("an affine loop that carries a new tensor each time", () => {
    const f = returning(
      "%x: tensor<?xf32>, %n: index",
      "tensor<?xf32>",
      `%r = affine.for %i = 0 to %n iter_args(%t = %x) -> tensor<?xf32> {
        %longer = tensor.concat dim(0) %t, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
        affine.yield %longer : tensor<?xf32>
      }`,
    );
    expect(f(count(2), 2).data).toEqual(floats(0, 1, 0, 1, 0, 1));
    expect(f(count(2), 0).data).toEqual(floats(0, 1));
  });

  test("a loop of branches that carries a tensor", () => {
    const f = functionOf(`!t = tensor<2xf32>
      func.func @f(%x: !t, %n: index) -> !t {
        %zero = index.constant 0
        %one = index.constant 1
        cf.br ^loop(%x, %n : !t, index)
      ^loop(%t: !t, %left: index):
        %twice = arith.addf %t, %t : !t
        %next = index.sub %left, %one
        %more = index.cmp sgt(%next, %zero)
        cf.cond_br %more, ^loop(%twice, %next : !t, index), ^done
      ^done:
        return %twice : !t
      }`);
    const x = floats(1, 2);
    expect([f(x, 3).data, x]).toEqual([floats(8, 16), floats(1, 2)]);
  });

  test("tosa", () => {
    const f = returning(
      "%a: tensor<2x2xf32>, %b: tensor<1x2xf32>",
      "tensor<2x1xf32>",
      `%sum = tosa.add %a, %b : (tensor<2x2xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
      %shape = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %same = tosa.reshape %sum, %shape : (tensor<2x2xf32>, !tosa.shape<2>) -> tensor<2x2xf32>
      %r = tosa.reduce_max %same {axis = 1 : i32} : (tensor<2x2xf32>) -> tensor<2x1xf32>`,
    );
    expect(f(count(4), floats(10, 0)).data).toEqual(floats(10, 12));
  });

  test("shape, beside a function library", () => {
    const f = functionOf(`shape.function_library @library {
        func @same(%x: !shape.value_shape) -> !shape.shape {
          %s = shape.shape_of %x : !shape.value_shape -> !shape.shape
          return %s : !shape.shape
        }
      } mapping { math.exp = @same }
      func.func @f(%a: tensor<?x?xf32>, %b: tensor<?xf32>) -> index {
        %s = shape.shape_of %a : tensor<?x?xf32> -> tensor<2xindex>
        %t = shape.shape_of %b : tensor<?xf32> -> tensor<1xindex>
        %w = shape.cstr_broadcastable %s, %t : tensor<2xindex>, tensor<1xindex>
        %r = shape.assuming %w -> index {
          %both = shape.broadcast %s, %t : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
          %n = shape.num_elements %both : tensor<2xindex> -> index
          shape.assuming_yield %n : index
        }
        return %r : index
      }`);
    expect(f({ data: count(3), shape: [3, 1] }, count(5))).toBe(15);
    expect(() => f({ data: count(6), shape: [3, 2] }, count(5))).toThrow(ExecutionError);
  });

  test("pad, pack and unpack", () => {
    const f = returning(
      "%x: tensor<3xf32>, %fill: f32",
      "tensor<6xf32>",
      `%padded = tensor.pad %x low[2] high[0] { ^bb0(%i: index): tensor.yield %fill : f32 } : tensor<3xf32> to tensor<5xf32>
      %tiles = tensor.empty() : tensor<3x2xf32>
      %packed = linalg.pack %padded padding_value(%fill : f32) inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<5xf32> -> tensor<3x2xf32>
      %flat = tensor.empty() : tensor<6xf32>
      %r = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %flat : tensor<3x2xf32> -> tensor<6xf32>`,
    );
    expect(f(count(3), 9).data).toEqual(floats(9, 9, 0, 1, 2, 9));
  });

  test("scf.forall on tensors", () => {
    const f = returning(
      "%x: tensor<3xf32>",
      "tensor<3xf32>",
      `%r = scf.forall (%i) in (3) shared_outs(%out = %x) -> tensor<3xf32> {
        %mirrored = affine.apply affine_map<(i) -> (2 - i)>(%i)
        %slice = tensor.extract_slice %x[%mirrored] [1] [1] : tensor<3xf32> to tensor<1xf32>
        scf.forall.in_parallel { tensor.parallel_insert_slice %slice into %out[%i] [1] [1] : tensor<1xf32> into tensor<3xf32> }
      }`,
    );
    expect(f(count(3)).data).toEqual(floats(2, 1, 0));
  });

  test("vector scans and reductions of several dimensions", () => {
    const f = returning(
      "%x: vector<2x3xf32>, %zeros: vector<2xf32>",
      "vector<2xf32>",
      `%scan:2 = vector.scan <add>, %x, %zeros {inclusive = true, reduction_dim = 1} : vector<2x3xf32>, vector<2xf32>
      %r = vector.multi_reduction <add>, %scan#0, %zeros [1] : vector<2x3xf32> to vector<2xf32>`,
    );
    expect(f(count(6), floats(0, 0))).toEqual(floats(4, 22));
  });

  test.each(["expm1", "log1p", "tanh", "cbrt", "asinh", "atan", "sinh"] as const)(
    "math.%s keeps its digits",
    (name) => {
      const f = returning("%x: f64", "f64", `%r = math.${name} %x : f64`);
      for (const x of [1e-300, 1e-10, -0.5, 0.9, 30])
        expect(f(x) / Math[name](x)).toBeCloseTo(1, 14);
    },
  );

  test("one dimension split into several dynamic ones", () => {
    const f = returning(
      "%x: tensor<?x2xf32>, %a: index, %b: index",
      "tensor<?x2x?x2xf32>",
      `%split = tensor.expand_shape %x [[0, 1, 2], [3]] output_shape [%a, 2, %b, 2] : tensor<?x2xf32> into tensor<?x2x?x2xf32>
      %r = arith.addf %split, %split : tensor<?x2x?x2xf32>`,
    );
    expect(f(count(24), 2, 3)).toEqual({ data: count(24).map((x) => 2 * x), shape: [2, 2, 3, 2] });
  });

  test("gather and scatter", () => {
    const matrix = { data: count(6), shape: [2, 3] };
    const columns = returning(
      "%x: tensor<?x?xf32>, %at: tensor<?x1xi32>",
      "tensor<?x?xf32>",
      "%r = tensor.gather %x[%at] gather_dims([1]) : (tensor<?x?xf32>, tensor<?x1xi32>) -> tensor<?x?xf32>",
    );
    expect(columns(matrix, new Int32Array([2, 0]))).toEqual({
      data: floats(2, 5, 0, 3),
      shape: [2, 2],
    });
    const put = returning(
      "%v: tensor<2x1x1xf32>, %x: tensor<2x3xf32>, %at: tensor<2x2xindex>",
      "tensor<2x3xf32>",
      `%r = tensor.scatter %v into %x[%at] scatter_dims([0, 1]) unique
        : (tensor<2x1x1xf32>, tensor<2x3xf32>, tensor<2x2xindex>) -> tensor<2x3xf32>`,
    );
    expect(put(floats(8, 9), matrix, new BigInt64Array([1n, 2n, 0n, 1n])).data).toEqual(
      floats(0, 9, 2, 3, 4, 8),
    );
  });

  test("vectors of several dimensions, in memory and at dynamic positions", () => {
    const f = functionOf(`!v = vector<2x2x2xf32>
      func.func @f(%m: memref<2x2x3xf32>, %i: index, %j: index) {
        %zero = arith.constant 0 : index
        %v = vector.load %m[%zero, %zero, %zero] : memref<2x2x3xf32>, !v
        %row = vector.extract %v[1, %j] : vector<2xf32> from !v
        %x = vector.extract %v[%i, %i, %j] : f32 from !v
        %w = vector.insert %row, %v[%i, 0] : vector<2xf32> into !v
        %r = vector.insert %x, %w[%j, %j, %j] : f32 into !v
        %all = vector.constant_mask [2, 2, 2] : vector<2x2x2xi1>
        vector.mask %all { vector.transfer_write %v, %m[%zero, %zero, %zero] : !v, memref<2x2x3xf32> } : vector<2x2x2xi1>
        vector.store %r, %m[%zero, %zero, %zero] : memref<2x2x3xf32>, !v
        return
      }`);
    const data = count(12);
    f(data, 0, 1);
    expect(data).toEqual(floats(9, 10, 2, 3, 4, 5, 6, 7, 8, 9, 1, 11));
  });

  test("integer powers", () => {
    expect(returning("%a: i32, %b: i32", "i32", "%r = math.ipowi %a, %b : i32")(3, 4)).toBe(81);
    expect(returning("%a: f32, %b: i64", "f32", "%r = math.fpowi %a, %b : f32, i64")(2, -2)).toBe(
      0.25,
    );
  });
});

describe.each([true, false])("softmax, with optimize %s", (optimize) => {
  test.each([
    [0, [0.25, 0.5, 0.75, 0.5]],
    [1, [0.5, 0.5, 0.75, 0.25]],
  ])("along dimension %i", (dimension, expected) => {
    const f = functionOf(
      `!t = tensor<?x?xf64>
      func.func @f(%x: !t) -> !t {
        %y = linalg.softmax dimension(${dimension}) ins(%x : !t) outs(%x : !t) -> !t
        return %y : !t
      }`,
      { optimize },
    );
    for (const shift of [0, 1000, -1000]) {
      const { data } = f({
        data: new Float64Array([0, 0, Math.log(3), 0]).map((x) => x + shift),
        shape: [2, 2],
      });
      expect([...data]).toEqual(expected.map((x) => expect.closeTo(x, 10)));
    }
  });
});

test("a function that returns a view of its argument is not made to copy", () => {
  const data = count(2);
  functionOf(`func.func private @same(%m: memref<2xf32>) -> memref<2xf32> { return %m : memref<2xf32> }
    func.func @f(%m: memref<2xf32>, %x: f32) {
      %scratch = memref.alloc() : memref<2xf32>
      linalg.fill ins(%x : f32) outs(%scratch : memref<2xf32>)
      %view = call @same(%m) : (memref<2xf32>) -> memref<2xf32>
      memref.copy %scratch, %view : memref<2xf32> to memref<2xf32>
      return
    }`)(data, 5);
  expect(data).toEqual(floats(5, 5));
});

test("a buffer that is kept in a global lasts until a later call", () => {
  using program = compileText(`memref.global "private" @kept : memref<memref<?xf32>>
    func.func @keep(%x: memref<?xf32>, %n: index) {
      %copy = memref.alloc(%n) : memref<?xf32>
      memref.copy %x, %copy : memref<?xf32> to memref<?xf32>
      %place = memref.get_global @kept : memref<memref<?xf32>>
      memref.store %copy, %place[] : memref<memref<?xf32>>
      return
    }
    func.func @recall() -> memref<?xf32> {
      %place = memref.get_global @kept : memref<memref<?xf32>>
      %copy = memref.load %place[] : memref<memref<?xf32>>
      return %copy : memref<?xf32>
    }`);
  program.function("keep")(count(8), 8);
  for (let i = 0; i < 3; i++)
    expect(program.function("recall")()).toEqual({ data: count(8), shape: [8] });
});

test("a long loop over vector transfers does not fill the stack", () => {
  const f = functionOf(
    `func.func @f(%m: memref<?x?xf32>, %n: index, %x: f32) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %step = vector.broadcast %x : f32 to vector<2x16xf32>
      scf.for %i = %zero to %n step %one {
        %v = vector.transfer_read %m[%zero, %zero], %x : memref<?x?xf32>, vector<2x16xf32>
        %w = arith.addf %v, %step : vector<2x16xf32>
        vector.transfer_write %w, %m[%zero, %zero] : vector<2x16xf32>, memref<?x?xf32>
      }
      return
    }`,
    { optimize: false },
  );
  const data = floats(0, 1);
  f({ data, shape: [1, 2] }, 200_000, 1);
  expect(data).toEqual(floats(200_000, 200_001));
});

test("an op that cannot be lowered is named, with its location", () => {
  const text = `func.func @f() -> index {
    %id = gpu.thread_id x
    return %id : index
  }`;
  expect(() => compileText(text)).toThrow(ExecutionError);
  expect(() => compileText(text)).toThrow("test.mlir:2:11: error: 'gpu.thread_id' was not lowered");
});

test.each([
  ["module { func.func @f() { return } } module {}", "a nested module"],
  ["func.func private @g() func.call @g() : () -> ()", "outside any function"],
])("what is in no function of the module is refused (%#)", (text, message) => {
  expect(() => compileText(text)).toThrow(message);
});

test("a function that upstream cannot free the buffers of still runs", () => {
  const f = returning(
    "%x: f32, %n: index",
    "f32",
    `%m = memref.alloc(%n) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
    llvm.fence seq_cst
    %zero = arith.constant 0 : index
    %r = memref.load %m[%zero] : memref<?xf32>`,
  );
  expect(f(3, 2)).toBe(3);
});

test("a position that is dynamic in two outer dimensions of a vector", () => {
  const f = returning(
    "%v: vector<2x2x2xf32>, %i: index, %j: index",
    "vector<8xf32>",
    `%x = vector.extract %v[1, %i, %j] : f32 from vector<2x2x2xf32>
    %w = vector.insert %x, %v[%j, %i, 0] : f32 into vector<2x2x2xf32>
    %r = vector.shape_cast %w : vector<2x2x2xf32> to vector<8xf32>`,
  );
  expect(f(count(8), 1, 0)).toEqual(floats(0, 1, 6, 3, 4, 5, 6, 7));
  expect(f(count(8), 0, 1)).toEqual(floats(0, 1, 2, 3, 5, 5, 6, 7));
});

test("checks leave the message of the program's own assertion alone", () => {
  const f = functionOf(`func.func @f(%holds: i1) { cf.assert %holds, "mine"\n return }`, {
    checked: true,
  });
  expect(() => f(false)).toThrow(new ExecutionError("mine"));
});

test.each(['"amdgcn-amd-amdhsa"', "1"])(
  "a module's triple of %s gives way to the machine's",
  (triple) => {
    const f = functionOf(`module attributes {llvm.target_triple = ${triple}} {
    func.func @f(%x: i32) -> i32 { return %x : i32 } }`);
    expect(f(3)).toBe(3);
  },
);
