import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  arrayClasses,
  denseLayout,
  type ElementType,
  type Generic,
  smallTargets,
  anyMemref,
  bothWays,
  checkGeneric,
  expectClose,
  expectSameEffect,
  fraction,
  genericSource,
  layout,
  optimized,
  schedulesOf,
  size,
} from "./support.js";

const few = fc.integer({ min: 0, max: 3 });
const long = fc.oneof(size, fc.constantFrom(127, 128, 129, 255, 256, 257));

function reduce(subscripts: string, combiner: string, type: ElementType): Generic {
  const body = `%r = arith.${combiner} %x0, %x1 : ${type}\nlinalg.yield %r : ${type}`;
  return { subscripts, types: [type], body };
}

const multiplyAdd = `%p = arith.mulf %x0, %x1 : f32
  %s = arith.addf %p, %x2 : f32
  linalg.yield %s : f32`;

describe("an elementwise op equals its plain loops, bit for bit", () => {
  test.each(Object.entries(smallTargets))("with %s vectors", (_, target) => {
    checkGeneric(
      { subscripts: "ij,ij,ij->ij", types: ["f32"], body: multiplyAdd },
      { target, valueAt: fraction },
    );
  });

  test.each(["f64", "i8"] as const)("that transposes %s", (type) => {
    const body = `linalg.yield %x0 : ${type}`;
    checkGeneric({ subscripts: "ij->ji", types: [type], body }, { sizes: { i: long } });
  });

  test("whose operands run in different directions", () => {
    checkGeneric({ subscripts: "ij,ji,ji->ij", types: ["f32"], body: multiplyAdd });
  });

  test("with broadcasts", () => {
    const generic: Generic = { subscripts: "bij,j,i->bij", types: ["f32"], body: multiplyAdd };
    checkGeneric(generic, { valueAt: fraction, sizes: { b: few } });
  });

  const counters: Generic = {
    subscripts: "ij->ij,ij",
    types: ["i8", "f64", "i32"],
    body: `%i = linalg.index 0 : index
      %j = linalg.index 1 : index
      %c = arith.constant 1000 : index
      %row = arith.muli %i, %c : index
      %at = arith.addi %row, %j : index
      %n = arith.index_cast %at : index to i32
      %below = arith.cmpi ult, %i, %j : index
      %wide = arith.sitofp %x0 : i8 to f64
      %picked = arith.select %below, %wide, %x1 : f64
      linalg.yield %picked, %n : f64, i32`,
  };

  test("with counters, mixed types and two outputs", () => checkGeneric(counters));

  test("or nearly, where a long body takes two vectors at a time", () => {
    const body = "%r = math.exp %x0 : f32\nlinalg.yield %r : f32";
    const kernels = bothWays(genericSource({ subscripts: "ij->ij", types: ["f32"], body }));
    const property = fc.property(few, size, layout, (rows, columns, input) => {
      const layouts = [{ ...input, overlap: undefined }, denseLayout];
      const args = layouts.map((layout) => ({
        type: "f32" as const,
        shape: [rows, columns],
        layout,
      }));
      expectSameEffect(kernels, args, { valueAt: fraction, tolerance: 1e-6 });
    });
    fc.assert(property, { seed: 7 });
  });

  test("on three threads", () => {
    const sizes = { i: fc.constantFrom(2, 3), j: fc.constantFrom(100_003) };
    checkGeneric(counters, { threads: 3, sizes, runs: 8 });
  });

  test("with shifted and reversed subscripts", () => {
    const type = anyMemref(2, "f32");
    const kernels = bothWays(`func.func @f(%in: ${type}, %out: ${type}) {
      linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (4 - i, j + 2)>, affine_map<(i, j) -> (2, j + 1)>, affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]
      } ins(%in, %in : ${type}, ${type}) outs(%out : ${type}) {
      ^bb0(%x: f32, %y: f32, %z: f32):
        %d = arith.subf %x, %y : f32
        linalg.yield %d : f32
      }
      return
    }`);
    const property = fc.property(size, layout, layout, (n, input, output) =>
      expectSameEffect(kernels, [
        { type: "f32", shape: [5, n + 2], layout: input },
        { type: "f32", shape: [5, n], layout: output },
      ]),
    );
    fc.assert(property, { seed: 7 });
  });
});

