import {
  applyPatterns,
  Builder,
  canonicalizationPatterns,
  InvalidHandleError,
  Operation,
  PassError,
  PassManager,
  pattern,
  pdlPatterns,
  type Rewriter,
  type Value,
  VerificationError,
} from "mlir-ts";
import * as arith from "mlir-ts/dialects/arith";
import * as cf from "mlir-ts/dialects/cf";
import * as func from "mlir-ts/dialects/func";
import * as scf from "mlir-ts/dialects/scf";
import { describe, expect, test } from "vitest";
import { find, thrownBy } from "../support/ir.js";
import { addition, addToMultiply, namesIn, operationsIn, parse } from "./support.js";

const chain = `
func.func @f(%a: i32, %b: i32) -> i32 {
  %x = arith.addi %a, %b : i32
  %y = arith.addi %x, %b : i32
  %z = arith.subi %y, %a : i32
  return %z : i32
}`;

describe("the greedy driver", () => {
  test("rewrites every match, and says whether anything changed", () => {
    const module = parse(chain);
    expect(applyPatterns(module, [addToMultiply])).toBe(true);
    expect(namesIn(module)).toEqual([
      "func.func",
      "arith.muli",
      "arith.muli",
      "arith.subi",
      "func.return",
    ]);
    expect(find(module, "arith.muli").location.position?.line).toBe(3);
    expect(applyPatterns(module, [addToMultiply])).toBe(false);
  });

  test("folds and drops dead operations, unless told not to fold", () => {
    const text = `func.func @f() -> i32 {
      %two = arith.constant 2 : i32
      %dead = arith.subi %two, %two : i32
      %four = arith.muli %two, %two : i32
      return %four : i32
    }`;
    const [folded, unfolded] = [parse(text), parse(text)];
    applyPatterns(folded, []);
    applyPatterns(unfolded, [], { fold: false });
    expect(folded.toString()).toContain("arith.constant 4");
    expect(namesIn(unfolded)).toEqual(["func.func", "arith.constant", "arith.muli", "func.return"]);
  });

  test("takes patterns made in a loop over classes", () => {
    const module = parse(chain);
    const patterns = [arith.AddIOperation, arith.SubIOperation].map((opClass) =>
      pattern(opClass, (op, rewriter) => {
        rewriter.replace(op, op.lhs);
        return true;
      }),
    );
    applyPatterns(module, patterns);
    expect(namesIn(module)).toEqual(["func.func", "func.return"]);
  });

  test("tries higher benefits first", () => {
    const toOr = pattern(
      "arith.addi",
      (op, rewriter) => {
        rewriter.replace(op, rewriter.create("arith.ori", { operands: op.operands }));
        return true;
      },
      { benefit: 2 },
    );
    const module = parse(addition);
    applyPatterns(module, [addToMultiply, toOr]);
    expect(namesIn(module)).toContain("arith.ori");
  });

  test.each([
    [true, [3, 4]],
    [false, [4, 3]],
  ])("with topDown %s visits lines %j", (topDown, expected) => {
    const lines: unknown[] = [];
    const look = pattern(arith.AddIOperation, (op) => !lines.push(op.location.position?.line));
    applyPatterns(parse(chain), [look], { topDown });
    expect(lines).toEqual(expected);
  });

  test("hears of changes made through ordinary setters, within one iteration", () => {
    const module = parse(addition);
    const subtractSelf = pattern(arith.AddIOperation, (op) => {
      op.result.replaceAllUsesWith(arith.subi(Builder.before(op), { lhs: op.lhs, rhs: op.rhs }));
      op.erase();
      return true;
    });
    const sameOperands = pattern(
      arith.SubIOperation,
      (op) => op.rhs !== op.lhs && Boolean((op.rhs = op.lhs)),
    );
    applyPatterns(module, [subtractSelf, sameOperands], {
      maxIterations: 1,
      requireConvergence: false,
    });
    expect(namesIn(module)).toEqual(["func.func", "arith.constant", "func.return"]);
  });

  test("runs upstream's canonicalizations beside ours", () => {
    const module = parse(`func.func @f(%a: i32, %b: i32) -> i32 {
      %true = arith.constant true
      %r = scf.if %true -> i32 {
        %sum = arith.addi %a, %b : i32
        scf.yield %sum : i32
      } else {
        scf.yield %a : i32
      }
      return %r : i32
    }`);
    applyPatterns(module, [addToMultiply, canonicalizationPatterns()]);
    expect(namesIn(module)).toEqual(["func.func", "arith.muli", "func.return"]);
  });

  test("reports patterns that undo each other", () => {
    const back = pattern(
      arith.MulIOperation,
      (op, rewriter) => {
        rewriter.replace(op, arith.addi(rewriter, { lhs: op.lhs, rhs: op.rhs }));
        return true;
      },
      { name: "back" },
    );
    const module = parse(addition);
    const error = thrownBy(() => applyPatterns(module, [addToMultiply, back]));
    expect(error).toBeInstanceOf(PassError);
    expect(error.message).toContain("did not converge");
    module.verify();
    expect(
      applyPatterns(module, [addToMultiply, back], { maxRewrites: 5, requireConvergence: false }),
    ).toBe(true);
  });

  test("makes no more rewrites than it may", () => {
    const module = parse(chain);
    applyPatterns(module, [addToMultiply], { maxRewrites: 1, requireConvergence: false });
    expect(namesIn(module).filter((name) => name === "arith.muli")).toHaveLength(1);
  });

  test("reports a pattern that claims to apply for ever", () => {
    const always = pattern(arith.AddIOperation, () => true);
    expect(() => applyPatterns(parse(addition), [always])).toThrow(/did not converge/);
  });

  test("erases what a pattern built before it declined", () => {
    const module = parse(addition);
    const before = module.toString();
    const hesitant = pattern(arith.AddIOperation, (op, rewriter) => {
      scf.ifElse(
        rewriter,
        arith.literal(rewriter, true, "i1"),
        (b) => void arith.muli(b, { lhs: op.lhs, rhs: op.rhs }),
      );
      return false;
    });
    expect(applyPatterns(module, [hesitant])).toBe(false);
    expect(module.toString()).toBe(before);
  });
});

