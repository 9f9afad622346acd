import fc from "fast-check";
import {
  Context,
  DenseArrayAttribute,
  DenseElementsAttribute,
  DenseResourceElementsAttribute,
  DenseStringElementsAttribute,
  type ElementValue,
  FloatAttribute,
  LimitError,
  MlirError,
  Module,
  SparseElementsAttribute,
} from "mlir-ts";
import { describe, expect, test } from "vitest";
import {
  floatBitsOf,
  floatTypes,
  integersOf,
  integerTypes,
  quoted,
  seeded,
} from "../../support/builtins.js";

const context = new Context({ allowUnregisteredDialects: true });
const type = (text: string) => context.type(text);
const dense = (text: string) => context.attribute(text) as DenseElementsAttribute;

interface Element {
  readonly value: ElementValue;
  readonly text: string;
}

/** An element type's text, and its elements. A float is one that a number holds exactly. */
const scalars = fc.oneof(
  integerTypes(context).map(({ made, text: name }) => ({
    name,
    width: made.width,
    elements: integersOf(made).map((integer): Element => {
      const text = made.width === 1 ? `${integer !== 0n}` : `${integer}`;
      return { value: name === "i1" ? integer !== 0n : integer, text };
    }),
  })),
  floatTypes(context).map(({ made, text: name }) => ({
    name,
    width: made.width,
    elements: floatBitsOf(made).map((bits): Element => {
      const rounded = FloatAttribute.get(made, FloatAttribute.fromBits(made, bits).value);
      return { value: rounded.value, text: `0x${rounded.bits.toString(16)}` };
    }),
  })),
);

// MLIR prints complex<i1> wrongly, so that one has a test of its own.
const complexes = scalars
  .filter(({ width }) => width > 1)
  .map(({ name, elements }) => ({
    name: `complex<${name}>`,
    elements: fc.tuple(elements, elements).map(([real, imaginary]) => ({
      value: [real.value, imaginary.value] as ElementValue,
      text: `(${real.text}, ${imaginary.text})`,
    })),
  }));

