import { expect, test } from "vitest";
import { runFile } from "../support/child.js";

function outputOf(example: string) {
  const { status, stdout, stderr } = runFile(`examples/${example}.ts`);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

test("strength reduction leaves only the multiplication by ten", () => {
  const output = outputOf("strength-reduction");
  const operations = Array.from(output.matchAll(/arith\.(?!constant)(\w+)/g), ([, name]) => name);
  expect(operations).toEqual(["shli", "shrui", "andi", "muli"]);
  expect(output).toContain("[ 344, 5, 3, 430 ]");
});

test("the call graph shows recursion, and what canonicalization made unreachable", () => {
  expect(outputOf("call-graph").trimEnd().split("\n")).toEqual([
    "line 7: remark: ping is recursive",
    "line 11: remark: pong is recursive",
    "line 15: warning: debug is never called",
    "main calls ping",
    "ping calls pong",
    "pong calls ping",
    "debug calls nothing",
  ]);
});

test("fixed point replaces f32 in signatures, calls and loops, and gives the same answer", () => {
  const output = outputOf("fixed-point");
  expect(output).not.toMatch(/f32|cast/);
  expect(output).toContain("@grow(%arg0: i32, %arg1: index) -> i32");
  expect(output).toContain("floating point: 6.75\nfixed point: 6.75\n");
});
