// Compiled kernels against plain JavaScript, over shapes, strides and element types.
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileText } from "./support.js";

const elements = [
  ["i8", Int8Array],
  ["ui8", Uint8Array],
  ["i16", Int16Array],
  ["i32", Int32Array],
  ["ui32", Uint32Array],
  ["i64", BigInt64Array],
  ["f32", Float32Array],
  ["f64", Float64Array],
] as const;

function indicesOf(shape: number[]): number[][] {
  return shape.reduce<number[][]>(
    (all, size) => all.flatMap((index) => Array.from({ length: size }, (_, i) => [...index, i])),
    [[]],
  );
}

/** A view in which no two elements coincide: dimensions in any order, with gaps, some of them reversed. */
function layouts(shape: number[]) {
  const dimensions = shape.map((_, d) => d);
  const steps = fc.array(fc.constantFrom(1, 1, 2, -1, -3), {
    minLength: shape.length,
    maxLength: shape.length,
  });
  return fc
    .tuple(fc.shuffledSubarray(dimensions, { minLength: shape.length }), steps, fc.nat(3))
    .map(([order, step, gap]) => {
      const strides = shape.map(() => 0);
      let [length, offset] = [1, gap];
      for (const d of order) {
        strides[d] = length * step[d]!;
        length *= Math.abs(step[d]!) * Math.max(shape[d]!, 1);
        if (step[d]! < 0) offset -= strides[d] * Math.max(shape[d]! - 1, 0);
      }
      return { shape, strides, offset, length: length + gap };
    });
}

const place = ({ strides, offset }: { strides: number[]; offset: number }, index: number[]) =>
  index.reduce((sum, i, d) => sum + i * strides[d]!, offset);

test.each(
  elements.flatMap(([element, array], i) =>
    [i % 4, (i + 2) % 4].map((rank) => ({ element, array, rank })),
  ),
)("adding arrays of $element, of rank $rank", ({ element, array, rank }) => {
  const sizes = "?x".repeat(rank);
  const memref = `memref<${sizes}${element}, strided<[${Array(rank).fill("?").join(", ")}], offset: ?>>`;
  const tensor = `tensor<${sizes}${element}>`;
  const signless = element.replace("u", "");
  const loops = Array.from({ length: rank }, (_, d) => `d${d}`).join(", ");
  const add = (type: string) => `linalg.generic {
        indexing_maps = [#same, #same, #same], iterator_types = [${Array(rank).fill('"parallel"').join(", ")}]
      } ins(%a, %b : ${type}, ${type}) outs(%c : ${type}) {
      ^bb0(%x: ${element}, %y: ${element}, %old: ${element}):
        %left = builtin.unrealized_conversion_cast %x : ${element} to ${signless}
        %right = builtin.unrealized_conversion_cast %y : ${element} to ${signless}
        %sum = arith.add${signless[0]} %left, %right : ${signless}
        %z = builtin.unrealized_conversion_cast %sum : ${signless} to ${element}
        linalg.yield %z : ${element}
      }`;
  using program = compileText(`#same = affine_map<(${loops}) -> (${loops})>
      func.func @memrefs(%a: ${memref}, %b: ${memref}, %c: ${memref}) { ${add(memref)} return }
      func.func @tensors(%a: ${tensor}, %b: ${tensor}, %c: ${tensor}) -> ${tensor} {
        %r = ${add(tensor)} -> ${tensor}
        return %r : ${tensor}
      }`);
  const make = (values: any[]) =>
    new array(values.map((x) => (array === BigInt64Array ? BigInt(x) : x)) as never) as any;
  const triples = fc
    .array(fc.nat(5), { minLength: rank, maxLength: rank })
    .chain((shape) => fc.tuple(layouts(shape), layouts(shape), layouts(shape)));

  fc.assert(
    fc.property(triples, fc.nat(1000), (views, start) => {
      const [a, b, c] = views.map((view, k) => ({
        ...view,
        data: make(Array.from({ length: view.length }, (_, i) => ((start + i) * (37 + k)) % 251)),
      })) as [any, any, any];
      const indices = indicesOf(a.shape);
      const sums = make(indices.map((index) => a.data[place(a, index)] + b.data[place(b, index)]));
      const expected = c.data.slice();
      expect(program.function("tensors")(a, b, c)).toEqual({ data: sums, shape: a.shape });
      expect(c.data).toEqual(expected);
      indices.forEach((index, i) => (expected[place(c, index)] = sums[i]));
      program.function("memrefs")(a, b, c);
      expect(c.data).toEqual(expected);
    }),
    { seed: 6, numRuns: 40 },
  );
});

test("a strided memref that comes back denotes the same elements", () => {
  const type = "memref<?x?xf32, strided<[?, ?], offset: ?>>";
  using program = compileText(`func.func @f(%m: ${type}) -> ${type} { return %m : ${type} }`);
  fc.assert(
    fc.property(fc.tuple(fc.nat(4), fc.nat(4)).chain(layouts), (view) => {
      const data = Float32Array.from({ length: view.length }, (_, i) => i);
      const result: any = program.function("f")({ ...view, data });
      const full = { strides: [view.shape[1]!, 1], offset: 0, ...result };
      const indices = indicesOf(view.shape);
      expect(indices.map((index) => full.data[place(full, index)])).toEqual(
        indices.map((index) => place(view, index)),
      );
    }),
    { seed: 6, numRuns: 200 },
  );
});