function asNumberIfSafe(value: ElementValue): ElementValue {
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function listsOf(kinds: fc.Arbitrary<{ name: string; elements: fc.Arbitrary<Element> }>) {
  return kinds.chain(({ name, elements }) =>
    fc.array(elements, { minLength: 1, maxLength: 20, size: "max" }).map((list) => ({
      name,
      values: list.map(({ value }) => value),
      texts: list.map(({ text }) => text),
    })),
  );
}

describe("dense elements", () => {
  test("of any type are those that MLIR parses and prints, and read back", () => {
    fc.assert(
      fc.property(listsOf(fc.oneof(scalars, complexes)), ({ name, values, texts }) => {
        const tensor = type(`tensor<${values.length}x${name}>`);
        const made = DenseElementsAttribute.get(tensor, values);
        expect(dense(`dense<[${texts.join(", ")}]> : ${tensor.toString()}`)).toBe(made);
        expect(dense(made.toString())).toBe(made);
        expect(made.toArray()).toEqual(values);
        expect(DenseElementsAttribute.fromBytes(tensor, made.bytes)).toBe(made);
        expect(DenseElementsAttribute.get(tensor, values.map(asNumberIfSafe))).toBe(made);

        const splat = DenseElementsAttribute.splat(tensor, values[0]!);
        expect(dense(`dense<${texts[0]}> : ${tensor.toString()}`)).toBe(splat);
        expect(splat.splatValue).toEqual(values[0]);
        expect(splat.toArray()).toEqual(values.map(() => values[0]));
        expect(DenseElementsAttribute.get(tensor, splat.toArray())).toBe(splat);
      }),
      { ...seeded, numRuns: 600 },
    );
  });

  test.each([
    ["[true, false]", "i1", Uint8Array.of(1, 0)],
    ["true", "i1", Uint8Array.of(1, 1)],
    ["[-4, 3]", "i3", Int8Array.of(-4, 3)],
    ["[200, 1]", "ui8", Uint8Array.of(200, 1)],
    ["[-1, 1]", "i24", Int32Array.of(-1, 1)],
    ["-7", "i32", Int32Array.of(-7, -7)],
    ["[1, 2]", "ui40", BigUint64Array.of(1n, 2n)],
    ["[-1, 2]", "index", BigInt64Array.of(-1n, 2n)],
    ["[1.0, -2.0]", "f16", Uint16Array.of(0x3c00, 0xc000)],
    ["[1.0, 0x7F]", "f8E4M3FN", Uint8Array.of(0x38, 0x7f)],
    ["[1.5, -0.0]", "f32", Float32Array.of(1.5, -0)],
    ["(1.0, 2.0)", "complex<f64>", Float64Array.of(1, 2, 1, 2)],
  ])("%s of %s is a typed array, both ways", (text, element, array) => {
    const attribute = dense(`dense<${text}> : tensor<2x${element}>`);
    expect(attribute.toTypedArray()).toStrictEqual(array);
    expect(DenseElementsAttribute.get(attribute.type, array)).toBe(attribute);
  });

  test("convert a typed array of another kind by value, and copy a view of a larger one", () => {
    const halves = DenseElementsAttribute.get(type("vector<2xf16>"), Float32Array.of(1, 0.1));
    expect(halves).toBe(dense("dense<[1.0, 0.1]> : vector<2xf16>"));
    const source = Int32Array.of(9, 1, 2, 9);
    const middle = DenseElementsAttribute.get(type("tensor<2xi32>"), source.subarray(1, 3));
    source.fill(0);
    middle.toTypedArray().fill(0 as never);
    expect(middle.toArray()).toEqual([1n, 2n]);
  });

  test("keep the payloads of NaNs in a typed array", () => {
    const nans = new Float32Array(Uint32Array.of(0x7f80_0001, 0xffc0_0002).buffer);
    const attribute = DenseElementsAttribute.get(type("tensor<2xf32>"), nans);
    expect(attribute.toString()).toBe("dense<[0x7F800001, 0xFFC00002]> : tensor<2xf32>");
    expect(DenseElementsAttribute.get(attribute.type, attribute.toTypedArray())).toBe(attribute);
  });

  test.each<[string, ElementValue[]]>([
    ["dense<> : tensor<0x3xf32>", []],
    ["dense<> : tensor<0xi1>", []],
    ["dense<[0, 0]> : tensor<2xi0>", [0n, 0n]],
    ["dense<5> : tensor<i8>", [5n]],
    ["dense<5> : !spirv.coopmatrix<1x2xi8, Subgroup, MatrixA>", [5n, 5n]],
    ["dense<[[1, 2], [3, 4]]> : memref<2x2xi8>", [1n, 2n, 3n, 4n]],
    [
      "dense<[(true, false), (false, true)]> : tensor<2xcomplex<i1>>",
      [
        [true, false],
        [false, true],
      ],
    ],
  ])("%s", (text, values) => {
    expect(dense(text).toArray()).toEqual(values);
    expect(DenseElementsAttribute.get(dense(text).type, values)).toBe(dense(text));
  });

  test("of a huge splat are not spread out", () => {
    const splat = DenseElementsAttribute.splat(type("tensor<1000000x1000000xi8>"), 1);
    expect(splat.splatValue).toBe(1n);
    expect(() => splat.toArray()).toThrow(LimitError);
    expect(() => splat.toTypedArray()).toThrow(LimitError);
  });
});

test("a dense array of any type is the one that MLIR parses and prints, and reads back", () => {
  const wholeBytes = scalars.filter(({ width }) => width === 1 || width % 8 === 0);
  fc.assert(
    fc.property(listsOf(wholeBytes), ({ name, values, texts }) => {
      const made = DenseArrayAttribute.get(type(name), values as bigint[]);
      expect(context.attribute(`array<${name}: ${texts.join(", ")}>`)).toBe(made);
      expect(context.attribute(made.toString())).toBe(made);
      expect(made.value).toEqual(values);
      expect(DenseArrayAttribute.fromBytes(made.elementType, made.bytes)).toBe(made);
    }),
    seeded,
  );
  expect(DenseArrayAttribute.get(type("i64"), []).toString()).toBe("array<i64>");
  expect(DenseArrayAttribute.get(type("i32"), [1, -2]).toTypedArray()).toEqual(
    Int32Array.of(1, -2),
  );
});

test("dense strings of any bytes are those that MLIR parses and prints, and read back", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.uint8Array(), { minLength: 2, selector: String }), (strings) => {
      const tensor = `tensor<${strings.length}x!toy.string>`;
      const made = DenseStringElementsAttribute.get(type(tensor), strings);
      expect(context.attribute(`dense<[${strings.map(quoted).join(", ")}]> : ${tensor}`)).toBe(
        made,
      );
      expect(context.attribute(made.toString())).toBe(made);
      expect(made.bytes).toEqual(strings);
    }),
    seeded,
  );
  const splat = DenseStringElementsAttribute.splat(type("tensor<2x!toy.string>"), "é");
  expect(splat.toArray()).toEqual(["é", "é"]);
});

describe("a resource", () => {
  const weightsOf = (module: Module) =>
    module.attributes.get("toy.weights") as DenseResourceElementsAttribute;
  const withBlob = (blob: string) =>
    weightsOf(
      Module.parse(
        new Context(),
        `module attributes {toy.weights = dense_resource<w> : tensor<2xi8>} {} ${blob}`,
      ),
    );

  test("of any type goes through text and bytecode", () => {
    fc.assert(
      fc.property(
        listsOf(fc.oneof(scalars, complexes)),
        fc.string({ minLength: 1 }),
        ({ name, values }, key) => {
          using module = Module.empty(context);
          const made = DenseResourceElementsAttribute.get(
            type(`tensor<${values.length}x${name}>`),
            key,
            values,
          );
          module.attributes.set("toy.weights", made);
          for (const saved of [module.toString(), module.toBytecode()]) {
            using copy = Module.parse(context, saved);
            expect(weightsOf(copy).toArray()).toEqual(values);
          }
        },
      ),
      { ...seeded, numRuns: 100 },
    );
  });

  test("does not replace another of its name", () => {
    const first = DenseResourceElementsAttribute.get(type("tensor<1xi8>"), "twin", [1]);
    const second = DenseResourceElementsAttribute.fromBytes(first.type, "twin", Uint8Array.of(2));
    expect([first.name, second.name]).toEqual(["twin", "twin_1"]);
    expect([first.toTypedArray(), second.toTypedArray()]).toEqual([
      Int8Array.of(1),
      Int8Array.of(2),
    ]);
  });

  test("says so if its data is missing or too short", () => {
    expect(withBlob("").bytes).toBeUndefined();
    expect(() => withBlob("").toArray()).toThrow(MlirError);
    const short = withBlob('{-# dialect_resources: {builtin: {w: "0x0100000007"}} #-}');
    expect(() => short.toTypedArray()).toThrow(/needs 2 bytes, but has 1/);
  });
});

