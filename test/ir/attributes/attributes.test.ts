import fc from "fast-check";
import {
  ArrayAttribute,
  type Attribute,
  BoolAttribute,
  Context,
  DenseElementsAttribute,
  DenseResourceElementsAttribute,
  DictionaryAttribute,
  DistinctAttribute,
  FlatSymbolRefAttribute,
  FloatAttribute,
  FloatType,
  IndexType,
  IntegerAttribute,
  IntegerType,
  LimitError,
  Location,
  LocationAttribute,
  OpaqueAttribute,
  RankedTensorType,
  StridedLayoutAttribute,
  StringAttribute,
  SymbolRefAttribute,
  TypeAttribute,
  UnitAttribute,
} from "mlir-ts";
import { describe, expect, test } from "vitest";
import {
  attributes,
  floatFormats,
  integersOf,
  integerTypes,
  seeded,
} from "../../support/builtins.js";
import { rebuildAttribute } from "../../support/rebuild.js";

const context = new Context({ allowUnregisteredDialects: true });
const type = (text: string) => context.type(text);
const unit = UnitAttribute.get(context);

test("any attribute is the one that MLIR parses, prints and takes apart", () => {
  fc.assert(
    fc.property(attributes(context), ({ made, text }) => {
      expect(context.attribute(text)).toBe(made);
      // MLIR prints some wide floats in decimal, which it reads through a double.
      if (!/e[-+]\d+ : f(80|128)/i.test(made.toString())) {
        expect(context.attribute(made.toString())).toBe(made);
      }
      expect(rebuildAttribute(made)).toBe(made);
    }),
    { ...seeded, numRuns: 1000 },
  );
});

test.each<[string, unknown, unknown]>([
  ["true", BoolAttribute, true],
  ["0 : i1", BoolAttribute, false],
  ["1 : ui1", IntegerAttribute, 1n],
  ["-1 : si1", IntegerAttribute, -1n],
  ["255 : i8", IntegerAttribute, -1n],
  ["255 : ui8", IntegerAttribute, 255n],
  ["0 : i0", IntegerAttribute, 0n],
  ["-5 : index", IntegerAttribute, -5n],
  ["0.1 : f32", FloatAttribute, Math.fround(0.1)],
  ["-0.0 : bf16", FloatAttribute, -0],
  ["0x7FC00001 : f32", FloatAttribute, Number.NaN],
  ['"a\\00b"', StringAttribute, "a\0b"],
  ['"\\EF\\BB\\BFa"', StringAttribute, "\uFEFFa"],
  ['"\\FF"', StringAttribute, "\uFFFD"],
  ["@f", FlatSymbolRefAttribute, "f"],
  ["@a::@b", SymbolRefAttribute, ["a", "b"]],
  ["unit", UnitAttribute, undefined],
  ["#toy.red", OpaqueAttribute, undefined],
])("%s has its class and value", (text, kind, value) => {
  const attribute = new Context({ allowUnregisteredDialects: true }).attribute(text);
  expect(attribute.constructor).toBe(kind);
  expect(attribute.value).toEqual(value);
});

describe("integers", () => {
  test("of any type read back, and one step out of range is refused", () => {
    const cases = integerTypes(context).chain(({ made }) =>
      fc.tuple(fc.constant(made), integersOf(made)),
    );
    fc.assert(
      fc.property(cases, ([integer, value]) => {
        const attribute: Attribute = IntegerAttribute.get(integer, value);
        expect(attribute.value).toBe(integer === type("i1") ? value !== 0n : value);
        const half = 2n ** BigInt(integer.width - 1);
        const least = integer.signedness === "unsigned" ? 0n : -half;
        const most = (integer.signedness === "signed" ? half : 2n * half) - 1n;
        for (const edge of [least, most]) IntegerAttribute.get(integer, edge);
        for (const past of [least - 1n, most + 1n]) {
          expect(() => IntegerAttribute.get(integer, past)).toThrow(RangeError);
        }
      }),
      seeded,
    );
  });

  test("may be numbers, and read as unsigned", () => {
    expect(IntegerAttribute.get(IndexType.get(context), 7)).toBe(context.attribute("7 : index"));
    expect(IntegerAttribute.get(IntegerType.get(context, 70), -1).unsignedValue).toBe(
      2n ** 70n - 1n,
    );
  });
});

