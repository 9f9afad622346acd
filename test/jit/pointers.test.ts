import { inspect } from "node:util";
import {
  type CompileOptions,
  ExecutionError,
  InvalidHandleError,
  Pointer,
  type Program,
} from "mlir-ts";
import { describe, expect, test, vi } from "vitest";
import { runProgram } from "../support/child.js";
import { compileText, functionOf, identity } from "./support.js";

const text = `llvm.mlir.global external @counter(7 : i32) : i32
llvm.mlir.global external constant @free("héllo\\00")
llvm.mlir.global internal @inner(0 : i32) : i32
llvm.mlir.global linkonce @spare(3 : i32) : i32
memref.global @table : memref<2xi16> = dense<[4, 5]>
llvm.func @qsort(!llvm.ptr, i64, i64, !llvm.ptr)
func.func private @hidden() { return }
func.func @swap(%a: !llvm.ptr, %b: !llvm.ptr) -> (!llvm.ptr, !llvm.ptr) { return %b, %a : !llvm.ptr, !llvm.ptr }
llvm.func @where() -> !llvm.ptr {
  %p = llvm.mlir.addressof @counter : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.func @plusCounter(%x: i32) -> i32 {
  %p = llvm.call @where() : () -> !llvm.ptr
  %n = llvm.load %p : !llvm.ptr -> i32
  %sum = llvm.add %x, %n : i32
  llvm.return %sum : i32
}
llvm.func @apply(%f: !llvm.ptr, %x: i32) -> i32 {
  %y = llvm.call %f(%x) : !llvm.ptr, (i32) -> i32
  llvm.return %y : i32
}
llvm.func @sort(%p: !llvm.ptr, %n: i64, %compare: !llvm.ptr) {
  %size = llvm.mlir.constant(4 : i64) : i64
  llvm.call @qsort(%p, %n, %size, %compare) : (!llvm.ptr, i64, i64, !llvm.ptr) -> ()
  llvm.return
}
llvm.func @byValue(%s: !llvm.struct<(ptr, i32)>) { llvm.return }`;

const load = (options?: CompileOptions) =>
  compileText(text, { pointers: true, optimize: false, ...options });
const named = (program: Program, name: string) => program.function<(...args: any[]) => any>(name);
const intAt = (pointer: Pointer) => pointer.view(Int32Array, 1)[0]!;
const program = load({ optimize: true });
const [swap, apply] = [named(program, "swap"), named(program, "apply")];