test("sparse elements are those that MLIR parses and prints", () => {
  const point = fc.tuple(fc.nat(2), fc.nat(3));
  fc.assert(
    fc.property(fc.array(fc.tuple(point, fc.integer()), { minLength: 1 }), (entries) => {
      const points = entries.map(([coordinates]) => coordinates);
      const numbers = entries.map(([, value]) => value);
      const indices = DenseElementsAttribute.get(
        type(`tensor<${entries.length}x2xi64>`),
        points.flat(),
      );
      const values = DenseElementsAttribute.get(type(`tensor<${entries.length}xi32>`), numbers);
      const made = SparseElementsAttribute.get(type("tensor<3x4xi32>"), indices, values);
      const text = `sparse<${JSON.stringify(points)}, ${JSON.stringify(numbers)}> : tensor<3x4xi32>`;
      expect(context.attribute(text)).toBe(made);
      expect(made.indices).toBe(indices);
      expect(made.values).toBe(values);
    }),
    seeded,
  );
});

const get = (text: string, values: unknown) => () =>
  DenseElementsAttribute.get(type(text), values as []);
const sparse = (indices: string, values: string) => () =>
  SparseElementsAttribute.get(type("tensor<4xi8>"), dense(indices), dense(values));

test.each<[RegExp, typeof Error, () => unknown]>([
  [/static shape/, TypeError, get("tensor<?xf32>", [1])],
  [/static shape/, TypeError, get("f32", [1])],
  [/element type/, TypeError, get("tensor<1xvector<2xf32>>", [1])],
  [/2 entries, but has 1/, RangeError, get("tensor<2xf32>", Float32Array.of(1))],
  [/entries, but has 0/, RangeError, get("tensor<4294967296x4294967296xf32>", [])],
  [/values must be an array/, TypeError, get("tensor<2xi8>", "12")],
  [/values\[1\] must be a number/, TypeError, get("tensor<2xf32>", [1, [2]])],
  [/values\[0\] is 8, which does not fit i3/, RangeError, get("tensor<1xi3>", Int8Array.of(8))],
  [/does not fit i1/, RangeError, get("tensor<1xi1>", Uint8Array.of(2))],
  [/does not fit ui8/, RangeError, get("tensor<1xui8>", Int8Array.of(-1))],
  [/values\[0\] must be a pair/, TypeError, get("tensor<1xcomplex<f32>>", [1])],
  [/values\[0\]\[1\]/, TypeError, get("tensor<1xcomplex<f32>>", [[1, "2"]])],
  [/no NaN/, RangeError, get("tensor<1xf6E2M3FN>", [Number.NaN])],
  [
    /bytes must be 8 or 4 long/,
    RangeError,
    () => DenseElementsAttribute.fromBytes(type("tensor<2xf32>"), new Uint8Array(5)),
  ],
  [
    /bits beyond/,
    RangeError,
    () => DenseElementsAttribute.fromBytes(type("tensor<1xi1>"), Uint8Array.of(2)),
  ],
  [/no typed array/, TypeError, () => dense("dense<1> : tensor<1xi65>").toTypedArray()],
  [/whole bytes/, TypeError, () => DenseArrayAttribute.get(type("index"), [1])],
  [/whole bytes/, TypeError, () => DenseArrayAttribute.get(type("i3"), [1])],
  [/not a number/, TypeError, () => DenseStringElementsAttribute.get(type("tensor<1xi8>"), ["a"])],
  [/2 entries/, RangeError, () => DenseStringElementsAttribute.get(type("tensor<2x!toy.s>"), [])],
  [/must be i64/, TypeError, sparse("dense<0> : tensor<1x1xi8>", "dense<1> : tensor<1xi8>")],
  [/must be i8/, TypeError, sparse("dense<0> : tensor<1x1xi64>", "dense<1> : tensor<1xi16>")],
  [/not contained/, RangeError, sparse("dense<4> : tensor<1x1xi64>", "dense<1> : tensor<1xi8>")],
  [/shape/, RangeError, sparse("dense<0> : tensor<i64>", "dense<1> : tensor<1xi8>")],
])("misuse throws %s (%#)", (message, kind, misuse) => {
  expect(misuse).toThrow(kind);
  expect(misuse).toThrow(message);
});