describe("floats", () => {
  test("round as the parser does, in every format", () => {
    const numbers = fc.oneof(
      fc.double({ min: 1e-3, max: 500, noNaN: true }),
      fc.double({ min: 1e-300, max: 1e300, noNaN: true }),
    );
    fc.assert(
      fc.property(fc.constantFrom(...floatFormats), numbers, (format, value) => {
        const parsed = context.attribute(`${value.toExponential(20)} : ${format}`);
        expect(FloatAttribute.get(type(format), value)).toBe(parsed);
      }),
      seeded,
    );
  });

  test.each(floatFormats.filter((format) => FloatType.get(context, format).width <= 8))(
    "every %s goes through a number unchanged",
    (format) => {
      const float = FloatType.get(context, format);
      for (let bits = 0; bits < 2 ** float.width; bits++) {
        const attribute = FloatAttribute.fromBits(float, bits);
        expect(attribute.bits).toBe(BigInt(bits));
        const again = FloatAttribute.get(float, attribute.value);
        if (Number.isNaN(attribute.value)) expect(again.value).toBeNaN();
        else expect(again).toBe(attribute);
      }
    },
  );

  test("keep the sign of zero, and the payload of a signalling NaN", () => {
    const f32 = type("f32");
    expect([0, -0, 0].map((zero) => FloatAttribute.get(f32, zero).bits)).toEqual([
      0n,
      2n ** 31n,
      0n,
    ]);
    expect(FloatAttribute.fromBits(f32, 0xff80_0001).toString()).toBe("0xFF800001 : f32");
    expect(FloatAttribute.get(f32, Number.NaN).bits).toBe(0x7fc0_0000n);
  });
});

test("a long string is the same attribute as its bytes, which are a copy", () => {
  const text = "é\0".repeat(500);
  const attribute = StringAttribute.get(context, text);
  attribute.bytes.fill(0);
  expect(StringAttribute.get(context, attribute.bytes)).toBe(attribute);
  expect(attribute.value).toBe(text);
});

test("a symbol reference has its path", () => {
  const { root, nested, path } = SymbolRefAttribute.get(context, "a", ["b c", "d"]);
  expect([root, nested, path]).toEqual(["a", ["b c", "d"], ["a", "b c", "d"]]);
  expect(SymbolRefAttribute.get(context, "a")).toBe(FlatSymbolRefAttribute.get(context, "a"));
});

test("a dictionary comes from an object or a map, and its value is a snapshot", () => {
  const dictionary = DictionaryAttribute.get(context, { b: "1 : i8", a: unit });
  expect(dictionary.toString()).toBe("{a, b = 1 : i8}");
  (dictionary.value as Map<string, Attribute>).clear();
  expect(DictionaryAttribute.get(context, dictionary.value)).toBe(dictionary);
  expect(dictionary.get("a")).toBe(unit);
  expect(dictionary.get("constructor")).toBeUndefined();
});

test("a strided layout has its strides and offset", () => {
  const layout = StridedLayoutAttribute.get(context, ["?", -2], 4);
  expect(layout).toBe(context.attribute("strided<[?, -2], offset: 4>"));
  expect([layout.strides, layout.offset]).toEqual([["?", -2], 4]);
});

test("a distinct attribute equals no other", () => {
  const distinct = DistinctAttribute.get(unit);
  expect(distinct).not.toBe(DistinctAttribute.get(unit));
  expect(distinct.value).toBe(unit);
  expect(context.attribute("distinct[0]<1>")).toBeInstanceOf(DistinctAttribute);
});

