// Random builtin types, attributes and locations, each made through the API and also spelt as text.
import fc from "fast-check";
import * as ir from "mlir-ts";

export interface Sample<Made> {
  readonly made: Made;
  /** Written here, so that MLIR's parser is an independent judge of `made`. */
  readonly text: string;
}

export const seeded = { seed: 22, numRuns: 300 };

export const floatFormats: readonly ir.FloatFormat[] = [
  "f4E2M1FN",
  "f6E2M3FN",
  "f6E3M2FN",
  "f8E3M4",
  "f8E4M3",
  "f8E4M3B11FNUZ",
  "f8E4M3FN",
  "f8E4M3FNUZ",
  "f8E5M2",
  "f8E5M2FNUZ",
  "f8E8M0FNU",
  "bf16",
  "f16",
  "tf32",
  "f32",
  "f64",
  "f80",
  "f128",
];

const prefixes = { signless: "i", signed: "si", unsigned: "ui" } as const;
const mades = <Made>(samples: readonly Sample<Made>[]) => samples.map(({ made }) => made);
const texts = (samples: readonly Sample<unknown>[]) => samples.map(({ text }) => text).join(", ");
const few = <Item>(item: fc.Arbitrary<Item>) => fc.array(item, { maxLength: 3 });

export function quoted(content: string | Uint8Array): string {
  return `"${Buffer.from(content).toString("hex").replaceAll(/../g, "\\$&")}"`;
}

export function integerTypes(context: ir.Context): fc.Arbitrary<Sample<ir.IntegerType>> {
  const width = fc.oneof(fc.constantFrom(1, 8, 16, 32, 64), fc.integer({ min: 1, max: 200 }));
  return fc
    .tuple(width, fc.constantFrom("signless", "signed", "unsigned"))
    .map(([bits, signedness]) => ({
      made: ir.IntegerType.get(context, bits, signedness),
      text: `${prefixes[signedness]}${bits}`,
    }));
}

export function floatTypes(context: ir.Context): fc.Arbitrary<Sample<ir.FloatType>> {
  return fc
    .constantFrom(...floatFormats)
    .map((text) => ({ made: ir.FloatType.get(context, text), text }));
}

/** Values as they read back. */
export function integersOf({ width, signedness }: ir.IntegerType): fc.Arbitrary<bigint> {
  const min = signedness === "unsigned" ? 0n : -(2n ** BigInt(width - 1));
  return fc.bigInt({ min, max: min + 2n ** BigInt(width) - 1n });
}

/** `f80` has invalid encodings, which MLIR normalizes, so its leading bit follows its exponent. */
export function floatBitsOf({ width }: ir.FloatType): fc.Arbitrary<bigint> {
  const all = 2n ** BigInt(width) - 1n;
  const bits = fc.bigInt({ min: 0n, max: all });
  if (width !== 80) return bits;
  const leading = 2n ** 63n;
  return bits.map((value) =>
    (value >> 64n) % 2n ** 15n === 0n ? value & ~leading : value | leading,
  );
}

export function types(context: ir.Context): fc.Arbitrary<Sample<ir.Type>> {
  const number = fc.oneof(integerTypes(context), floatTypes(context));
  const scalar = fc.oneof(number, fc.constant({ made: ir.IndexType.get(context), text: "index" }));
  const complex = number.map(({ made, text }) => ({
    made: ir.ComplexType.get(made),
    text: `complex<${text}>`,
  }));
  const vector = fc
    .tuple(few(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.boolean())), scalar)
    .map(([sizes, element]) => ({
      made: ir.VectorType.get(
        sizes.map(([size]) => size),
        element.made,
        { scalable: sizes.map(([, flag]) => flag) },
      ),
      text: `vector<${sizes.map(([size, flag]) => (flag ? `[${size}] x ` : `${size} x `)).join("")}${element.text}>`,
    }));
  const element = fc.oneof(scalar, complex, vector);
  const size = fc.oneof(
    fc.nat(9),
    fc.constant("?" as const),
    fc.bigInt({ min: 0n, max: 2n ** 63n - 1n }),
  );
  const extra = fc.constantFrom(undefined, "3", '"fast"', "{a}");
  const spelt = (
    kind: string,
    shape: ir.SizesLike | ["*"],
    inner: string,
    ...more: (string | undefined)[]
  ) => `${kind}<${[[...shape, inner].join(" x "), ...more.filter(Boolean)].join(", ")}>`;
  const shaped = fc.tuple(few(size), element, extra).chain(([shape, { made, text }, attribute]) => {
    const layout = `strided<[${shape.join(", ")}], offset: ?>`;
    const strided = ir.StridedLayoutAttribute.get(context, shape, "?");
    return fc.constantFrom<Sample<ir.Type>>(
      {
        made: ir.RankedTensorType.get(shape, made, { encoding: attribute }),
        text: spelt("tensor", shape, text, attribute),
      },
      { made: ir.UnrankedTensorType.get(made), text: spelt("tensor", ["*"], text) },
      {
        made: ir.MemRefType.get(shape, made, { memorySpace: attribute }),
        text: spelt("memref", shape, text, attribute),
      },
      {
        made: ir.MemRefType.get(shape, made, { layout: strided, memorySpace: attribute }),
        text: spelt("memref", shape, text, layout, attribute),
      },
      {
        made: ir.UnrankedMemRefType.get(made, { memorySpace: attribute }),
        text: spelt("memref", ["*"], text, attribute),
      },
    );
  });
  const plain = fc.constantFrom<Sample<ir.Type>>(
    { made: ir.NoneType.get(context), text: "none" },
    { made: ir.OpaqueType.get(context, "toy", "pair<i1>"), text: "!toy.pair<i1>" },
  );
  return fc.letrec<{ type: Sample<ir.Type> }>((tie) => ({
    type: fc.oneof(
      { maxDepth: 3 },
      element,
      shaped,
      plain,
      few(tie("type")).map((items) => ({
        made: ir.TupleType.get(context, mades(items)),
        text: `tuple<${texts(items)}>`,
      })),
      fc.tuple(few(tie("type")), few(tie("type"))).map(([inputs, results]) => ({
        made: ir.FunctionType.get(context, mades(inputs), mades(results)),
        text: `(${texts(inputs)}) -> (${texts(results)})`,
      })),
    ),
  })).type;
}

