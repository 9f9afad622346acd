import { Builder, compile, Location, Module, VerificationError } from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as cf from "mlir-ts/dialects/cf";
import * as func from "mlir-ts/dialects/func";
import * as linalg from "mlir-ts/dialects/linalg";
import * as scf from "mlir-ts/dialects/scf";
import { describe, expect, test } from "vitest";
import { testContext, thrownBy } from "../support/ir.js";
import { inFunction, typesOf } from "./setup.js";

/** Builds a module, and calls its function `f`. */
function run(build: (top: Builder) => void, ...args: unknown[]): unknown {
  const module = Module.empty(testContext());
  build(Builder.atEnd(module.body));
  using program = compile(module);
  return program.function<(...values: unknown[]) => unknown>("f")(...args);
}

describe("func", () => {
  test("the terminator goes where the builder ends up", () => {
    const result = run((top) => {
      func.define(top, "f", ["i32"], ["i32"], (b, [x]) => {
        const dest = b.block.parent.addBlock();
        cf.br(b, { dest });
        b.moveToEnd(dest);
        return [arith.addi(b, { lhs: x, rhs: x })];
      });
    }, 21);
    expect(result).toBe(42);
  });

  test("a terminator that is there stays the only one, but an unregistered op is none", () => {
    const top = Builder.atEnd(Module.empty(testContext({ allowUnregisteredDialects: true })).body);
    const names = (fn: func.FuncOperation) => fn.body.blocks[0]!.operations.map(({ name }) => name);
    expect(names(func.define(top, "f", [], [], (b) => void func.return(b)))).toEqual([
      "func.return",
    ]);
    expect(names(func.define(top, "g", [], [], (b) => void b.create("my.op")))).toEqual([
      "my.op",
      "func.return",
    ]);
  });

  test("the body inherits the location", () => {
    const { top, context } = inFunction();
    top.location = Location.file(context, "f.ts", 1, 1);
    const entry = func.define(top, "f", ["i1"], ["i8"], (b) => [arith.literal(b, 1, "i8")]).body
      .blocks[0]!;
    for (const part of [...entry.arguments, ...entry.operations])
      expect(part.location).toBe(top.location);
  });

  test("a callback's exception comes out unchanged, and leaves no op behind", () => {
    const { top, module } = inFunction();
    const failure = new Error("mine");
    expect(
      thrownBy(() =>
        func.define(top, "f", [], [], () => {
          throw failure;
        }),
      ),
    ).toBe(failure);
    expect(() => func.define(top, "f", [], [], (async () => []) as any)).toThrow(
      /body must be synchronous/,
    );
    expect(() => func.define(top, "f", [], [], () => [1] as any)).toThrow(
      /the result of body\[0\] must be a Value/,
    );
    expect(module.lookup("f")).toBeUndefined();
  });

  test("wrong results are the verifier's to report", () => {
    const { top, module } = inFunction();
    func.define(top, "f", [], ["i32"], () => []);
    expect(() => module.verify()).toThrow(VerificationError);
  });

  test("declare makes a private function with no body", () => {
    expect(func.declare(inFunction().top, "sin", ["f32"], ["f32"]).toString()).toBe(
      "func.func private @sin(f32) -> f32",
    );
  });
});

describe("arith.literal", () => {
  test.each([
    [true, "i1", "true"],
    [255, "i8", "-1 : i8"],
    [2n ** 100n, "i128", `${2n ** 100n} : i128`],
    [7, "index", "7 : index"],
    [0.5, "bf16", "5.000000e-01 : bf16"],
    [3, "vector<2xi32>", "dense<3> : vector<2xi32>"],
    [Int16Array.of(1, 2), "tensor<2xi16>", "dense<[1, 2]> : tensor<2xi16>"],
  ])("makes %s as %s", (value, type, text) => {
    const { owner } = arith.literal(inFunction().b, value, type);
    expect(String((owner as arith.ConstantOperation).value)).toBe(text);
  });

  test("refuses what does not fit", () => {
    const { b } = inFunction();
    expect(() => arith.literal(b, 256, "i8")).toThrow(RangeError);
    expect(() => arith.literal(b, 0.5, "i32")).toThrow(RangeError);
    expect(() => arith.literal(b, "1" as any, "f32")).toThrow(TypeError);
    expect(() => arith.literal(b, 1, "!llvm.ptr")).toThrow(TypeError);
  });
});

