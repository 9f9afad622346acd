import {
  InvalidHandleError,
  MlirError,
  Module,
  ParseError,
  VerificationError,
  StringAttribute,
  SymbolRefAttribute,
} from "mlir-ts";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/child.js";
import { arithmetic, arithmeticText, testContext } from "../support/ir.js";

test("an empty module is valid, and so is empty text", () => {
  const context = testContext();
  expect(String(Module.empty(context))).toBe("module {\n}\n");
  expect(Module.parse(context, "").body.operations).toEqual([]);
});

test("every builtin.module is a Module", () => {
  const inner = Module.parse(testContext(), "module { module @inner {} }").lookup("inner");
  expect(inner).toBeInstanceOf(Module);
  expect(inner!.clone()).toBeInstanceOf(Module);
});

test.each([
  ["a BOM", `\uFEFF${arithmeticText}`],
  ["CRLF", `// note\r\n${arithmeticText.replaceAll("\n", "\r\n")}`],
  ["no final newline", arithmeticText.trimEnd()],
  ["a final comment", `${arithmeticText}// end`],
  ["tabs", arithmeticText.replaceAll(" ", "\t")],
])("text with %s reads like clean text", (_, text) => {
  using folder = temporaryFolder();
  const context = testContext();
  expect(String(Module.parse(context, text))).toBe(arithmeticText);
  expect(String(Module.read(context, folder.write("a.mlir", text)))).toBe(arithmeticText);
});

test("bytecode round-trips in every version, with locations", () => {
  const { context, module } = arithmetic();
  for (const version of [undefined, 5]) {
    const copy = Module.parse(context, module.toBytecode({ version }));
    expect(copy.print({ locations: true })).toBe(module.print({ locations: true }));
  }
});

test("every truncation of bytecode is refused", () => {
  const { context, module } = arithmetic();
  const bytes = module.toBytecode();
  for (let length = 1; length < bytes.length; length++) {
    expect(() => Module.parse(context, bytes.subarray(0, length))).toThrow(ParseError);
  }
});

test("LLVM bitcode is refused", () => {
  const bitcode = Uint8Array.of(0x42, 0x43, 0xc0, 0xde, 0x35, 0x14, 0, 0);
  expect(() => Module.parse(testContext(), bitcode)).toThrow(ParseError);
});

test("resources of no dialect are kept", () => {
  const context = testContext();
  const text = 'module {}\n{-# external_resources: { tool: { note: "kept" } } #-}';
  const module = Module.parse(context, text);
  expect(String(module)).toContain('note: "kept"');
  expect(String(Module.parse(context, module.clone().toBytecode()))).toContain('note: "kept"');
});

test("invalid IR prints in generic form, and is not written as bytecode", () => {
  const { module, ret } = arithmetic();
  expect(String(module)).toBe(arithmeticText);
  ret.erase();
  expect(String(module)).toContain('"arith.addi"(%arg0, %arg1)');
  expect(() => module.toBytecode()).toThrow(VerificationError);
});

test("an op that uses outside values is not written as bytecode", () => {
  expect(() => arithmetic().add.toBytecode()).toThrow("from outside itself");
});

test("disposing of a module ends the detached ops that use its values, and no others", () => {
  const { module, add, b } = arithmetic();
  const user = add.clone();
  const usersUser = b.create("arith.addi", { operands: [user, user] }).detach();
  const loose = b.create("arith.constant", { attributes: { value: "1 : i32" } }).detach();
  module.dispose();
  module.dispose();
  expect([user.isValid, usersUser.isValid, loose.isValid]).toEqual([false, false, true]);
  expect(() => add.name).toThrow(InvalidHandleError);
  expect(() => add.name).toThrow("'arith.addi' is no longer valid: its module was disposed of");
  expect(String(loose)).toBe("%c1_i32 = arith.constant 1 : i32");
});

test("a module is disposed of even while it uses a detached op that uses it", () => {
  const { module, add } = arithmetic();
  add.detach();
  module.dispose();
  expect([module.isValid, add.isValid]).toEqual([false, false]);
});

test("a use from another module is an error, and nothing is lost", () => {
  const first = arithmetic();
  const second = arithmetic(first.context);
  second.add.setOperand(0, first.x);
  expect(() => second.module.verify()).toThrow(VerificationError);
  expect(() => first.module.dispose()).toThrow(MlirError);
  expect(String(first.module)).toBe(arithmeticText);
  second.module.dispose();
  expect(first.x.uses).toHaveLength(1);
});

test("a function moved to another module outlives its first", () => {
  const { context, module, f, add } = arithmetic();
  const other = Module.empty(context);
  other.body.append(f.detach());
  module.dispose();
  expect(String(other)).toBe(arithmeticText);
  expect(add.parent).toBe(other.lookup("f"));
});

test("lookup takes a symbol's name or reference as attributes give them", () => {
  const context = testContext();
  const module = Module.parse(context, "module { module @outer { module @inner {} } }");
  const outer = module.body.operations[0] as Module;
  expect(module.lookup(StringAttribute.get(context, "outer"))).toBe(outer);
  expect(module.lookup(SymbolRefAttribute.get(context, "outer"))).toBe(outer);
  expect(module.lookup(SymbolRefAttribute.get(context, "outer", ["inner"]))).toBe(
    outer.lookup("inner"),
  );
  expect(() => module.lookup(3 as any)).toThrow("symbol must be a name");
});