export function locations(context: ir.Context): fc.Arbitrary<Sample<ir.Location>> {
  const name = fc.string({ unit: "binary", minLength: 1, maxLength: 5 });
  const coordinate = fc.integer({ min: 0, max: 2 ** 32 - 1 });
  const file = fc.tuple(name, coordinate, coordinate).chain(([path, line, column]) => {
    const start = `${quoted(path)}:${line}:${column}`;
    const [endLine, endColumn] = [(line + 1) % 2 ** 32, (column + 1) % 2 ** 32];
    return fc.constantFrom<Sample<ir.Location>>(
      { made: ir.Location.file(context, path, line, column), text: start },
      {
        made: ir.Location.file(context, path, line, column, { column: endColumn }),
        text: `${start} to :${endColumn}`,
      },
      {
        made: ir.Location.file(context, path, line, column, { line: endLine }),
        text: `${start} to ${endLine}:${column}`,
      },
    );
  });
  return fc.letrec<{ location: Sample<ir.Location> }>((tie) => ({
    location: fc.oneof(
      { maxDepth: 3 },
      file,
      fc.constant({ made: ir.Location.unknown(context), text: "unknown" }),
      fc.tuple(name, tie("location")).map(([label, child]) => ({
        made: ir.Location.named(context, label, child.made),
        text: `${quoted(label)}(${child.text})`,
      })),
      fc.tuple(tie("location"), tie("location")).map(([callee, caller]) => ({
        made: ir.Location.callSite(callee.made, caller.made),
        text: `callsite(${callee.text} at ${caller.text})`,
      })),
      fc.tuple(few(tie("location")), fc.boolean()).map(([items, annotated]) => {
        // Fusions with the same metadata flatten in a way that MLIR does not read back.
        const metadata = annotated ? `${texts(items).length}` : undefined;
        return {
          made: ir.Location.fused(context, mades(items), metadata),
          text: `fused${metadata ? `<${metadata}>` : ""}[${texts(items)}]`,
        };
      }),
    ),
  })).location;
}

/** Those that are not dense data or affine, which have tests of their own. */
export function attributes(context: ir.Context): fc.Arbitrary<Sample<ir.Attribute>> {
  const name = fc.uint8Array({ minLength: 1, maxLength: 4 }).map((bytes) => ({
    made: ir.StringAttribute.get(context, bytes),
    text: quoted(bytes),
  }));
  const leaf = fc.oneof(
    name,
    fc.constant({ made: ir.UnitAttribute.get(context), text: "unit" }),
    fc.boolean().map((value) => ({ made: ir.BoolAttribute.get(context, value), text: `${value}` })),
    integerTypes(context).chain(({ made, text }) =>
      integersOf(made).map((value) => ({
        made: ir.IntegerAttribute.get(made, value),
        text: `${value} : ${text}`,
      })),
    ),
    floatTypes(context).chain(({ made, text }) =>
      floatBitsOf(made).map((bits) => ({
        made: ir.FloatAttribute.fromBits(made, bits),
        text: `0x${bits.toString(16)} : ${text}`,
      })),
    ),
    fc.string({ unit: "binary" }).map((value) => ({
      made: ir.StringAttribute.get(context, value, "i8"),
      text: `${quoted(value)} : i8`,
    })),
    fc.tuple(name, few(name)).map(([root, nested]) => ({
      made: ir.SymbolRefAttribute.get(context, root.made, mades(nested)),
      text: [root, ...nested].map(({ text }) => `@${text}`).join("::"),
    })),
    fc.constant({
      made: ir.OpaqueAttribute.get(context, "toy", "red", "i8"),
      text: "#toy.red : i8",
    }),
    types(context).map(({ made, text }) => ({ made: ir.TypeAttribute.get(made), text })),
    locations(context).map(({ made, text }) => ({
      made: ir.LocationAttribute.get(made),
      text: `loc(${text})`,
    })),
  );
  return fc.letrec<{ attribute: Sample<ir.Attribute> }>((tie) => ({
    attribute: fc.oneof(
      { maxDepth: 2 },
      { arbitrary: leaf, weight: 4 },
      {
        arbitrary: few(tie("attribute")).map((items) => ({
          made: ir.ArrayAttribute.get(context, mades(items)),
          text: `[${texts(items)}]`,
        })),
        weight: 1,
      },
      {
        arbitrary: fc
          .uniqueArray(fc.tuple(name, tie("attribute")), {
            maxLength: 3,
            selector: ([key]) => key.text,
          })
          .map((entries) => ({
            made: ir.DictionaryAttribute.get(
              context,
              entries.map(([key, value]) => [key.made, value.made] as const),
            ),
            text: `{${entries.map(([key, value]) => `${key.text} = ${value.text}`).join(", ")}}`,
          })),
        weight: 1,
      },
    ),
  })).attribute;
}
