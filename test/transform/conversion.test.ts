import {
  applyConversion,
  ComplexType,
  conversionPattern,
  type ConversionOptions,
  IndexType,
  Module,
  Operation,
  PassError,
  pattern,
  TypeConverter,
  type Value,
  VerificationError,
} from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as complex from "mlir-ts/dialects/complex";
import * as index from "mlir-ts/dialects/index";
import * as scf from "mlir-ts/dialects/scf";
import { describe, expect, expectTypeOf, test } from "vitest";
import { find, thrownBy } from "../support/ir.js";
import { addition, addToMultiply, namesIn, parse } from "./support.js";

const twoAdditions = `
func.func @f(%a: index, %b: index) -> index {
  %x = index.add %a, %b
  %y = index.add %x, %b
  return %y : index
}`;

const toI64 = () => new TypeConverter().add((type) => (type instanceof IndexType ? "i64" : type));

const lowerAdd = conversionPattern(index.AddOperation, (op, { lhs, rhs }, rewriter) => {
  expectTypeOf(lhs).toEqualTypeOf<Value>();
  rewriter.replace(op, arith.addi(rewriter, { lhs, rhs }));
  return true;
});

const target = { legal: ["arith"], illegal: [index.AddOperation] };
const cast = "builtin.unrealized_conversion_cast";

describe("a partial conversion", () => {
  test("needs no converter", () => {
    const module = parse(twoAdditions);
    applyConversion(module, [lowerAdd], target);
    expect(namesIn(module)).toEqual(["func.func", "arith.addi", "arith.addi", "func.return"]);
  });

  test("leaves casts only where converted and unconverted values meet", () => {
    const module = parse(twoAdditions);
    applyConversion(module, [lowerAdd], { ...target, converter: toI64() });
    expect(module.toString()).toMatch(
      /(%\d) = arith.addi .* : i64\s+%\d = arith.addi \1, .* : i64/,
    );
    expect(namesIn(module)).toContain(cast);
    expect(module.toString()).not.toContain("__");
  });

  test("builds materializations in place of casts", () => {
    const module = parse(twoAdditions);
    const made: string[] = [];
    const indexCast =
      (kind: string): Parameters<TypeConverter["addMaterialization"]>[0] =>
      (b, type, [input]) => {
        made.push(`${kind} ${type.toString()}`);
        return arith.indexCast(b, { in: input!, out: type });
      };
    const converter = toI64()
      .addSourceMaterialization(indexCast("source"))
      .addTargetMaterialization(indexCast("target"));
    applyConversion(module, [lowerAdd], { ...target, converter });
    expect(new Set(made)).toEqual(new Set(["source index", "target i64"]));
    expect(namesIn(module)).not.toContain(cast);
  });

  test("converts what another pattern makes, and takes plain patterns", () => {
    const module = parse(twoAdditions);
    const illegal = ["index", arith.AddIOperation];
    applyConversion(module, [lowerAdd, addToMultiply], { legal: ["arith"], illegal });
    expect(namesIn(module)).toEqual(["func.func", "arith.muli", "arith.muli", "func.return"]);
  });

  test("takes a pattern that uses only ordinary edits", () => {
    const module = parse(twoAdditions);
    const plain = conversionPattern(index.AddOperation, (op, operands, rewriter) => {
      op.replaceAllUsesWith(arith.addi(rewriter, { lhs: operands.lhs, rhs: operands.rhs }));
      op.erase();
      return true;
    });
    applyConversion(module, [plain], target);
    expect(namesIn(module)).toEqual(["func.func", "arith.addi", "arith.addi", "func.return"]);
  });

  test("decides legality for each operation, with handles from before the run", () => {
    const module = parse(twoAdditions);
    const spared = find(module, "index.add");
    applyConversion(module, [lowerAdd], { ...target, isLegal: (op) => op === spared || undefined });
    expect(namesIn(module)).toEqual(["func.func", "index.add", "arith.addi", "func.return"]);
    expect(spared.isValid).toBe(false);
  });

  test("tries the next pattern after one that built something and declined", () => {
    const module = parse(twoAdditions);
    const hesitant = conversionPattern(
      index.AddOperation,
      (_, { lhs }, rewriter) => !arith.muli(rewriter, { lhs, rhs: lhs }),
      { benefit: 2 },
    );
    applyConversion(module, [hesitant, lowerAdd], { ...target, converter: toI64() });
    expect(namesIn(module).filter((name) => name.startsWith("arith"))).toEqual([
      "arith.addi",
      "arith.addi",
    ]);
  });
});

