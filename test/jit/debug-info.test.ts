import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { compileToObject, Module } from "mlir-ts";
import { afterEach, expect, test } from "vitest";
import { runCommand, temporaryFolder } from "../support/child.js";
import { hasGdb, perfMapOf, runToBreakpoint } from "../support/debugger.js";
import { testContext } from "../support/ir.js";
import { compileText, doubling, floats } from "./support.js";

const perfMap = perfMapOf(process.pid);
afterEach(() => rmSync(perfMap, { force: true }));

const mixed = `llvm.mlir.global external @total(0 : i32) : i32
llvm.func @add(%x: i32) {
  %p = llvm.mlir.addressof @total : !llvm.ptr loc(unknown)
  llvm.store volatile %x, %p : i32, !llvm.ptr loc(fused["name"("first.c":5:1), "first.c":9:1])
  llvm.store volatile %x, %p : i32, !llvm.ptr loc(callsite("other \\22file.c":7:1 at "first.c":6:1))
  llvm.store volatile %x, %p : i32, !llvm.ptr loc(callsite(unknown at "second.c":8:1))
  llvm.return loc(unknown)
} loc(unknown)
#file = #llvm.di_file<"own.c" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#own = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "ownName", file = #file, subprogramFlags = Definition, type = #llvm.di_subroutine_type<>>
llvm.func @main() -> i32 {
  %x = llvm.mlir.constant(0 : i32) : i32
  llvm.call @add(%x) : (i32) -> () loc(unknown)
  llvm.return %x : i32 loc("own.c":3:1)
} loc(fused<#own>["own.c":1:1])`;

test("an object has line tables only when asked, and the module stays as it was", () => {
  const module = Module.parse(testContext(), "func.func @f() { return }", { filename: "a.mlir" });
  const before = module.print({ locations: true });
  const hasLines = (debugInfo?: boolean) =>
    Buffer.from(compileToObject(module, { debugInfo })).includes("debug_line");
  expect([hasLines(), hasLines(true)]).toEqual([false, true]);
  expect(module.print({ locations: true })).toBe(before);
  expect(() => hasLines(1 as never)).toThrow("debugInfo must be a boolean");
});

test.skipIf(!hasGdb).each([
  ["second.c:8", true, /#0 +add \(\) at \S*second.c:8\n#1 .*ownName/],
  ["first.c:5", false, /#0 +add \(\) at \S*first.c:5\n#1 .*ownName/],
])("gdb stops at %s, among locations of every kind", (line, optimize, expected) => {
  using folder = temporaryFolder();
  const object = compileToObject(Module.parse(testContext(), mixed), { debugInfo: true, optimize });
  const executable = join(folder.path, "a");
  expect(runCommand("cc", [folder.write("a.o", object), "-o", executable]).status).toBe(0);
  expect(runToBreakpoint(line, [executable])).toMatch(expected);
});

test("a subprogram needs no type", () => {
  const text = mixed.replace(", type = #llvm.di_subroutine_type<>", "");
  expect(text).not.toBe(mixed);
  const object = compileToObject(Module.parse(testContext(), text), { optimize: false });
  expect(Buffer.from(object).includes("ownName")).toBe(true);
  for (const debugInfo of [false, true]) {
    using program = compileText(text, { debugInfo, optimize: false });
    expect(program.function("main")()).toBe(0);
  }
});

test("perf's map is written only when asked, and has each function's address", () => {
  compileText(mixed).dispose();
  expect(existsSync(perfMap)).toBe(false);
  using program = compileText(mixed, { debugInfo: true });
  const start = program.address("add").address.toString(16);
  expect(readFileSync(perfMap, "utf8")).toMatch(new RegExp(`^${start} [0-9a-f]+ add$`, "m"));
});

test("kernels, imports and checks work as without it", async () => {
  const f = doubling("tensor<?xf32>", { debugInfo: true, threads: 2 });
  expect((await f.async(floats(1, 2))).data).toEqual(floats(2, 4));
  using program = compileText(
    `func.func private @divisor() -> i32
    func.func @f(%x: i32) -> i32 {
      %y = call @divisor() : () -> i32
      %z = arith.divsi %x, %y : i32
      return %z : i32
    }`,
    { debugInfo: true, checked: true, imports: { divisor: () => 0 } },
  );
  expect(() => program.function("f")(1)).toThrow("test.mlir:4:12");
});