describe("scf", () => {
  test("forLoop carries values, and numbers take the type of the other bounds", () => {
    const result = run((top) => {
      func.define(top, "f", ["i32"], ["i32"], (b, [n]) =>
        scf.forLoop(
          b,
          { from: 1, to: n, step: 2, carry: [arith.literal(b, 0, "i32")] },
          (inner, i, [sum]) => [arith.addi(inner, { lhs: sum, rhs: i })],
        ),
      );
    }, 10);
    expect(result).toBe(25);
  });

  test("forLoop counts in index by default, and leaves nothing behind for a wrong bound", () => {
    const { b, module } = inFunction();
    expect(() => scf.forLoop(b, { from: 0, to: 0.5 }, () => {})).toThrow(/^to/);
    expect(b.block.operations).toHaveLength(1);
    expect(typesOf(scf.forLoop(b, { from: 0, to: 4 }, () => {}).operands)).toEqual([
      "index",
      "index",
      "index",
    ]);
    module.verify();
  });

  test("ifElse has the results of its branches, which can call the function they are in", () => {
    const result = run((top) => {
      func.define(top, "f", ["i32"], ["i32"], (b, [n]) => {
        const one = arith.literal(b, 1, "i32");
        return scf.ifElse(
          b,
          arith.cmpi(b, { predicate: "sle", lhs: n, rhs: one }),
          () => [one],
          (inner) => {
            const rest = func.call(inner, {
              callee: "f",
              operands: [arith.subi(inner, { lhs: n, rhs: one })],
            });
            return [arith.muli(inner, { lhs: n, rhs: rest })];
          },
        ).results;
      });
    }, 5);
    expect(result).toBe(120);
  });

  test("the second branch is optional", () => {
    const {
      b,
      module,
      args: [condition],
    } = inFunction("i1");
    expect(scf.ifElse(b, condition, () => {}).elseRegion.blocks).toEqual([]);
    module.verify();
  });

  test("whileLoop runs while its condition holds", () => {
    const result = run(
      (top) => {
        func.define(top, "f", ["i32", "i32"], ["i32", "i32"], (b, args) =>
          scf.whileLoop(
            b,
            args,
            (inner, [, y]) =>
              arith.cmpi(inner, { predicate: "ne", lhs: y, rhs: arith.literal(inner, 0, "i32") }),
            (inner, [x, y]) => [y, arith.remsi(inner, { lhs: x, rhs: y })],
          ),
        );
      },
      84,
      36,
    );
    expect(result).toEqual([12, 0]);
  });
});

test("linalg.generic, map and reduce take a body", () => {
  const result = run(
    (top) => {
      func.define(top, "f", ["tensor<3xf32>"], ["tensor<f32>"], (b, [x]) => {
        const map = "affine_map<(i) -> (i)>";
        const squares = linalg.generic(
          b,
          { inputs: [x], outputs: [x], indexingMaps: [map, map], iteratorTypes: ["parallel"] },
          (inner, [e]) => [arith.mulf(inner, { lhs: e, rhs: e })],
        );
        const negated = linalg.map(b, { inputs: [squares], init: x }, (inner, [e]) => [
          arith.negf(inner, { operand: e }),
        ]);
        return linalg.reduce(
          b,
          { inputs: [negated], inits: [arith.literal(b, 0, "tensor<f32>")], dimensions: [0] },
          (inner, [e, sum]) => [arith.addf(inner, { lhs: e, rhs: sum })],
        );
      });
    },
    Float32Array.of(1, 2, 3),
  );
  expect(result).toMatchObject({ data: Float32Array.of(-14) });
});