describe("a structural conversion", () => {
  test("changes a type across functions, calls, branches and loops", () => {
    const module = parse(`
      func.func private @declared(index) -> index
      func.func @f(%n: index, %c: i1, %step: i32) -> index {
        %sum = scf.for %i = %step to %step step %step iter_args(%acc = %n) -> index : i32 {
          %next = index.add %acc, %n
          scf.yield %next : index
        }
        %picked = scf.if %c -> index { scf.yield %sum : index } else { scf.yield %n : index }
        %looped = scf.while (%x = %picked) : (index) -> index {
          scf.condition(%c) %x : index
        } do {
        ^body(%y: index):
          scf.yield %y : index
        }
        cf.cond_br %c, ^exit(%looped : index), ^call
      ^call:
        %r = call @declared(%sum) : (index) -> index
        cf.br ^exit(%r : index)
      ^exit(%result: index):
        return %result : index
      }`);
    applyConversion(module, [lowerAdd], {
      ...target,
      converter: toI64(),
      structural: true,
      full: true,
    });
    expect(module.toString()).not.toMatch(/index|cast/);
  });

  test("splits one value into several", () => {
    const module = parse(`func.func @swap(%z: complex<f32>) -> complex<f32> {
      %re = complex.re %z : complex<f32>
      %im = complex.im %z : complex<f32>
      %swapped = complex.create %im, %re : complex<f32>
      return %swapped : complex<f32>
    }`);
    const converter = new TypeConverter().add((type) =>
      type instanceof ComplexType ? [type.elementType, type.elementType] : undefined,
    );
    const [real, imaginary] = ["complex.re", "complex.im"].map((name, part) =>
      conversionPattern(name, (op, _, rewriter) => {
        rewriter.replace(op, rewriter.converted(op.operands[0]!)[part]!);
        return true;
      }),
    );
    const create = conversionPattern(complex.CreateOperation, (op, parts, rewriter) => {
      rewriter.replaceWithMultiple(op, [[parts.real, parts.imaginary]]);
      return true;
    });
    applyConversion(module, [real!, imaginary!, create], {
      converter,
      illegal: ["complex"],
      structural: true,
    });
    expect(module.toString()).toMatch(
      /\(%arg0: f32, %arg1: f32\) -> \(f32, f32\) {\s+return %arg1, %arg0/,
    );
  });

  test("can be written by hand, with convertRegionTypes", () => {
    const module = parse(`func.func @f(%n: index, %step: i32) -> index {
      %sum = scf.for %i = %step to %step step %step iter_args(%acc = %n) -> index : i32 {
        scf.yield %acc : index
      }
      return %sum : index
    }`);
    const converter = toI64();
    const retype = conversionPattern(Operation, (op, { operands }, rewriter) => {
      const results = converter.convertAll(op.results.map(({ type }) => type));
      const copy = rewriter.create(op.name, {
        operands,
        results,
        attributes: op.attributes,
        regions: op.regions,
      });
      for (const region of copy.regions) rewriter.convertRegionTypes(region);
      rewriter.replace(op, copy);
      return true;
    });
    const isLegal = (op: Operation) => !op.name.startsWith("scf.") || converter.isLegal(op);
    applyConversion(module, [retype], { converter, isLegal });
    const loop = find(module, "scf.for") as scf.ForOperation;
    expect(loop.toString()).toMatch(/-> \(i64\)[^}]*scf.yield %arg\d : i64/);
  });
});