describe("a Pointer", () => {
  test("comes back for an array, a string, null and itself", () => {
    const array = Int32Array.of(1, 2, 3);
    const [string, pointer] = swap(array, "añb");
    pointer.offset(4).view(Int32Array, 2).fill(9);
    expect([...array]).toEqual([1, 9, 9]);
    expect([string.string(), string.offset(3n).string()]).toEqual(["añb", "b"]);
    const [nothing, same] = swap(pointer, null);
    expect([nothing, same.address]).toEqual([null, Pointer.from(array).address]);
    expect(same.view(Uint8Array, 1).buffer).toBe(array.buffer);
    expect(pointer.offset(3).view(Int16Array, 1)[0]).toBe(9 << 8);
  });

  test.each(["!llvm.ptr", "!llvm.ptr<1>"])("of type %s keeps all 64 bits", (type) => {
    const f = identity(type, { pointers: true });
    for (const address of [1n, 0xdead_beef_dead_beefn, 2n ** 64n - 1n])
      expect(f(Pointer.from(address)).address).toBe(address);
    expect(inspect(Pointer.from(-2n))).toBe("Pointer(0xfffffffffffffffe)");
  });

  test("is taken without the option too, which gives what it always gave", () => {
    using plain = load({ pointers: false });
    const array = Int32Array.of(1, 2);
    expect(named(plain, "swap")(Pointer.from(array).offset(4), null)).toEqual([
      undefined,
      Int32Array.of(2),
    ]);
    expect(named(plain, "where")().address).toBe(plain.address("counter").address);
    expect(() => plain.address("byValue")).toThrow("`pointers` is off");
  });

  test("reaches an import, even if it is only a handle", () => {
    const f = functionOf(
      `func.func private @next(!llvm.ptr) -> !llvm.ptr
      func.func @f(%p: !llvm.ptr) -> !llvm.ptr {
        %q = call @next(%p) : (!llvm.ptr) -> !llvm.ptr
        return %q : !llvm.ptr
      }`,
      { pointers: true, imports: { next: (p: Pointer | null) => p && p.offset(1) } },
    );
    expect([f(Pointer.from(41n)).address, f(null)]).toEqual([42n, null]);
  });

  test("beside a result that is a copy points to the original", () => {
    using own = compileText(
      `memref.global @g : memref<1xi32> = dense<1>
      func.func @f(%p: !llvm.ptr) -> (memref<1xi32>, !llvm.ptr) {
        %g = memref.get_global @g : memref<1xi32>
        return %g, %p : memref<1xi32>, !llvm.ptr
      }`,
      { pointers: true },
    );
    const [copy, pointer] = named(own, "f")(own.address("g"));
    pointer.view(Int32Array, 1)[0] = 2;
    expect([copy.data[0], intAt(own.address("g"))]).toEqual([1, 2]);
  });

  test("refuses what it can tell is wrong", () => {
    const array = Uint8Array.of(1, 2, 3, 4);
    const pointer = Pointer.from(array);
    const outOfRange = [
      () => pointer.view(Int32Array, 2),
      () => pointer.view(Int32Array, -1),
      () => pointer.offset(-1).view(Uint8Array, 1),
      () => pointer.offset(0.5),
      () => pointer.string(),
      () => Pointer.from(8n)!.string(),
      () => Pointer.from(-8n)!.view(Uint8Array, 1),
      () => Pointer.from(2n ** 64n),
      () => Pointer.from(new Uint8Array(0)),
    ];
    for (const call of outOfRange) expect(call).toThrow(RangeError);
    const mistyped = [
      () => pointer.view(Array as never, 1),
      () => Pointer.from(8 as never),
      () => new (Pointer as any)(8n),
      () => swap(Object.create(Pointer.prototype), null),
      () => swap(undefined, 8n),
    ];
    for (const call of mistyped) expect(call).toThrow(TypeError);
    structuredClone(array, { transfer: [array.buffer] });
    expect(() => swap(pointer, null)).toThrow(InvalidHandleError);
  });
});

describe("program.address", () => {
  test("gives globals, which both sides change", () => {
    using own = load({ optimize: true });
    own.address("counter").view(Int32Array, 1)[0]! += 3;
    expect(named(own, "plusCounter")(1)).toBe(11);
    expect(own.address("free").string()).toBe("héllo");
    expect(intAt(own.address("spare"))).toBe(3);
    expect([...own.address("table").view(Int16Array, 2)]).toEqual([4, 5]);
  });

  test("gives functions", () => {
    expect(apply(program.address("plusCounter"), 1)).toBe(8);
    expect(program.address("byValue")).toBeInstanceOf(Pointer);
  });

  test.each([
    ["countr", 'did you mean "counter"'],
    ["qsort", "defines no global or function"],
    ["hidden", "it is private"],
    ["inner", "linkage is internal"],
  ])("refuses %s", (name, message) => {
    expect(() => program.address(name)).toThrow(ExecutionError);
    expect(() => program.address(name)).toThrow(message);
  });

  test("refuses a thread-local global", () => {
    using local = compileText("llvm.mlir.global external thread_local @own(0 : i32) : i32");
    expect(() => local.address("own")).toThrow("each thread");
  });

  test("ends with the program, unlike views and results", () => {
    const own = load();
    const counter = own.address("counter");
    const [view, result] = [counter.view(Int32Array, 1), named(own, "where")()];
    own.dispose();
    const uses = [
      () => intAt(counter.offset(0)),
      () => swap(counter, null),
      () => own.address("counter"),
      () => own.callback("() -> ()", () => {}),
    ];
    for (const use of uses) expect(use).toThrow(InvalidHandleError);
    expect([view[0], intAt(result)]).toEqual([7, 7]);
  });
});