describe("misuse throws", () => {
  const other = new Context();

  test.each<[RegExp, typeof Error, () => unknown]>([
    [
      /integer or index type/,
      TypeError,
      () => IntegerAttribute.get(type("f32"), FloatAttribute.get(type("f32"), 1).value),
    ],
    [/integer or index type/, TypeError, () => IntegerAttribute.get(type("none"), 1)],
    [/value must be a safe integer/, RangeError, () => IntegerAttribute.get(type("i64"), 2 ** 53)],
    [/value must be a safe integer/, RangeError, () => IntegerAttribute.get(type("i64"), 0.5)],
    [/value must be a bigint/, TypeError, () => IntegerAttribute.get(type("i64"), "1" as any)],
    [/does not fit index/, RangeError, () => IntegerAttribute.get(type("index"), 2n ** 63n)],
    [/value must be a boolean/, TypeError, () => BoolAttribute.get(context, 1 as any)],
    [/float type/, TypeError, () => FloatAttribute.get(type("i32"), 1)],
    [/value must be a number/, TypeError, () => FloatAttribute.get(type("f32"), 1n as any)],
    [/no NaN/, RangeError, () => FloatAttribute.get(type("f4E2M1FN"), Number.NaN)],
    [/no infinity/, RangeError, () => FloatAttribute.get(type("f8E4M3FN"), Infinity)],
    [/no zero/, RangeError, () => FloatAttribute.get(type("f8E8M0FNU"), 0)],
    [/no negative/, RangeError, () => FloatAttribute.get(type("f8E8M0FNU"), -1)],
    [/bits/, RangeError, () => FloatAttribute.fromBits(type("f16"), 2 ** 16)],
    [/surrogate/, RangeError, () => StringAttribute.get(context, "\uD800")],
    [/value must be a string/, TypeError, () => StringAttribute.get(context, 1 as any)],
    [/name must not be empty/, RangeError, () => FlatSymbolRefAttribute.get(context, "")],
    [
      /root belongs to another/,
      TypeError,
      () => SymbolRefAttribute.get(other, StringAttribute.get(context, "a")),
    ],
    [/items\[1\]/, TypeError, () => ArrayAttribute.get(context, [unit, null as any])],
    [/items\[0\] belongs to another/, TypeError, () => ArrayAttribute.get(other, [unit])],
    [
      /"a" twice/,
      RangeError,
      () =>
        DictionaryAttribute.get(context, [
          ["a", unit],
          ["a", unit],
        ]),
    ],
    [/must not be empty/, RangeError, () => DictionaryAttribute.get(context, { "": unit })],
    [/entry "a"/, TypeError, () => DictionaryAttribute.get(context, { a: 1 as any })],
    [/entries must be/, TypeError, () => DictionaryAttribute.get(context, unit as any)],
    [/strides\[0\]/, RangeError, () => StridedLayoutAttribute.get(context, [-(2n ** 63n)])],
    [/unregistered/, RangeError, () => OpaqueAttribute.get(other, "toy", "red")],
    [/type must be a Type/, TypeError, () => TypeAttribute.get(unit as any)],
  ])("%s (%#)", (message, kind, misuse) => {
    expect(misuse).toThrow(kind);
    expect(misuse).toThrow(message);
  });

  const encodedWith = (encoding: Attribute) => RankedTensorType.get([], type("i1"), { encoding });

  test.each<[string, (inner: Attribute) => Attribute]>([
    ["arrays", (inner) => ArrayAttribute.get(context, [inner])],
    ["arrays that double", (inner) => ArrayAttribute.get(context, [inner, inner])],
    ["dictionaries", (inner) => DictionaryAttribute.get(context, { inner })],
    ["distinct attributes", (inner) => DistinctAttribute.get(inner)],
    ["types", (inner) => TypeAttribute.get(encodedWith(inner))],
    ["the types of strings", (inner) => StringAttribute.get(context, "", encodedWith(inner))],
    ["opaque attributes", (inner) => OpaqueAttribute.get(context, "toy", "a", encodedWith(inner))],
    ["dense attributes", (inner) => DenseElementsAttribute.splat(encodedWith(inner), true)],
    ["resources", (inner) => DenseResourceElementsAttribute.get(encodedWith(inner), "r", [true])],
    ["metadata", (inner) => LocationAttribute.get(Location.fused(context, [], inner))],
  ])("on nesting %s without end", (_, wrap) => {
    let attribute: Attribute = unit;
    expect(() => {
      for (let level = 0; level < 2000; level++) attribute = wrap(attribute);
    }).toThrow(LimitError);
  });
});