describe("a conversion that fails leaves the IR as it was", () => {
  function failure(patterns: Parameters<typeof applyConversion>[1], options: ConversionOptions) {
    const module = parse(twoAdditions);
    const { body } = module;
    const before = module.print({ locations: true });
    const error = thrownBy(() => applyConversion(module, patterns, options));
    expect(module.print({ locations: true })).toBe(before);
    expect(module.body).toBe(body);
    return error;
  }

  test("when an illegal operation has no pattern", () => {
    const error = failure([], target);
    expect(error).toBeInstanceOf(PassError);
    expect(error.message).toContain(
      "input.mlir:3:8: error: failed to legalize operation 'index.add'",
    );
  });

  test("when a pattern makes an illegal operation", () => {
    const error = failure([lowerAdd], {
      illegal: ["index", "arith"],
      converter: toI64(),
      structural: true,
    });
    expect(error.message).toContain("failed to legalize operation 'arith.addi'");
  });

  test("when a pattern only claims to apply", () => {
    expect(failure([pattern("index.add", () => true)], target).message).toContain("'index.add'");
  });

  test("when a full conversion leaves an operation that is not known to be legal", () => {
    expect(failure([lowerAdd], { ...target, full: true }).message).toContain("'func.func'");
  });

  test("when a pattern makes a malformed operation", () => {
    const malformed = conversionPattern(index.AddOperation, (op, _, rewriter) => {
      rewriter.replace(op, rewriter.create("scf.while", { results: ["index"] }));
      return true;
    });
    expect(failure([malformed], target)).toBeInstanceOf(VerificationError);
    expect(
      failure([malformed], { ...target, converter: toI64(), structural: true }),
    ).toBeInstanceOf(VerificationError);
  });

  const thrown = new Error("from a callback");
  const raise = (): never => {
    throw thrown;
  };
  test.each<[string, Parameters<typeof failure>]>([
    ["a pattern", [[conversionPattern("index.add", raise)], { ...target, converter: toI64() }]],
    ["isLegal", [[lowerAdd], { isLegal: raise }]],
    [
      "a type rule",
      [[lowerAdd], { ...target, converter: new TypeConverter().add(raise), structural: true }],
    ],
    [
      "a materialization",
      [[lowerAdd], { ...target, converter: toI64().addMaterialization(raise) }],
    ],
  ])("when %s throws", (_, parts) => {
    expect(failure(...parts)).toBe(thrown);
  });

  test("when isLegal changes the IR", () => {
    const isLegal = (op: Operation) => (op.erase(), true);
    expect(failure([], { isLegal }).message).toMatch(/cannot be changed/);
  });

  test("when a materialization gives another type", () => {
    const converter = toI64().addMaterialization((b) => arith.literal(b, 0, "i8"));
    expect(failure([lowerAdd], { ...target, converter }).message).toMatch(
      /must give \(i64\), but gave \(i8\)/,
    );
  });
});

test("wrong arguments are named", () => {
  const module = parse(addition);
  expect(() => applyConversion(module, [], { illegal: ["arth"] })).toThrow(/did you mean "arith"/);
  expect(() => applyConversion(module, [], { legal: ["arith"], illegal: ["arith"] })).toThrow(
    /both/,
  );
  expect(() => applyConversion(module, [], { structural: true })).toThrow(/converter must be/);
  expect(() => applyConversion(module, [null as never])).toThrow(/patterns\[0\]/);
  expect(() =>
    new TypeConverter().add(() => null as never).convert(module.context.type("i1")),
  ).toThrow(/result of a type rule/);
});

test("a pattern that has replaced a value counts as applied, whatever it returns", () => {
  const module = parse(twoAdditions);
  const elsewhere = Module.empty(module.context);
  const rewrite = conversionPattern(index.AddOperation, (op, _, rewriter) => {
    const one = arith.literal(rewriter, 1, "i64");
    // The arguments are replaced, through casts, before the move out of the root is refused.
    expect(() => rewriter.mergeBlocks(op.block!, elsewhere.body, [one, one])).toThrow("out of");
    return false;
  });
  const before = String(module);
  expect(() => applyConversion(module, [rewrite], target)).toThrow(PassError);
  expect(String(module)).toBe(before);
});