describe("a callback", () => {
  test("is called by the C library, on this thread or from async", async () => {
    const compare = program.callback("!llvm.func<i32 (ptr, ptr)>", (a, b) => intAt(a) - intAt(b));
    const [first, second] = [Int32Array.of(3, 1, 2), Int32Array.of(9, -1)];
    named(program, "sort")(first, 3, compare);
    await named(program, "sort").async(second, 2, compare);
    expect([...first, ...second]).toEqual([1, 2, 3, -1, 9]);
  });

  test("may re-enter, and what it throws ends the call", async () => {
    const error = new Error("negative");
    const factorial: Pointer = program.callback("(i32) -> i32", (n) => {
      if (n < 0) throw error;
      return n === 0 ? 1 : n * apply(factorial, n - 1);
    });
    expect(() => apply(factorial, -1)).toThrow(error);
    await expect(apply.async(factorial, -1)).rejects.toBe(error);
    expect(apply(factorial, 5)).toBe(120);
  });

  test("is checked as an import is", () => {
    expect(() =>
      apply(
        program.callback("(i32) -> i32", () => "1"),
        0,
      ),
    ).toThrow(TypeError);
    expect(() => program.callback("i32", () => {})).toThrow(TypeError);
    expect(() => program.callback("!llvm.func<void (...)>", () => {})).toThrow(TypeError);
    expect(() => program.callback("() -> ()", 1 as never)).toThrow("body must be a function");
    expect(() => program.callback("(none) -> ()", () => {})).toThrow("no JavaScript form");
  });

  test("and an import run when another program calls them, until theirs is disposed of", () => {
    const other = compileText(
      `func.func private @g(i32) -> i32
      func.func @f(%x: i32) -> i32 {
        %y = call @g(%x) : (i32) -> i32
        return %y : i32
      }`,
      { imports: { g: (x: number) => -x } },
    );
    const [twice] = swap(
      null,
      other.callback("(i32) -> i32", (x) => 2 * x),
    );
    expect([apply(other.address("f"), 4), apply(twice, 4)]).toEqual([-4, 8]);
    other.dispose();
    expect(() => apply(twice, 4)).toThrow(InvalidHandleError);
  });

  test("does not run on a library's thread, and the call says so", () => {
    using threaded =
      compileText(`llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
      llvm.func @pthread_join(i64, !llvm.ptr) -> i32
      llvm.func @f(%slot: !llvm.ptr, %body: !llvm.ptr) {
        %null = llvm.mlir.zero : !llvm.ptr
        %0 = llvm.call @pthread_create(%slot, %null, %body, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
        %thread = llvm.load %slot : !llvm.ptr -> i64
        %1 = llvm.call @pthread_join(%thread, %null) : (i64, !llvm.ptr) -> i32
        llvm.return
      }`);
    const body = vi.fn<() => null>(() => null);
    const start = threaded.callback("(!llvm.ptr) -> !llvm.ptr", body);
    expect(() => threaded.function("f")(new BigInt64Array(1), start)).toThrow(
      "a thread that a library started",
    );
    expect(body).not.toHaveBeenCalled();
  });
});

test("a view keeps its program from being collected, and a pointer its array", () => {
  const outcome = runProgram(`import { Context, Module, compile } from "mlir-ts";
    function make() {
      const program = compile(Module.parse(new Context(), ${JSON.stringify(text)}), { pointers: true, optimize: false });
      const [pointer] = program.function("swap")(null, new Int32Array(1 << 20).fill(5));
      const view = program.address("counter").view(Int32Array, 1);
      program.dispose();
      return [view, pointer];
    }
    const [view, pointer] = make();
    for (let i = 0; i < 3; i++) { gc(); await new Promise(setImmediate); }
    console.log(view[0] + " " + pointer.view(Int32Array, 1)[0]);`);
  expect(outcome).toMatchObject({ status: 0, stdout: "7 5\n" });
});