describe("the walk", () => {
  test("offers each operation once, and neither folds nor revisits", () => {
    const module = parse(chain);
    const seen: string[] = [];
    const note = pattern(Operation, (op) => !seen.push(op.name), { benefit: 2 });
    applyPatterns(module, [note, addToMultiply], { driver: "walk" });
    expect(seen).toEqual(["arith.addi", "arith.addi", "arith.subi", "func.return", "func.func"]);
    expect(namesIn(module)).not.toContain("arith.addi");
  });

  test("lets a pattern erase operations that are yet to be visited", () => {
    const module = parse(chain);
    const dropNext = pattern(arith.AddIOperation, (op, rewriter) => {
      rewriter.replace(op.nextOperation!, op);
      return true;
    });
    applyPatterns(module, [dropNext], { driver: "walk" });
    expect(namesIn(module)).toEqual(["func.func", "arith.addi", "arith.subi", "func.return"]);
  });
});

describe("the rewriter", () => {
  test("inlines a block", () => {
    const module = parse(`func.func @f(%a: i32) -> i32 {
      %r = scf.execute_region -> i32 {
        %square = arith.muli %a, %a : i32
        scf.yield %square : i32
      }
      return %r : i32
    }`);
    const flatten = pattern(scf.ExecuteRegionOperation, (op, rewriter) => {
      const body = op.region.blocks[0]!;
      const terminator = body.terminator!;
      rewriter.inlineBlock(body, op);
      rewriter.replace(op, terminator.operands);
      rewriter.erase(terminator);
      return true;
    });
    applyPatterns(module, [flatten]);
    expect(namesIn(module)).toEqual(["func.func", "arith.muli", "func.return"]);
  });

  test("splits blocks and moves regions, and merges them again", () => {
    const module = parse(`func.func @f(%a: i32) -> i32 {
      %r = scf.execute_region -> i32 {
        %square = arith.muli %a, %a : i32
        scf.yield %square : i32
      }
      return %r : i32
    }`);
    const lower = pattern(scf.ExecuteRegionOperation, (op, rewriter) => {
      const [head, body] = [op.block!, op.region.blocks[0]!];
      const tail = rewriter.splitBlock(op);
      const terminator = body.terminator!;
      rewriter.inlineRegion(op.region, head.parent);
      cf.br(Builder.atEnd(head), { dest: body });
      cf.br(Builder.atEnd(body), { dest: tail, destOperands: terminator.operands });
      rewriter.erase(terminator);
      rewriter.replace(op, tail.addArgument("i32"));
      return true;
    });
    applyPatterns(module, [lower], { simplifyRegions: "disabled" });
    expect(find(module, "func.func").regions[0]!.blocks).toHaveLength(3);

    const merge = pattern(cf.BranchOperation, (op, rewriter) => {
      const { block, dest, destOperands } = op;
      rewriter.erase(op);
      rewriter.mergeBlocks(dest, block!, destOperands);
      return true;
    });
    applyPatterns(module, [merge]);
    expect(namesIn(module)).toEqual(["func.func", "arith.muli", "func.return"]);
  });

  test("moves and modifies operations", () => {
    const module = parse(`func.func @f(%a: i32, %b: i32) -> (i32, i32) {
      %x = arith.muli %a, %b : i32
      %y = arith.subi %a, %b : i32
      return %x, %y : i32, i32
    }`);
    const hoist = pattern(arith.SubIOperation, (op, rewriter) => {
      if (op.previousOperation === undefined) return false;
      rewriter.moveBefore(op, op.previousOperation);
      rewriter.modify(op, () => (op.overflowFlags = ["nsw"]));
      return true;
    });
    applyPatterns(module, [hoist]);
    expect(operationsIn(module)[1]!.toString()).toMatch(/arith.subi .* overflow<nsw>/);
  });

  test("inserts a detached replacement, and builds on after the matched operation has gone", () => {
    const module = parse(addition);
    const replace = pattern(arith.AddIOperation, (op, rewriter) => {
      const product = arith.MulIOperation.builder(op.context).lhs(op.lhs).rhs(op.rhs).build();
      rewriter.replace(op, product);
      rewriter.create("vector.print", { operands: [product] });
      return true;
    });
    applyPatterns(module, [replace]);
    expect(namesIn(module)).toEqual(["func.func", "arith.muli", "vector.print", "func.return"]);
  });
});

