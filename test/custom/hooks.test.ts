import { readFileSync } from "node:fs";
import {
  applyPatterns,
  Builder,
  canonicalizationPatterns,
  Context,
  defineDialect,
  defineHooks,
  type Hooks,
  IntegerAttribute,
  IntegerType,
  InvalidHandleError,
  Module,
  type Operation,
  PassManager,
  RankedTensorType,
  VerificationError,
} from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import { describe, expect, test, vi } from "vitest";
import { find, testContext, thrownBy } from "../support/ir.js";
import { after, contextWith, generate } from "./support.js";

function calculator() {
  return defineDialect("calc", {
    operations: {
      add: {
        operands: { lhs: IntegerType, rhs: IntegerType },
        results: { sum: IntegerType },
        traits: ["Pure", "SameOperandsAndResultType"],
        format: "$lhs `,` $rhs attr-dict `:` type($sum)",
      },
      swap: {
        operands: { a: "i32", b: "i32" },
        results: { c: "i32", d: "i32" },
        traits: ["Pure"],
        format: "operands attr-dict",
      },
      stack: {
        operands: { items: { variadic: IntegerType } },
        attributes: { padding: { holds: "i64", default: 0 } },
        results: { stacked: RankedTensorType },
        traits: ["InferTypeOpInterface"],
        format: "$items attr-dict `:` type($items)",
      },
    },
  });
}

type Add = ReturnType<ReturnType<typeof calculator>["add"]>;

function withAdd(hooks: Hooks<Add>): Context {
  const calc = calculator();
  defineHooks(calc.AddOperation, hooks);
  return contextWith(calc);
}

const sum = (rhs: string, name = "f") => `func.func @${name}(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %sum = calc.add %two, ${rhs} : i32
  return %sum : i32
}`;

describe("verify", () => {
  const differ: Hooks<Add> = {
    verify: (op) => (op.lhs === op.rhs ? "needs two values" : undefined),
  };

  test("reports its message at the op", () => {
    const error = thrownBy(() =>
      Module.parse(withAdd(differ), sum("%two"), { filename: "a.mlir" }),
    );
    expect(error).toBeInstanceOf(VerificationError);
    expect(error.message).toContain("a.mlir:4:10: error: 'calc.add' op needs two values");
  });

  test("runs for every op with threads on: when parsing, between passes and in the background", async () => {
    const calc = calculator();
    let calls = 0;
    defineHooks(calc.AddOperation, { verify: (op) => (calls++, differ.verify!(op)) });
    const context = testContext({ threads: true });
    context.loadDialect(calc.dialect);
    const text = Array.from({ length: 64 }, (_, index) => sum("%x", `f${index}`)).join("\n");
    const module = Module.parse(context, text);
    expect(calls).toBe(64);
    await PassManager.parse(context, "func.func(cse)").runAsync(module);
    expect(calls).toBeGreaterThanOrEqual(128);

    const breaks = `func.func @g(%x: i32) -> i32 {
      %a = arith.addi %x, %x : i32
      %b = arith.addi %x, %x : i32
      %sum = calc.add %a, %b : i32
      return %sum : i32
    }`;
    const cse = PassManager.parse(context, "func.func(cse)");
    expect(() => cse.run(Module.parse(context, text + breaks))).toThrow("needs two values");
    await expect(cse.runAsync(Module.parse(context, text + breaks))).rejects.toThrow(
      "needs two values",
    );
  });

  test("sees only ops that are valid otherwise", () => {
    const context = withAdd({ verify: () => expect.unreachable() });
    expect(() => Module.parse(context, '"calc.add"() : () -> i32')).toThrow("expected 2 operands");
  });

  test("lets its exception out unchanged, and the context goes on", () => {
    const thrown = new Error("mine");
    let throws = true;
    const context = withAdd({
      verify() {
        if (throws) throw thrown;
      },
    });
    expect(thrownBy(() => Module.parse(context, sum("%x")))).toBe(thrown);
    throws = false;
    expect(Module.parse(context, sum("%x")).isValid).toBe(true);
  });

  test("may print and verify its op, but not change or free the IR", () => {
    const outcomes: unknown[] = [];
    const context = withAdd({
      verify(op) {
        op.verify();
        outcomes.push(op.toString());
        const changes = [
          () => op.setOperand(0, op.rhs),
          () => op.parent!.erase(),
          () => op.context.dispose(),
        ];
        outcomes.push(...changes.map((change) => thrownBy(change) instanceof Error));
      },
    });
    Module.parse(context, sum("%x"));
    expect(outcomes).toEqual(["%0 = calc.add %c2_i32, %arg0 : i32", true, true, true]);
  });

  test("ends the handles that it was the first to see, and no others", () => {
    const seen: Operation[] = [];
    const module = Module.parse(withAdd({ verify: (op) => void seen.push(op) }), sum("%x"));
    expect(() => seen[0]!.operands).toThrow(InvalidHandleError);
    const add = find(module, "calc.add");
    const detached = add.clone();
    module.verify();
    expect(seen[1]).toBe(add);
    expect([add.isValid, detached.isValid]).toEqual([true, true]);
  });

  test("keeps no handle to what stands around a detached op", () => {
    const parents: (Operation | undefined)[] = [];
    const module = Module.parse(
      withAdd({ verify: (op) => void parents.push(op.parent) }),
      sum("%x"),
    );
    find(module, "calc.add").clone().verify();
    expect(parents[1]?.isValid ?? false).toBe(false);
  });

  test.each([[false], [Promise.resolve()]])("must not give %s", (result) => {
    expect(() => Module.parse(withAdd({ verify: () => result as never }), sum("%x"))).toThrow(
      TypeError,
    );
  });
});

