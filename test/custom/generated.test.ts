import { readFileSync } from "node:fs";
import { Builder, Module, ParseError, VerificationError } from "mlir-ts";
import * as func from "mlir-ts/dialects/func";
import { describe, expect, test } from "vitest";
import { find, testContext } from "../support/ir.js";
import { after, contextWith, generate, namesAfter } from "./support.js";

const { module: demo, warnings } = await generate(
  "demo",
  readFileSync(new URL("Demo.td", import.meta.url), "utf8"),
);

const inFunction = (body: string): string =>
  `func.func @f(%i: i32, %n: index, %t: tensor<4xf32>, %r: !demo.ref<i32>, %k: !demo.token) {
    ${body}
    return
  }`;

const everyFormat = `module {
  func.func @f(%arg0: i32, %arg1: index, %arg2: tensor<4xf32>, %arg3: !demo.ref<i32, 3>, %arg4: !demo.token) {
    %0 = demo.constant {note} 7 : i32
    %1 = demo.add %0, %arg0 : i32
    %2 = demo.add %0, %1 flags<quick, dirty> {note = 1 : i64} : i32
    %3 = demo.compare eq, %1, %2 : i32
    %4 = demo.random
    %5 = demo.load aligned %arg3 : <i32, 3> -> i32
    demo.store %5, %arg3 : i32, !demo.ref<i32, 3>
    %6 = demo.extract %arg2[1, 2] by 4 : tensor<4xf32>
    %7:2 = demo.call @g(%arg0, %6) : (i32, f32) -> (i1, i8)
    demo.call @g() : () -> ()
    demo.launch after %arg4[%arg1, %arg1] tile <rows = -2, label = "a\\22b", depth = 1 : i8>
    demo.launch[] whole
    %8:2 = demo.pair %arg0, %6, %3 : i32, f32, i1 to i8, i16
    %9 = demo.scope -> i32 {
      demo.yield %arg0 : i32
    } finally {
    }
    demo.scope {
    }
    return
  }
  demo.library {
    demo.kernel "private" @k attributes {note} {
      demo.jump ^bb1
    ^bb1:  // pred: ^bb0
      demo.yield
    }
  }
}
`;

test("nothing in it needs C++", () => {
  expect(warnings).toEqual([]);
});

describe("formats", () => {
  test("print what they parse", () => {
    expect(Module.parse(contextWith(demo), everyFormat).toString()).toBe(everyFormat);
  });

  test("agree with the generic form and with bytecode, in another context", () => {
    const module = Module.parse(contextWith(demo), everyFormat);
    const generic = module.print({ generic: true });
    expect(generic).toContain(`"demo.add"(%0, %arg0) <{flags = #demo.flags<none>}>`);
    expect(generic).toContain("operandSegmentSizes = array<i32: 1, 2>");
    for (const form of [generic, module.toBytecode(), module.toBytecode({ version: 1 })]) {
      expect(Module.parse(contextWith(demo), form).toString()).toBe(everyFormat);
    }
  });

  test("bytecode can be read, and written back, without the dialect", () => {
    const bytes = Module.parse(
      contextWith(demo),
      inFunction("demo.add %i, %i flags<quick> : i32"),
    ).toBytecode();
    const opaque = Module.parse(testContext({ allowUnregisteredDialects: true }), bytes);
    expect(Module.parse(contextWith(demo), opaque.toBytecode()).toString()).toContain(
      "flags<quick>",
    );
  });

  test.each([
    ["demo.add %i %i : i32", "expected ','"],
    ["demo.add %i, : i32", "expected an SSA operand for 'rhs'"],
    ["demo.add %i, %i :", "expected a type for 'result'"],
    ["demo.add %i, %i flags<slow> : i32", "expected one of: none, quick, dirty"],
    ["demo.compare gt, %i, %i : i32", "expected one of: lt, eq"],
    ["demo.extract %i[0] : i32", "cannot tell the type of 'result'"],
    ["demo.pair %i, %i : i32 to i1, i1", "2 operands present, but expected 1"],
    ["demo.pair %i : i32 to i1", "result count (1) does not match"],
    ["demo.call @g(%i) : () -> ()", "number of operands and types do not match"],
    ["demo.launch[] tile <rows = 1>", "missing parameter 'label'"],
    ['demo.launch[] tile <rows = 1, label = "", depth = 1.0>', "parameter 'depth' must be"],
  ])("%s is refused", (op, message) => {
    const parse = () => Module.parse(contextWith(demo), inFunction(op));
    expect(parse).toThrow(ParseError);
    expect(parse).toThrow(message);
  });

  test("no text that is cut short, or lacks a token, ends the process", () => {
    const context = contextWith(demo);
    let refused = 0;
    for (const { index, 0: token } of everyFormat.matchAll(/\w+|\S/g)) {
      for (const rest of ["", everyFormat.slice(index + token.length)]) {
        try {
          Module.parse(context, everyFormat.slice(0, index) + rest).toString();
        } catch (error) {
          expect(error instanceof ParseError || error instanceof VerificationError).toBe(true);
          refused++;
        }
      }
    }
    expect(refused).toBeGreaterThan(0);
  });
});