describe("handles", () => {
  test("made before the run serve inside it, and end with it", () => {
    const module = parse(chain);
    const { body } = module;
    const chosen = new Set([operationsIn(module)[2]]);
    const kept = find(module, "arith.subi");
    const onlyChosen = pattern(arith.AddIOperation, (op, rewriter) => {
      if (!chosen.has(op)) return false;
      rewriter.replace(op, op.lhs);
      expect(() => op.name).toThrow(/it was replaced/);
      expect(kept.isValid).toBe(true);
      return true;
    });
    applyPatterns(module, [onlyChosen], { fold: false });
    expect(() => kept.name).toThrow(InvalidHandleError);
    expect(namesIn(body.operations[0]!)).toEqual(["arith.addi", "arith.subi", "func.return"]);
  });

  test("of block arguments end when region simplification drops them", () => {
    const module = parse(`func.func @f(%a: i32, %b: i32, %c: i1) -> i32 {
      cf.cond_br %c, ^next(%a, %a : i32, i32), ^next(%b, %b : i32, i32)
    ^next(%unused: i32, %used: i32):
      return %used : i32
    }`);
    const [unused, used] = find(module, "func.return").block!.arguments as [Value, Value];
    const states: boolean[][] = [];
    const look = pattern(func.ReturnOperation, () => !states.push([unused.isValid, used.isValid]));
    applyPatterns(module, [look]);
    expect(states).toEqual([
      [true, true],
      [false, true],
    ]);
  });

  test("last one callback when upstream's patterns are mixed in", () => {
    const seen: Operation[] = [];
    const keep = pattern(arith.AddIOperation, (op) => {
      expect(seen.some((earlier) => earlier.isValid)).toBe(false);
      return !seen.push(op);
    });
    applyPatterns(parse(chain), [keep, canonicalizationPatterns()]);
    expect(seen.length).toBeGreaterThan(1);
  });
});