describe("a reduction equals its plain loops", () => {
  test.each(["ij->", "ij->i", "ij->j", "ibj->b"])("as the sum %s", (subscripts) => {
    checkGeneric(reduce(subscripts, "addf", "f32"), { sizes: { j: long, b: few } });
  });

  test("on either side of the length at which a row is read in four places", () => {
    const sizes = {
      i: fc.constantFrom(1, 2, 5),
      j: fc.constantFrom(16_383, 16_384, 16_385, 16_411, 20_011),
    };
    checkGeneric(reduce("ij->i", "addf", "f32"), {
      target: smallTargets["128-bit"],
      sizes,
      runs: 30,
    });
  });

  test.each(["ij->i", "ij->j", "bij->bj"])("with a counter, as %s", (subscripts) => {
    const body = `%i = linalg.index ${subscripts.indexOf("i")} : index
      %weight = arith.index_cast %i : index to i32
      %term = arith.muli %x0, %weight : i32
      %total = arith.addi %x1, %term : i32
      linalg.yield %total : i32`;
    checkGeneric({ subscripts, types: ["i32"], body }, { sizes: { b: few } });
  });

  test.each(["ij->i,i", "ij->j,j"])("with two outputs, as %s", (subscripts) => {
    const body = `%sum = arith.addf %x1, %x0 : f32
      %most = arith.maximumf %x2, %x0 : f32
      linalg.yield %sum, %most : f32, f32`;
    checkGeneric({ subscripts, types: ["f32"], body });
  });

  test.each(["ij->j", "ij->i"])("whose order matters, as %s", (subscripts) => {
    checkGeneric(reduce(subscripts, "subf", "f32"), { valueAt: fraction });
  });

  test("of rows and of columns at once", () => {
    const body = `%row = arith.addi %x1, %x0 : i32
      %column = arith.subi %x0, %x2 : i32
      linalg.yield %row, %column : i32, i32`;
    checkGeneric({ subscripts: "ij->i,j", types: ["i32"], body });
  });

  test("that searches for a row's maximum", () => {
    const body = `%j = linalg.index 1 : index
      %place = arith.index_cast %j : index to i32
      %most = arith.maximumf %x0, %x1 : f32
      %isNew = arith.cmpf ogt, %x0, %x1 : f32
      %where = arith.select %isNew, %place, %x2 : i32
      linalg.yield %most, %where : f32, i32`;
    const generic: Generic = { subscripts: "ij->i,i", types: ["f32", "f32", "i32"], body };
    const valueAt = (index: number) => (index % 997 === 0 ? NaN : Math.round(50 * fraction(index)));
    // With vectors of 128 bits, a lane for each row is estimated to be faster.
    const target = smallTargets["512-bit"];
    expect(schedulesOf(genericSource(generic), { target })).toEqual(["search"]);
    checkGeneric(generic, { sizes: { i: few, j: long }, valueAt, target });
  });

  test("into a dimension that is kept", () => {
    const source = genericSource(reduce("ij->ij", "addf", "f32")).replace(
      "-> (i,j)>]",
      "-> (i, 0)>]",
    );
    const kernels = bothWays(source);
    const property = fc.property(size, size, layout, layout, (m, n, input, output) =>
      expectSameEffect(kernels, [
        { type: "f32", shape: [m, n], layout: input },
        { type: "f32", shape: [m, 1], layout: output },
      ]),
    );
    fc.assert(property, { seed: 7 });
  });

  test("as a matrix times a vector", () => {
    checkGeneric(
      { subscripts: "ij,j->i", types: ["f32"], body: multiplyAdd },
      { target: smallTargets["256-bit"] },
    );
  });

  test.each([
    [
      "f64",
      ["addf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf"],
      [[-2, -0.5], [2, 0.5], [-0], [NaN], [1, NaN]],
    ],
    [
      "i8",
      ["addi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"],
      [[-128], [127], [-1], [0], [3, -5]],
    ],
  ] as const)("with each combiner of %s", (type, combiners, patterns) => {
    const steps = combiners.map((name, i) => `%r${i} = arith.${name} %x${i + 1}, %x0 : ${type}`);
    const results = `${combiners.map((_, i) => `%r${i}`).join()} : ${combiners.map(() => type).join()}`;
    const subscripts = `j->${combiners.map(() => "").join()}`;
    const kernels = bothWays(
      genericSource({
        subscripts,
        types: [type],
        body: `${steps.join("\n")}\nlinalg.yield ${results}`,
      }),
    );
    for (const values of patterns) {
      for (const length of [8, 37, 300]) {
        const args = [[length], ...combiners.map(() => [])].map((shape) => ({
          type,
          shape,
          layout: denseLayout,
        }));
        expectSameEffect(kernels, args, { valueAt: (index) => values[index % values.length]! });
      }
    }
  });

  test("bit for bit down columns, on two threads", () => {
    const sizes = { i: fc.constantFrom(3, 67), j: fc.constantFrom(1023, 2049, 4099) };
    checkGeneric(reduce("ij->j", "addf", "f32"), {
      threads: 2,
      valueAt: fraction,
      sizes,
      runs: 15,
    });
  });

  test("and gives the same bits on any number of threads", () => {
    const source = genericSource(reduce("ij->i", "addf", "f32"));
    const args = [[301, 1001], [301]].map((shape) => ({
      type: "f32" as const,
      shape,
      layout: denseLayout,
    }));
    expectSameEffect([optimized(source, { threads: 4 }), optimized(source)], args, {
      valueAt: fraction,
    });
  });

  test("in order with strictFloats", () => {
    const data = Float32Array.from({ length: 1000 }, (_, index) => fraction(index));
    const total = new Float32Array(1);
    optimized(genericSource(reduce("j->", "addf", "f32")), { strictFloats: true })(data, {
      data: total,
      shape: [],
    });
    expectClose(total, [data.reduce((sum, value) => Math.fround(sum + value), 0)]);
  });
});