describe("the verifier", () => {
  test.each([
    ['"demo.add"(%i) : (i32) -> i32', "expected 2 operands, but found 1"],
    ['"demo.add"(%n, %n) : (index, index) -> index', "operand #0 must be integer, but got 'index'"],
    [
      '"demo.add"(%i, %i) : (i32, i32) -> i64',
      "requires the same type for all operands and results",
    ],
    ['"demo.add"(%i, %i) <{flags = 1}> : (i32, i32) -> i32', "attribute 'flags' failed to satisfy"],
    ['"demo.random"() : () -> i64', "result #0 must be 32-bit signless integer"],
    ['"demo.random"() : () -> ()', "requires one result"],
    ['"demo.random"() ({}) : () -> i32', "requires zero regions"],
    ['"demo.constant"() : () -> i32', "requires attribute 'value'"],
    ['"demo.constant"() <{value = 1}> : () -> i32', "all of {value, result} have same type"],
    ['"demo.compare"(%i, %i) <{order = 2 : i32}> : (i32, i32) -> i1', "attribute 'order' failed"],
    [
      '"demo.compare"(%i, %n) <{order = 0 : i32}> : (i32, index) -> i1',
      "requires all operands to have the same type",
    ],
    ['"demo.load"(%k) : (!demo.token) -> i1', "operand #0 must be"],
    ["demo.extract %t[] : tensor<4xf32>", "with at least 1 elements"],
    ["demo.extract %t[0] by 0 : tensor<4xf32>", "whose value is positive"],
    [
      '"demo.extract"(%t) <{position = array<i64: 0>}> : (tensor<4xf32>) -> f64',
      "result is an element of source",
    ],
    ['"demo.launch"(%n) : (index) -> ()', "requires attribute 'operandSegmentSizes'"],
    [
      '"demo.launch"(%n) <{operandSegmentSizes = array<i32: 1>}> : (index) -> ()',
      "must be an array of 2 i32",
    ],
    [
      '"demo.launch"(%n) <{operandSegmentSizes = array<i32: 0, 2>}> : (index) -> ()',
      "operand count (1) does not match",
    ],
    [
      '"demo.launch"(%n) <{operandSegmentSizes = array<i32: -1, 2>}> : (index) -> ()',
      "cannot have -1 elements",
    ],
    [
      '"demo.launch"(%k, %k) <{operandSegmentSizes = array<i32: 2, 0>}> : (!demo.token, !demo.token) -> ()',
      "cannot have 2 elements",
    ],
    ['"demo.scope"() ({}, {}) : () -> ()', "region #0 ('body') failed to verify constraint"],
    [
      '"demo.scope"() ({ llvm.unreachable }, {}) : () -> ()',
      "expects regions to end with 'demo.yield'",
    ],
    ["scf.execute_region { demo.yield }", "expects parent op 'demo.scope' or 'demo.kernel'"],
    ["demo.scope { demo.yield \n demo.yield }", "must be the last operation"],
    [
      "demo.library { demo.kernel @k { demo.yield %i : i32 } }",
      "using value defined outside the region",
    ],
    ["demo.library { demo.kernel @k {} demo.kernel @k {} }", "redefinition of symbol named 'k'"],
    ["demo.kernel @k {}", "symbol's parent must have the SymbolTable trait"],
  ])("refuses %s", (op, message) => {
    const parse = () => Module.parse(contextWith(demo), inFunction(op));
    expect(parse).toThrow(VerificationError);
    expect(parse).toThrow(message);
  });

  test("lets a graph region use a value before its definition", () => {
    const text = "demo.library { %a = demo.negate %b : i32 \n %b = demo.random }";
    expect(Module.parse(contextWith(demo), text).body.operations).toHaveLength(1);
  });
});