describe.each(["greedy", "walk"] as const)("misuse under the %s driver", (driver) => {
  function misuse(action: (op: arith.AddIOperation, rewriter: Rewriter) => unknown) {
    const module = parse(chain);
    const faulty = pattern(arith.AddIOperation, (op, rewriter) => (action(op, rewriter), true), {
      name: "faulty",
    });
    const error = thrownBy(() => applyPatterns(module, [faulty], { driver }));
    expect(module.toString()).toContain("func.func");
    return error;
  }

  test("an exception comes out unchanged, and no pattern runs after it", () => {
    const thrown = { not: "an Error" };
    let calls = 0;
    const error = misuse(() => {
      calls++;
      throw thrown;
    });
    expect([error, calls]).toEqual([thrown, 1]);
    expect(error).toBe(thrown);
  });

  test.each<[string, (op: arith.AddIOperation, rewriter: Rewriter) => unknown, RegExp]>([
    [
      "an operation with no operands",
      (_, r) => r.create("arith.muli", { results: ["i32"] }),
      /expected 2 operands/,
    ],
    [
      "a loop with no body",
      (op, r) =>
        r.create("scf.for", { operands: [op.lhs, op.lhs, op.lhs], results: [], regions: 1 }),
      /region/,
    ],
    [
      "a replacement of another type",
      (op, r) => r.replace(op, arith.literal(r, 1, "f32")),
      /operand/,
    ],
    ["an operation that uses itself", (op) => (op.lhs = op), /does not dominate/],
    ["an erased terminator", (op) => op.block!.terminator!.erase(), /terminator/],
    [
      "an operation after the terminator",
      (op) => arith.literal(Builder.atEnd(op.block!), 1, "i32"),
      /terminator|last operation/,
    ],
    [
      "an operand that is not inserted",
      (op, r) => (op.rhs = arith.constant(r, { value: "1 : i32" }).detach()),
      /cannot take IR out/,
    ],
  ])("%s stops the driver", (_, action, message) => {
    expect(misuse(action).message).toMatch(message);
  });

  test("malformed IR is a VerificationError that names the pattern", () => {
    const error = misuse((op) => op.setOperands([]));
    expect(error).toBeInstanceOf(VerificationError);
    expect(error.message).toContain("pattern 'faulty' left invalid IR");
  });

  test.each<[string, (op: arith.AddIOperation, rewriter: Rewriter) => unknown, RegExp]>([
    ["erasing what is used", (op, r) => r.erase(op), /still used/],
    ["replacing by itself", (op, r) => r.replace(op, op), /erased with it/],
    ["replacing by too many", (op, r) => r.replace(op, [op.lhs, op.rhs]), /has 2 values/],
    ["erasing the root", (op) => op.parent!.parent!.erase(), /stands on it/],
    ["disposing of the context", (op) => op.context.dispose(), /cannot dispose/],
    [
      "running a pass",
      (op) => PassManager.parse(op.context, "cse").run(op.parent!),
      /cannot start/,
    ],
  ])("%s throws", (_, action, message) => {
    expect(misuse(action).message).toMatch(message);
  });

  test("a rewriter that is kept cannot replace", () => {
    const module = parse(addition);
    let kept!: Rewriter;
    applyPatterns(module, [pattern("arith.addi", (_, rewriter) => !(kept = rewriter))], { driver });
    const op = find(module, "arith.addi");
    expect(() => kept.replace(op, op.operands[0]!)).toThrow(/a rewriter changes only/);
  });

  test("an asynchronous pattern is refused", () => {
    const lazy = pattern("arith.addi", (async () => true) as never);
    expect(() => applyPatterns(parse(addition), [lazy], { driver })).toThrow(/must be synchronous/);
  });
});