describe("fold", () => {
  const folds: Hooks<Add> = {
    fold(op, { lhs, rhs }) {
      if (!(rhs instanceof IntegerAttribute)) return undefined;
      if (rhs.value === 0n) return op.lhs;
      return lhs instanceof IntegerAttribute ? lhs.value + rhs.value : undefined;
    },
  };

  test("is called by canonicalize, for a constant or for a value", () => {
    const context = withAdd(folds);
    expect(after(context, "canonicalize", sum("%two"))).toContain("return %c4_i32");
    expect(after(context, "canonicalize", sum("%zero"))).toContain("return %c2_i32");
    expect(after(context, "canonicalize", sum("%x"))).toContain("calc.add");
  });

  test("is called by sccp, by applyPatterns and in the background", async () => {
    const context = withAdd(folds);
    expect(after(context, "sccp", sum("%two"))).toContain("return %c4_i32");
    const [first, second] = [
      Module.parse(context, sum("%two")),
      Module.parse(context, sum("%two")),
    ];
    applyPatterns(first, []);
    await PassManager.parse(context, "canonicalize").runAsync(second);
    expect([first, second].map((module) => module.toString().includes("return %c4_i32"))).toEqual([
      true,
      true,
    ]);
  });

  test("makes the dialect's own constant, for a dialect from TableGen", async () => {
    const { module: demo } = await generate(
      "demo",
      readFileSync(new URL("Demo.td", import.meta.url), "utf8"),
    );
    defineHooks(demo.AddOperation, folds as Hooks);
    expect(after(contextWith(demo), "canonicalize", sum("%two").replace("calc", "demo"))).toContain(
      "demo.constant 4 : i32",
    );
  });

  test("replaces several results", () => {
    const calc = calculator();
    defineHooks(calc.SwapOperation, { fold: (op) => [op.b, 7] });
    const text =
      "func.func @f(%a: i32, %b: i32) -> (i32, i32) { %s:2 = calc.swap %a, %b \n return %s#0, %s#1 : i32, i32 }";
    expect(after(contextWith(calc), "canonicalize", text)).toContain("return %arg1, %c7_i32");
  });

  test("leaves an op that folds to itself", () => {
    expect(after(withAdd({ fold: (op) => op }), "canonicalize", sum("%x"))).toContain("calc.add");
  });

  test.each<[string, Hooks<Add>["fold"]]>([
    ["must have the type i32, but has i64", (op) => op.context.attribute("1 : i64")],
    ["must have 1 items, but has 2", (op) => [op.lhs, op.rhs]],
    [
      "is a value of other IR",
      (op) => find(Module.parse(op.context, "%0 = arith.constant 1 : i32"), "arith.constant"),
    ],
    ["must be a Value", () => "one" as never],
    ["cannot be changed", (op) => arith.literal(Builder.before(op), 1, "i32")],
  ])("throws: %s", (message, fold) => {
    expect(() => after(withAdd({ fold }), "canonicalize", sum("%x"))).toThrow(message);
  });
});