describe("upstream's passes", () => {
  const run = (pipeline: string, body: string) =>
    namesAfter(contextWith(demo), pipeline, inFunction(body)).slice(1, -1);

  test("cse removes an unused Pure op, and keeps an impure one", () => {
    expect(run("cse", "demo.add %i, %i : i32 \n demo.random")).toEqual(["demo.random"]);
  });

  test("cse merges ops whose attributes are equal and whose operands commute", () => {
    const body = `%x = demo.random
      %a = demo.add %i, %x : i32
      %b = demo.add %x, %i : i32
      %c = demo.add %x, %i flags<quick> : i32
      demo.call @g(%a, %b, %c) : (i32, i32, i32) -> ()`;
    expect(run("cse", body)).toEqual(["demo.random", "demo.add", "demo.add", "demo.call"]);
  });

  test("cse merges reads, but not across a write", () => {
    const load = (name: string) => `%${name} = demo.load %r : <i32> -> i32`;
    const body = [
      load("a"),
      load("b"),
      "demo.store %b, %r : i32, !demo.ref<i32>",
      load("c"),
      "demo.call @g(%a, %c) : (i32, i32) -> ()",
    ];
    expect(run("cse", body.join("\n"))).toEqual([
      "demo.load",
      "demo.store",
      "demo.load",
      "demo.call",
    ]);
  });

  test("an op with recursive effects goes only if its body has none", () => {
    expect(run("canonicalize", "demo.scope {} \n demo.scope { demo.random }")).toEqual([
      "demo.scope",
      "demo.random",
      "demo.yield",
    ]);
  });

  test("canonicalize sees constants, moves them right, and cancels an involution", () => {
    const text = after(
      contextWith(demo),
      "canonicalize",
      inFunction(`
      %two = demo.constant 2 : i32
      %four = arith.addi %two, %two : i32
      %a = demo.negate %i : i32
      %b = demo.negate %a : i32
      %sum = demo.add %four, %b : i32
      demo.call @g(%sum) : (i32) -> ()`),
    );
    expect(text).toContain("demo.add %arg0, %c4_i32 : i32");
  });

  test("a Pure op is hoisted out of a loop", () => {
    const body = "scf.for %j = %n to %n step %n { %a = demo.negate %i : i32 \n demo.random }";
    expect(run("loop-invariant-code-motion", body)).toEqual([
      "demo.negate",
      "scf.for",
      "demo.random",
      "scf.yield",
    ]);
  });

  test("symbol-dce removes a private symbol that nothing uses", () => {
    const text =
      'demo.kernel "private" @unused {} demo.kernel "private" @used {} demo.kernel @main { demo.call @used() : () -> () \n demo.yield }';
    const left = after(contextWith(demo), "symbol-dce", text);
    expect(left.match(/kernel.* @\w+/g)).toEqual(['kernel "private" @used', "kernel @main"]);
  });

  test("a pass can be anchored on an isolated op", () => {
    const text = "demo.kernel @k { %0 = demo.constant 1 \n demo.yield }";
    expect(namesAfter(contextWith(demo), "builtin.module(demo.kernel(cse))", text)).toEqual([
      "demo.kernel",
      "demo.yield",
    ]);
  });

  test("a function that holds such ops can be inlined", () => {
    const text = `func.func private @g() { demo.scope { demo.random } \n return } func.func @f() { call @g() : () -> () \n return }`;
    expect(after(contextWith(demo), "inline", text)).not.toContain("@g");
  });
});

describe("the classes", () => {
  test("build, infer and read ops", () => {
    const context = contextWith(demo);
    const module = Module.empty(context);
    func.define(Builder.atEnd(module.body), "f", ["i32", "tensor<2xf64>"], ["i1"], (b, [x, t]) => {
      const sum = demo.add(b, {
        lhs: x,
        rhs: demo.constant(b, { value: 3, result: "i32" }),
        flags: ["dirty"],
      });
      expect(sum.flags).toEqual(["dirty"]);
      expect(String(demo.extract(b, { source: t, position: [0] }).result.type)).toBe("f64");
      expect(() => demo.negate(b, { input: t })).toThrow("operand #0 must be integer");
      demo.launch(b, { tile: demo.TileAttribute.get(context, { rows: 2, label: "x" }) });
      return [demo.compare(b, { order: "lt", lhs: sum, rhs: x })];
    });
    module.verify();
    const parsed = Module.parse(context, module.toString());
    expect(find(parsed, "demo.compare")).toBeInstanceOf(demo.CompareOperation);
    expect(find(parsed, "demo.compare")).toHaveProperty("order", "lt");
    expect(find(parsed, "demo.launch")).toHaveProperty("tile.rows", 2n);
    expect(find(parsed, "demo.add").hasTrait("Commutative")).toBe(true);
  });

  test("make and read types, in which a default has one form", () => {
    const context = contextWith(demo);
    const ref = demo.RefType.get(context, { element: "f32", space: 3 });
    expect(ref).toBe(context.type("!demo.ref<f32, 3>"));
    expect([String(ref.element), ref.space]).toEqual(["f32", 3]);
    expect(context.type("!demo.ref<f32, 0>")).toBe(demo.RefType.get(context, { element: "f32" }));
    expect(() => context.type("!demo.ref<f32, -1>")).toThrow(ParseError);
    expect(context.type("!demo.token")).toBeInstanceOf(demo.TokenType);
  });
});
