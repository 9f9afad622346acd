// TableGen's predicates, as they are enforced without C++.
import { Module, VerificationError } from "mlir-ts";
import { expect, test } from "vitest";
import { contextWith, generate } from "./support.js";

type Case = [constraint: string, admitted: string[], refused: string[]];

const types: Case[] = [
  ["AnySignlessIntegerOrIndex", ["i3", "index"], ["si3", "f32"]],
  ["AnyTypeOf<[SI8, UI16, AnyI32]>", ["si8", "ui16", "ui32"], ["i8", "si16", "f32"]],
  [
    "AnyTypeOf<[BF16, TF32, F8E5M2, F80]>",
    ["bf16", "tf32", "f8E5M2", "f80"],
    ["f16", "f8E5M2FNUZ"],
  ],
  ["FloatLike", ["f16", "vector<2xf32>", "tensor<*xf64>"], ["memref<2xf32>", "tensor<i1>"]],
  ["Complex<F32>", ["complex<f32>"], ["complex<f64>", "tensor<f32>"]],
  ["StaticShapeTensorOf<[I1]>", ["tensor<0xi1>", "tensor<i1>"], ["tensor<?xi1>", "tensor<*xi1>"]],
  ["AnyNon0RankedOrUnrankedMemRef", ["memref<*xi1>", "memref<1xi1>"], ["memref<i1>"]],
  [
    "AnyStridedMemRefOfRank<1>",
    ["memref<2xi1>"],
    ["memref<2xi1, affine_map<(i) -> (i mod 2)>>", "memref<i1>"],
  ],
  ["FixedVectorOfLengthAndType<[4], [I8]>", ["vector<2x2xi8>"], ["vector<[4]xi8>", "vector<2xi8>"]],
  ["FixedVectorOfShapeAndType<[2, 3], F32>", ["vector<2x3xf32>"], ["vector<3x2xf32>"]],
  [
    "AllOfType<[AnyScalableVectorOfAnyRank, ShapedTypeWithNthDimOfSize<-1, [4]>]>",
    ["vector<2x[4]xi8>"],
    ["vector<2x4xi8>", "vector<4x[2]xi8>"],
  ],
  ["TupleOf<[I1, AnyTensor]>", ["tuple<>", "tuple<i1, tensor<f32>>"], ["tuple<i1, i2>", "i1"]],
  ['Type<Neg<AnyFloat.predicate>, "no float">', ["i1"], ["f32"]],
];

const attributes: Case[] = [
  ["BoolAttr", ["true"], ["1", "1 : ui1"]],
  ["IndexAttr", ["1 : index"], ["1"]],
  ["F32Attr", ["1.0 : f32"], ["1.0"]],
  [
    "ConfinedAttr<I8Attr, [IntMinValue<-2>, IntNEQValue<0>]>",
    ["-2 : i8", "1 : i8"],
    ["-3 : i8", "0 : i8"],
  ],
  ["IntValidAlignment<I64Attr>", ["1", "64"], ["0", "6", "-4"]],
  ["ConfinedAttr<I64Attr, [IntIsOneOf<[2, 5]>]>", ["5"], ["3"]],
  [
    "ConfinedAttr<I64ArrayAttr, [ArrayMaxCount<2>, IntArrayNthElemEq<1, 7>]>",
    ["[0, 7]"],
    ["[7]", "[0, 7, 7]", '["a", 7]'],
  ],
  [
    "ConfinedAttr<DenseI32ArrayAttr, [DenseArrayNonNegative<DenseI32ArrayAttr>]>",
    ["array<i32>", "array<i32: 0>"],
    ["array<i32: 1, -1>", "array<i64>"],
  ],
  [
    "RankedI32ElementsAttr<[2]>",
    ["dense<1> : tensor<2xi32>"],
    ["dense<1> : tensor<3xi32>", "dense<1.0> : tensor<2xf32>"],
  ],
  ["F64ElementsAttr", ["dense<1.0> : tensor<f64>"], ["dense<1.0> : tensor<f32>", "1.0"]],
  ["TypeAttrOf<FunctionType>", ["() -> ()"], ["i1", "1"]],
  ["FlatSymbolRefArrayAttr", ["[@a]"], ["[@a::@b]", "@a"]],
  ["IndexListArrayAttr", ["[[1], []]"], ["[1]"]],
  ["LocationAttr", ["loc(unknown)"], ["unit"]],
  ["TypedAttrInterface", ["1.0"], ["[]"]],
  [
    'I32BitEnumAttr<"E", "e", [I32BitEnumAttrCaseBit<"a", 0>, I32BitEnumAttrCaseBit<"b", 2>]>',
    ["0 : i32", "5 : i32"],
    ["2 : i32", "5"],
  ],
];

/** The types are those of the operands `a` and `b`. */
const traits: Case[] = [
  ['AllElementTypesMatch<["a", "b"]>', ["i1, tensor<2xi1>"], ["i2, tensor<2xi1>"]],
  [
    'AllShapesMatch<["a", "b"]>',
    ["vector<2xi8>, tensor<2xi1>"],
    ["vector<3xi8>, tensor<2xi1>", "i1, i1"],
  ],
  [
    'AllElementCountsMatch<["a", "b"]>',
    ["tensor<2x3xi1>, tensor<6xi1>"],
    ["tensor<2xi1>, tensor<6xi1>"],
  ],
  [
    'PredOpTrait<"", TCopVTEtIsSameAs<0, 1>>',
    ["tensor<i1>, vector<2xi1>"],
    ["tensor<i1>, tensor<i2>"],
  ],
  ['ElementTypeIs<"b", F32>', ["i1, tensor<f32>"], ["i1, f32"]],
  ["SameOperandsShape", ["tensor<2xi1>, tensor<?xf32>"], ["tensor<2xi1>, tensor<3xi1>"]],
];

const { module: cases, warnings } = await generate(
  "c",
  [
    ...["OpBase", "EnumAttr", "BuiltinAttributeInterfaces"].map(
      (file) => `include "mlir/IR/${file}.td"`,
    ),
    'def C : Dialect { let name = "c"; }',
    ...types.map(([type], i) => `def : Op<C, "type${i}"> { let results = (outs ${type}:$x); }`),
    ...attributes.map(
      ([kind], i) => `def : Op<C, "attribute${i}"> { let arguments = (ins ${kind}:$x); }`,
    ),
    ...traits.map(
      ([trait], i) =>
        `def : Op<C, "trait${i}", [${trait}]> { let arguments = (ins AnyType:$a, AnyType:$b); }`,
    ),
  ].join("\n"),
);

function check(table: Case[], use: (index: number, sample: string) => string): void {
  test.each(table.map((row, index) => [...row, index] as const))(
    "%s",
    (_, admitted, refused, index) => {
      const context = contextWith(cases);
      for (const sample of admitted) Module.parse(context, use(index, sample));
      for (const sample of refused)
        expect(() => Module.parse(context, use(index, sample)), sample).toThrow(VerificationError);
    },
  );
}

test("none of these needs C++", () => expect(warnings).toEqual([]));
check(types, (i, type) => `"c.type${i}"() : () -> (${type})`);
check(attributes, (i, value) => `"c.attribute${i}"() <{x = ${value}}> : () -> ()`);
check(
  traits,
  (i, pair) =>
    `%x:2 = builtin.unrealized_conversion_cast to ${pair} \n "c.trait${i}"(%x#0, %x#1) : (${pair}) -> ()`,
);
