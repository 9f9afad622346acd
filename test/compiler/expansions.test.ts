// Ops for which upstream's lowering gives a wrong number.
import { Context, DenseElementsAttribute, type FloatType, RankedTensorType } from "mlir-ts";
import { describe, expect, test } from "vitest";
import { count, floats, functionOf } from "../jit/support.js";

/** `@f`, whose body defines `%r`. */
const define = (parameters: string, body: string, result: string, options = {}) =>
  functionOf(`func.func @f(${parameters}) -> ${result} { ${body}\n return %r : ${result} }`, {
    optimize: false,
    ...options,
  });

describe("all 64 bits of an index count", () => {
  test.each([[[1, -1]], [[1, 2 ** 32 + 2]]])("in an scf.index_switch over %j", (labels) => {
    const give = (k: number) => `{ %c = arith.constant ${k} : i32\n scf.yield %c : i32 }`;
    const cases = labels.map((label, k) => `case ${label} ${give(k)}`).join(" ");
    const f = define(
      "%i: index",
      `%r = scf.index_switch %i -> i32 ${cases} default ${give(-1)}`,
      "i32",
    );
    for (const i of [0, 1, 2, -1, 2 ** 32 - 1, 2 ** 32 + 1, 2 ** 32 + 2, 1 - 2 ** 32])
      expect(f(i), String(i)).toBe(labels.indexOf(i));
  });

  test("in a vector.create_mask", () => {
    const f = define("%i: index", "%r = vector.create_mask %i : vector<3xi1>", "vector<3xi1>");
    const masks = [2, 2 ** 31, 2 ** 32 + 1, 2 - 2 ** 32].map((i) => f(i).join(""));
    expect(masks).toEqual(["110", "111", "111", "000"]);
  });
});

test.each([
  ["index_cast", -1],
  ["index_castui", 255],
])("arith.%s to a narrow integer and back cuts bits off", (cast, expected) => {
  const body = `%n = arith.${cast} %i : index to i8\n %r = arith.${cast} %n : i8 to index`;
  expect(define("%i: index, %t: tensor<1xf32>", body, "index")(511, floats(0))).toBe(expected);
});

test.each([
  ["", [0, 127, 100], 100],
  ["", [-128, 127, 127], -3],
  ["", [5, 5, 2], 0],
  ["", [5, -5, 2], 0],
  ["unsigned", [100, 255, 100], 100 - 56],
])("an scf.for %s over i8 from, to and by %j ends at its bound", (sign, bounds, total) => {
  const body = `%zero = arith.constant 0 : i32
    %r = scf.for ${sign} %i = %from to %to step %by iter_args(%sum = %zero) -> i32 : i8 {
      %wide = arith.extsi %i : i8 to i32
      %next = arith.addi %sum, %wide : i32
      scf.yield %next : i32
    }`;
  expect(define("%from: i8, %to: i8, %by: i8", body, "i32")(...bounds)).toBe(total);
});

test("math.fpowi takes a narrow exponent, and a vector of them", () => {
  const [bases, exponents] = ["vector<2xf32>", "vector<2xi32>"];
  const body = `%r = math.fpowi %x, %n : ${bases}, ${exponents}`;
  const powers = define(`%x: ${bases}, %n: ${exponents}`, body, bases);
  expect(powers(floats(2, 3), Int32Array.of(-2, 3))).toEqual(floats(0.25, 27));
  expect(define("%x: f32, %n: i8", "%r = math.fpowi %x, %n : f32, i8", "f32")(2, -2)).toBe(0.25);
});

test.each(["expm1", "tanh"])("complex.%s keeps its digits near zero", (name) => {
  const f = define("%z: complex<f64>", `%r = complex.${name} %z : complex<f64>`, "complex<f64>");
  expect(f({ re: 1e-20, im: 0 }).re).toBe(1e-20);
});