test.each([
  ["a combiner that is not associative", reduce("j->", "subf", "f32")],
  [
    "a running total that is also stored",
    {
      subscripts: "j->,j",
      types: ["i32"],
      body: "%r = arith.addi %x0, %x1 : i32\nlinalg.yield %r, %r : i32, i32",
    },
  ],
  [
    "a term that depends on the running total",
    {
      subscripts: "j->",
      types: ["i32"],
      body: "%p = arith.muli %x0, %x1 : i32\n%r = arith.addi %p, %x1 : i32\nlinalg.yield %r : i32",
    },
  ],
  [
    "a body with an effect",
    { subscripts: "j->j", types: ["i32"], body: "vector.print %x0 : i32\nlinalg.yield %x0 : i32" },
  ],
] satisfies [string, Generic][])("the plain loops stay for %s", (_, generic) => {
  expect(schedulesOf(genericSource(generic))).toEqual([expect.stringMatching(/step|no schedule/)]);
});

test.each([
  ["i32", "i8"],
  ["i64", "i32"],
] as const)("narrowing %s to %s writes nothing past a last lone element", (wide, narrow) => {
  const memref = `memref<33x${narrow}>`;
  const narrowing = optimized(`func.func @f(%in: memref<33x${wide}>, %out: ${memref}) {
    linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%in : memref<33x${wide}>) outs(%out : ${memref}) {
    ^bb0(%value: ${wide}, %old: ${narrow}):
      %narrow = arith.trunci %value : ${wide} to ${narrow}
      linalg.yield %narrow : ${narrow}
    }
    return
  }`);
  const memory = new arrayClasses[narrow](40).fill(-1);
  const input = wide === "i64" ? new BigInt64Array(33).fill(5n) : new Int32Array(33).fill(5);
  narrowing(input, memory.subarray(0, 33));
  expectClose(
    memory,
    memory.map((_, index) => (index < 33 ? 5 : -1)),
  );
});
