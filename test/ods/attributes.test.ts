import { AffineMap, Builder, IntegerAttribute, Module, ParseError, StringAttribute } from "mlir-ts";
import * as affine from "mlir-ts/dialects/affine";
import * as arith from "mlir-ts/dialects/arith";
import * as func from "mlir-ts/dialects/func";
import * as gpu from "mlir-ts/dialects/gpu";
import * as linalg from "mlir-ts/dialects/linalg";
import * as llvm from "mlir-ts/dialects/llvm";
import * as memref from "mlir-ts/dialects/memref";
import * as ptr from "mlir-ts/dialects/ptr";
import { describe, expect, test } from "vitest";
import { operationClasses } from "../dialects/catalogue.js";
import { inFunction } from "../dialects/setup.js";
import { testContext, thrownBy } from "../support/ir.js";

describe("plain values", () => {
  test("a string is the content of a string or symbol, and MLIR text elsewhere", () => {
    const { b, top, context } = inFunction();
    const global = memref.global(top, {
      symName: '"a" : i32',
      type: "memref<2xi8>",
      initialValue: "dense<7> : tensor<2xi8>",
      alignment: "16",
    });
    expect(global.symName).toBe(StringAttribute.get(context, '"a" : i32'));
    expect(global.type.value).toBe(context.type("memref<2xi8>"));
    expect(global.alignment).toBe(IntegerAttribute.get(context.type("i64"), 16));
    expect(String(func.call(b, { callee: "a b" }).callee)).toBe('@"a b"');
    expect(func.call(b, { callee: global.symName }).callee.value).toBe(global.symName.value);
    expect(() => (global.initialValue = "dense<")).toThrow(ParseError);
  });

  test("each kind has one", () => {
    const {
      b,
      context,
      args: [x, t],
    } = inFunction("index", "tensor<1x4x4x1xf32>");
    const conv = linalg.conv2dNhwcHwcf(b, {
      inputs: [t, t],
      outputs: [t],
      strides: [2, 1],
      dilations: BigInt64Array.of(1n, 3n),
    });
    expect([conv.strides, conv.dilations].map(String)).toEqual([
      "dense<[2, 1]> : tensor<2xi64>",
      "dense<[1, 3]> : tensor<2xi64>",
    ]);
    expect(
      affine.apply(b, { map: AffineMap.identity(context, 1), mapOperands: [x] }).map.value
        .isIdentity,
    ).toBe(true);
    const launch = gpu.launchFunc(b, {
      kernel: ["kernels", "add"],
      gridSizeX: x,
      gridSizeY: x,
      gridSizeZ: x,
      blockSizeX: x,
      blockSizeY: x,
      blockSizeZ: x,
    });
    expect(String(launch.kernel)).toBe("@kernels::@add");
    const generic = linalg.generic(b, {
      indexingMaps: [AffineMap.identity(context, 1)],
      iteratorTypes: ["reduction"],
    });
    expect(String(generic.iteratorTypes)).toBe("[#linalg.iterator_type<reduction>]");
    expect(
      String(func.call(b, { callee: "f", argAttrs: [{ "llvm.noalias": "unit" }] }).argAttrs),
    ).toBe("[{llvm.noalias}]");
  });

  test("a constant's number has the type of its result", () => {
    const { b } = inFunction();
    const op = arith.constant(b, { value: 0, result: "f32" });
    op.value = -0;
    expect(String(op.value)).toBe("-0.000000e+00 : f32");
    expect(String(llvm.mlirConstant(b, { value: 5, res: "i8" }).value)).toBe("5 : i8");
    const untyped = [true, 1, 1n, 0.5].map((value) =>
      String(arith.constant(b, { value }).result.type),
    );
    expect(untyped).toEqual(["i1", "i64", "i64", "f64"]);
    expect(() => arith.constant(b, { value: 300, result: "i8" })).toThrow(
      /^value of arith.constant is 300, which does not fit i8/,
    );
  });

  test("a wrong one names the field, and leaves it as it was", () => {
    const { b, context } = inFunction();
    const op = memref.alloc(b, { memref: "memref<f32>", alignment: 8 });
    for (const wrong of [true, null, [8], context.attribute('"8"'), testContext().attribute("8")]) {
      expect(() => (op.alignment = wrong as any)).toThrow(TypeError);
      expect(() => (op.alignment = wrong as any)).toThrow(/^alignment of memref.alloc/);
    }
    expect(() => (op.alignment = 1.5)).toThrow(RangeError);
    expect(op.alignment?.value).toBe(8n);
  });
});