test.each([
  ["to_nearest_even", [1, 1, 1 + 2 ** -23, 0, Infinity]],
  ["to_nearest_away", [1, 1 + 2 ** -23, 1 + 2 ** -23, 0, Infinity]],
  ["toward_zero", [1, 1, 1, 0, 2 ** 128 - 2 ** 104]],
  ["upward", [1, 1 + 2 ** -23, 1 + 2 ** -23, 2 ** -149, Infinity]],
])("arith.truncf rounds %s", (mode, expected) => {
  const inputs = [1, 1 + 2 ** -24, 1 + 3 * 2 ** -25, 1e-300, 1e300];
  const truncate = (by: string) =>
    define("%x: f64", `%r = arith.truncf %x ${by} : f64 to f32`, "f32");
  const [f, mirrored] = [truncate(mode), truncate(mode.replace("upward", "downward"))];
  expect(inputs.map((x) => f(x))).toEqual(expected);
  expect(inputs.map((x) => -mirrored(-x))).toEqual(expected);
  expect(f(NaN)).toBeNaN();
});

test("so does one in a scheduled kernel", () => {
  const body = "%r = arith.truncf %x upward : tensor<64xf32> to tensor<64xbf16>";
  const f = define("%x: tensor<64xf32>", body, "tensor<64xbf16>", { optimize: true });
  expect(f(new Float32Array(64).fill(1 + 2 ** -20)).data).toEqual(new Uint16Array(64).fill(0x3f81));
});

describe.each(
  `f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ
  f8E8M0FNU`.split(/\s+/),
)("%s", (name) => {
  const type = new Context().type(name) as FloatType;
  const tensorOf = (length: number) => RankedTensorType.get([length], type);
  const patterns = Uint8Array.from(count(2 ** type.width));
  const values = DenseElementsAttribute.fromBytes(tensorOf(patterns.length), patterns).toArray();
  const map = (from: string, body: string) =>
    define(
      `%t: tensor<?x${from}>, %o: tensor<?xf64>`,
      `%r = linalg.map ins(%t : tensor<?x${from}>) outs(%o : tensor<?xf64>) (%x: ${from}, %_: f64) {
        ${body}
        %y = arith.extf %small : ${name} to f64
        linalg.yield %y : f64
      }`,
      "tensor<?xf64>",
    );

  test("is extended exactly", () => {
    const f = map(
      "i16",
      `%bits = arith.trunci %x : i16 to i${type.width}
      %small = arith.bitcast %bits : i${type.width} to ${name}`,
    );
    expect([...f(Int16Array.from(patterns), new Float64Array(values.length)).data]).toEqual(values);
  });

  test.skipIf(name === "f8E8M0FNU")("is rounded as a constant is", () => {
    const finite = (values as number[]).filter(Number.isFinite).toSorted((x, y) => x - y);
    const ties = finite.map((x, i) => (x + (finite[i + 1] ?? 2 * x - finite[i - 1]!)) / 2);
    const near = [...finite, ...ties].flatMap((x) => [x, x * (1 + 2 ** -40), x * (1 - 2 ** -40)]);
    const special = values.includes(NaN) ? [NaN] : [];
    const inputs = Float64Array.of(...near, 1e300, -1e300, -1e-300, ...special);
    const f = map("f64", `%small = arith.truncf %x : f64 to ${name}`);
    const expected = DenseElementsAttribute.get(tensorOf(inputs.length), [...inputs]).toArray();
    expect([...f(inputs, inputs).data]).toEqual(expected);
    const infinite = Float64Array.of(-Infinity);
    const beyond = [-Infinity, NaN, finite[0]].find((x) => values.includes(x!));
    expect(f(infinite, infinite).data[0]).toBe(beyond);
  });
});

test.each([
  ["maximumf", floats(-3, -2, 5), -2],
  ["minimumf", floats(Infinity, Infinity, 5), Infinity],
])("a masked reduction by %s ignores the other lanes", (kind, lanes, expected) => {
  const body = `%r = vector.mask %m { vector.reduction <${kind}>, %v : vector<3xf32> into f32 }
    : vector<3xi1> -> f32`;
  const f = define("%v: vector<3xf32>, %m: vector<3xi1>", body, "f32");
  expect(f(lanes, Uint8Array.of(1, 1, 0))).toBe(expected);
});