describe("inferResults", () => {
  const calc = calculator();
  defineHooks(calc.StackOperation, {
    inferResults: ({ items, padding }) =>
      items[0] && RankedTensorType.get([items.length + Number(padding?.value)], items[0]),
  });
  const text = (op: string) => `%x = arith.constant 1 : i8 \n %s = ${op}`;

  test("serves the factory, the generic builder and the parser", () => {
    const module = Module.parse(contextWith(calc), text("calc.stack %x, %x : i8, i8"));
    const [b, x] = [Builder.atEnd(module.body), find(module, "arith.constant")];
    const ops = [
      find(module, "calc.stack"),
      calc.stack(b, { items: [x], padding: 4 }),
      b.create("calc.stack", { operands: [x] }),
    ];
    expect(ops.map((op) => String(op.asValue().type))).toEqual([
      "tensor<2xi8>",
      "tensor<5xi8>",
      "tensor<1xi8>",
    ]);
    expect(() => calc.stack(b)).toThrow("failed to infer");
  });

  test("is held against the types that an op has", () => {
    const parse = (type: string) =>
      Module.parse(contextWith(calc), text(`"calc.stack"(%x) : (i8) -> ${type}`));
    // The format leaves the type out, so it would be lost.
    expect(parse("tensor<?xi8>").toString()).toContain("-> tensor<?xi8>");
    expect(() => parse("tensor<2xi8>")).toThrow("inferred type(s) 'tensor<1xi8>' are incompatible");
  });

  test("never sees an attribute of the wrong kind", () => {
    expect(() =>
      Module.parse(contextWith(calc), text('calc.stack %x {padding = "x"} : i8')),
    ).toThrow("failed to infer");
  });
});

test("canonicalize applies a dialect's patterns, in the contexts that loaded it", () => {
  const context = withAdd({
    canonicalize(op, rewriter) {
      rewriter.replace(op, arith.addi(rewriter, { lhs: op.lhs, rhs: op.rhs }));
      return true;
    },
  });
  expect(after(context, "canonicalize", sum("%two"))).toContain("return %c4_i32");
  const module = Module.parse(context, sum("%x"));
  applyPatterns(module, [canonicalizationPatterns()]);
  expect(module.toString()).toContain("arith.addi");
  expect(after(contextWith(calculator()), "canonicalize", sum("%two"))).toContain("calc.add");
});

test("defineHooks refuses what would have no effect", () => {
  const calc = calculator();
  expect(() => defineHooks(arith.AddIOperation, {})).toThrow("operationClass must be");
  expect(() => defineHooks(calc.AddOperation, { verfy() {} } as never)).toThrow(
    'did you mean "verify"',
  );
  expect(() => defineHooks(calc.AddOperation, { fold: 1 } as never)).toThrow(
    "hooks.fold must be a function",
  );
  defineHooks(calc.AddOperation, { verify() {} });
  expect(() => defineHooks(calc.AddOperation, { verify() {} })).toThrow(
    "has a verify hook already",
  );
  contextWith(calc);
  expect(() => defineHooks(calc.SwapOperation, { verify() {} })).toThrow(
    "before its dialect is loaded",
  );
});

test("a dropped context is collected, even if its hooks refer to it", async () => {
  const reference = (() => {
    const context = new Context();
    const calc = calculator();
    defineHooks(calc.AddOperation, {
      verify: (op) => (op.context === context ? undefined : "is astray"),
    });
    context.loadDialect(calc.dialect);
    Module.parse(context, sum("%x"));
    return new WeakRef(context);
  })();
  // V8 holds on to a function for as long as it is optimizing it on another thread.
  await vi.waitFor(() => {
    gc!();
    expect(reference.deref() === undefined).toBe(true);
  }, 10_000);
});