test("a cycle of uses is reported rather than folded for ever", () => {
  const module = parse(`func.func @f(%a: i32) -> i32 {
    %x = arith.muli %a, %a : i32
    %y = arith.subi %x, %a : i32
    return %y : i32
  }`);
  const loop = pattern(arith.MulIOperation, (op, rewriter) => {
    const zero = arith.literal(rewriter, 0, "i32");
    const next = op.nextOperation as arith.SubIOperation;
    rewriter.replace(op, arith.addi(rewriter, { lhs: next, rhs: zero }));
    next.rhs = zero;
    return true;
  });
  expect(() => applyPatterns(module, [loop])).toThrow(VerificationError);
});

test("invalid IR never reaches a pattern", () => {
  const module = parse(addition);
  find(module, "func.return").erase();
  expect(() => applyPatterns(module, [addToMultiply])).toThrow(VerificationError);
});

test("wrong arguments are named", () => {
  const module = parse(addition);
  expect(() => applyPatterns(module, [{} as never])).toThrow(/patterns\[0\] must be/);
  expect(() => applyPatterns(module, [], { topdown: true } as never)).toThrow(
    /did you mean "topDown"/,
  );
  expect(() => applyPatterns(find(module, "arith.addi"), [])).toThrow(/isolated from above/);
  expect(() => applyPatterns(module, [pattern("arith.add", () => false)])).toThrow(
    /no operation 'arith.add'/,
  );
  expect(() => pattern("arith.addi", () => false, { benefit: -1 })).toThrow(RangeError);
});

describe("PDL", () => {
  const pdl = (rewrite: string) => `pdl.pattern : benefit(1) {
    %type = type
    %lhs = operand
    %rhs = operand
    %add = operation "arith.addi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    rewrite %add ${rewrite}
  }`;
  const replaceBy = (name: string, operands: string) =>
    pdl(`{
      %new = operation "${name}"(${operands}) -> (%type : !pdl.type)
      replace %add with %new
    }`);

  test("rewrites, beside patterns in TypeScript", () => {
    const module = parse(chain);
    const toSubtract = pdlPatterns(replaceBy("arith.divsi", "%lhs, %rhs : !pdl.value, !pdl.value"));
    const toOr = pattern(arith.DivSIOperation, (op, rewriter) => {
      rewriter.replace(op, arith.xori(rewriter, { lhs: op.rhs, rhs: op.rhs }));
      return true;
    });
    applyPatterns(module, [toSubtract, toOr], { fold: false });
    expect(namesIn(module)).toEqual(["func.func", "arith.xori", "arith.subi", "func.return"]);
  });

  test.each([
    ["a malformed operation", replaceBy("arith.muli", "%lhs : !pdl.value"), /expected 2 operands/],
    ["erasing what is used", pdl("{ erase %add }"), /does not dominate/],
    ["a native call", pdl('with "helper"'), /cannot call "helper"/],
    [
      "an unknown operation",
      replaceBy("arith.mul", "%lhs : !pdl.value"),
      /no operation 'arith.mul'/,
    ],
  ])("with %s fails, and leaves the IR as it was", (_, source, message) => {
    const module = parse(chain);
    const before = module.toString();
    expect(() => applyPatterns(module, [pdlPatterns(source)])).toThrow(message);
    expect(module.toString()).toBe(before);
  });
});