test("a masked load needs a last stride of 1", () => {
  const f = define(
    "%m: memref<2xf32, strided<[?]>>, %i: index, %mask: vector<2xi1>, %v: vector<2xf32>",
    `%r = vector.maskedload %m[%i], %mask, %v
      : memref<2xf32, strided<[?]>>, vector<2xi1>, vector<2xf32> into vector<2xf32>`,
    "vector<2xf32>",
  );
  const load = (stride: number) =>
    f({ data: count(4), shape: [2], strides: [stride] }, 0, Uint8Array.of(1, 1), floats(9, 9));
  expect(load(1)).toEqual(floats(0, 1));
  expect(() => load(2)).toThrow("a last stride other than 1 in 'vector.maskedload'");
});

test("a small vector.contract widens its elements", () => {
  const body = `%r = vector.contract {iterator_types = ["reduction"],
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]}
    %v, %v, %start : vector<2xi8>, vector<2xi8> into i32`;
  expect(define("%v: vector<2xi8>, %start: i32", body, "i32")(Int8Array.of(100, -100), 1)).toBe(
    20_001,
  );
});

test("memref.collapse_shape passes over the stride of a dynamic size that is 1", () => {
  const [from, to] = ["memref<?x?xf32, strided<[?, ?]>>", "memref<?xf32, strided<[?]>>"];
  const f = define(
    `%m: ${from}`,
    `%r = memref.collapse_shape %m [[0, 1]] : ${from} into ${to}`,
    to,
  );
  expect(f({ data: count(8), shape: [2, 1], strides: [4, 1] })).toMatchObject({
    shape: [2],
    strides: [4],
  });
  expect(f({ data: count(8), shape: [2, 2], strides: [4, 2] })).toMatchObject({
    shape: [4],
    strides: [2],
  });
});

test("ub.unreachable is an error under checked", () => {
  const f = functionOf("func.func @f() { ub.unreachable }", { checked: true });
  expect(f).toThrow("test.mlir:1:18: a path that must not be taken ends in 'ub.unreachable'");
});

test("an llvm.mlir.ifunc calls what its resolver gives", () => {
  const text = `llvm.mlir.ifunc external @chosen : !llvm.func<i32 (i32)>, !llvm.ptr @resolver
    llvm.func @abs(i32) -> i32
    llvm.func @resolver() -> !llvm.ptr {
      %p = llvm.mlir.addressof @abs : !llvm.ptr
      llvm.return %p : !llvm.ptr
    }
    llvm.func @f(%x: i32) -> i32 {
      %r = llvm.call @chosen(%x) : (i32) -> i32
      llvm.return %r : i32
    }`;
  expect(functionOf(text, { optimize: false })(-3)).toBe(3);
});

test.each([false, true])(
  "a tensor is made of constants that are no numbers, optimize: %s",
  (optimize) => {
    const ofVectors = define(
      "%i: index, %j: index",
      `%a = arith.constant dense<[1, 2]> : vector<2xi32>
    %b = arith.constant dense<[3, 4]> : vector<2xi32>
    %t = tensor.from_elements %a, %b, %b, %b, %a, %a : tensor<2x3xvector<2xi32>>
    %v = tensor.extract %t[%i, %j] : tensor<2x3xvector<2xi32>>
    %r = vector.extract %v[1] : i32 from vector<2xi32>`,
      "i32",
      { optimize },
    );
    const rows = [0, 1].map((i) => [0, 1, 2].map((j) => ofVectors(i, j)));
    expect(rows.flat()).toEqual([2, 4, 4, 4, 2, 2]);
    const withPoison = define(
      "",
      `%p = ub.poison : f32
    %c = arith.constant 7.0 : f32
    %r = tensor.from_elements %p, %c : tensor<2xf32>`,
      "tensor<2xf32>",
      { optimize },
    );
    expect(withPoison().data[1]).toBe(7);
  },
);
