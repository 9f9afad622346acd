import { Attribute, ParseError, RankedTensorType } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as emitc from "mlir-ts/dialects/emitc";
import * as llvm from "mlir-ts/dialects/llvm";
import * as nvvm from "mlir-ts/dialects/nvvm";
import * as shape from "mlir-ts/dialects/shape";
import * as smt from "mlir-ts/dialects/smt";
import * as sparse from "mlir-ts/dialects/sparse_tensor";
import * as xegpu from "mlir-ts/dialects/xegpu";
import { describe, expect, test } from "vitest";
import { testContext } from "../support/ir.js";

describe("declarative formats", () => {
  test("give constructors and accessors", () => {
    const context = testContext();
    expect(shape.SizeType.get(context)).toBe(context.type("!shape.size"));
    expect(llvm.PointerType.get(context)).toBe(context.type("!llvm.ptr"));
    expect(llvm.PointerType.get(context).addressSpace).toBeUndefined();
    expect(llvm.PointerType.get(context, { addressSpace: 3 }).addressSpace).toBe(3);
    expect(arith.FastMathFlagsAttribute.get(context, { value: ["nsz", "nnan"] }).value).toEqual([
      "nnan",
      "nsz",
    ]);

    const sort = smt.SortType.get(context, {
      identifier: "a, [b]",
      sortParams: ["!smt.int", "!smt.bv<4>"],
    });
    expect(String(sort)).toBe('!smt.sort<"a, [b]"[!smt.int, !smt.bv<4>]>');
    expect([sort.identifier.value, sort.sortParams?.length]).toEqual(["a, [b]", 2]);

    const target = nvvm.TargetAttribute.get(context, { o: 3, chip: "sm_90", link: ['"a.bc"'] });
    expect(String(target)).toBe('#nvvm.target<O = 3, chip = "sm_90", link = ["a.bc"]>');
    expect([target.o, target.chip, target.triple]).toEqual([3, "sm_90", undefined]);

    const layout = xegpu.LayoutAttribute.get(context, { instData: [8, 16] });
    expect(layout.instData?.value).toEqual([8n, 16n]);
  });

  test("keep text as text", () => {
    const value = 'a">, \\ \n é';
    expect(emitc.OpaqueAttribute.get(testContext(), { value }).value).toBe(value);
  });

  test("keep the identity of distinct attributes", () => {
    const context = testContext();
    const distinct = (): Attribute => context.attribute("distinct[0]<>");
    const [id, domain] = [
      distinct(),
      llvm.AliasScopeDomainAttribute.get(context, { id: distinct() }),
    ];
    const scope = llvm.AliasScopeAttribute.get(context, { id, domain });
    expect(scope.id).toBe(id);
    expect(scope.domain).toBe(domain);
    const subprogram = llvm.DISubprogramAttribute.get(context, { id });
    expect(() => llvm.DILabelAttribute.get(context, { scope: subprogram })).toThrow(
      /name is needed/,
    );
  });

  test("refuse wrong parameters", () => {
    const context = testContext();
    expect(() => smt.BitVectorType.get(context, {} as any)).toThrow(/width must be an integer/);
    expect(() => smt.BitVectorType.get(context, { widht: 1 } as any)).toThrow(
      /did you mean "width"/,
    );
    expect(() => smt.BitVectorType.get(context, { width: 0 })).toThrow(ParseError);
  });
});

test("llvm's aggregate and function types", () => {
  const context = testContext();
  const array = llvm.ArrayType.get(context, { numElements: 4, elementType: "!llvm.ptr" });
  const struct = llvm.StructType.get(context, { name: "a, b", packed: true, body: [array, "i8"] });
  const signature = llvm.FunctionType.get(context, { params: [struct], varArg: true });
  expect(String(signature)).toBe(
    '!llvm.func<void (struct<"a, b", packed (array<4 x ptr>, i8)>, ...)>',
  );
  expect(array.elementType).toBe(llvm.PointerType.get(context));
  expect(struct.body?.[0]).toBe(array);
  expect(signature.params[0]).toBe(struct);
  expect([array.numElements, struct.name, struct.packed, signature.varArg]).toEqual([
    4,
    "a, b",
    true,
    true,
  ]);
  expect(llvm.StructType.get(context, { name: "hidden" }).body).toBeUndefined();
  expect(llvm.StructType.get(context, { body: [] })).toMatchObject({
    name: undefined,
    packed: false,
    body: [],
  });
  expect(llvm.FunctionType.get(context, { returnType: "i1" }).results).toHaveLength(1);
});

test("the sparse encoding", () => {
  const context = testContext();
  const encoding = sparse.EncodingAttribute.get(context, {
    levels: [
      "dense",
      { expression: "d1 floordiv 4", format: "dense" },
      { expression: "d1 mod 4", format: "structured", n: 2, m: 4 },
    ],
    crdWidth: 8,
  });
  expect(String(encoding)).toBe(
    "#sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : dense, d1 floordiv 4 : dense, d1 mod 4 : structured[2, 4]), crdWidth = 8 }>",
  );
  expect([encoding.dimensionCount, encoding.posWidth, encoding.crdWidth]).toEqual([2, 0, 8]);

  const text =
    "#sparse_tensor.encoding<{ map = (i, j) -> (j : compressed(nonunique), i : singleton(soa)) }>";
  const coo = (context.type(`tensor<2x2xf32, ${text}>`) as RankedTensorType)
    .encoding as sparse.EncodingAttribute;
  expect(coo.levels).toEqual([
    { expression: "d1", format: "compressed", unique: false, ordered: true, soa: false },
    { expression: "d0", format: "singleton", unique: true, ordered: true, soa: true },
  ]);
  expect(() => sparse.EncodingAttribute.get(context, { levels: ["sparse" as any] })).toThrow(
    /levels\[0\].format must be one of/,
  );
});