describe("absence", () => {
  test("an optional attribute reads as undefined, and has a remover", () => {
    const { fn } = inFunction();
    fn.symVisibility = "private";
    fn.symVisibility = undefined;
    expect(fn.symVisibility).toBeUndefined();
    expect(["removeSymVisibility", "removeSymName"].map((name) => name in fn)).toEqual([
      true,
      false,
    ]);
    expect(() => (fn.symName = undefined as any)).toThrow(/symName of func.func must be/);
  });

  test("a unit is a boolean", () => {
    const { fn } = inFunction();
    expect(fn.noInline).toBe(false);
    fn.noInline = true;
    expect([fn.noInline, fn.attributes.has("no_inline")]).toEqual([true, true]);
    fn.noInline = false;
    expect(fn.attributes.has("no_inline")).toBe(false);
  });

  test("undefined restores a default that MLIR always stores", () => {
    const {
      b,
      args: [x],
    } = inFunction("f32");
    const op = arith.addf(b, { lhs: x, rhs: x, fastmath: "fast" });
    op.fastmath = undefined;
    expect(op.fastmath).toEqual([]);
    expect("removeFastmath" in op).toBe(false);
  });
});

describe("enums", () => {
  test("are strings, and bit enums arrays", () => {
    const {
      b,
      args: [x],
    } = inFunction("f32");
    const op = arith.cmpf(b, { predicate: "olt", lhs: x, rhs: x, fastmath: ["ninf", "nnan"] });
    expect(op.toString()).toContain("arith.cmpf olt, %arg0, %arg0 fastmath<nnan,ninf>");
    expect([op.predicate, op.fastmath]).toEqual(["olt", ["nnan", "ninf"]]);
    op.fastmath = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];
    expect(op.fastmath).toEqual(["fast"]);
    op.fastmath = b.context.attribute("#arith.fastmath<none>");
    expect(op.fastmath).toEqual([]);
    expect(() => (op.predicate = "less" as any)).toThrow(
      /predicate of arith.cmpf must be one of "false", "oeq"/,
    );
    expect(() => (op.predicate = b.context.attribute("99"))).toThrow(TypeError);
  });

  test("every case of every enum field reads back as it was set", () => {
    const builder = Builder.atEnd(Module.empty(testContext()).body);
    let checked = 0;
    for (const { operationName, fields } of operationClasses) {
      const op: any = builder.create(operationName, { results: [] });
      for (const { name } of fields.filter(
        ({ kind }) => kind === "attribute" || kind === "property",
      )) {
        const cases = /must be one of (.*), but/.exec(
          thrownBy(() => (op[name] = Symbol())).message,
        )?.[1];
        for (const spelling of JSON.parse(`[${cases ?? ""}]`)) {
          op[name] = spelling;
          const read = [op[name]].flat();
          if (read.length > 0) expect(read, `${name} of ${operationName}`).toEqual([spelling]);
          else expect(spelling).toMatch(/^(none|zero)$/i);
          checked++;
        }
      }
    }
    expect(checked).toBeGreaterThan(3000);
  });
});

test("native properties look like attributes, and do not become discardable ones", () => {
  const {
    b,
    module,
    args: [x, pointer],
  } = inFunction("i32", "!ptr.ptr<#ptr.generic_space>");
  const add = llvm.add(b, { lhs: x, rhs: x, overflowFlags: ["nsw", "nuw"] });
  const load = ptr.load(b, {
    ptr: pointer,
    value: "i32",
    alignment: 8,
    volatile: true,
    ordering: "monotonic",
  });
  module.verify();
  expect(add.toString()).toContain("overflow<nsw, nuw>");
  expect(load.toString()).toContain("ptr.load volatile %arg1 atomic monotonic alignment = 8 :");
  expect([load.alignment?.value, load.volatile, load.nontemporal, load.ordering]).toEqual([
    8n,
    true,
    false,
    "monotonic",
  ]);
  expect(add.discardableAttributes.size + load.discardableAttributes.size).toBe(0);

  load.removeAlignment();
  load.volatile = false;
  load.ordering = undefined;
  expect([load.alignment, load.volatile, load.ordering]).toEqual([undefined, false, "not_atomic"]);
});
