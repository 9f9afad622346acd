import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, temporaryFolder } from "../support/child.js";

const input = "func.func @first() { return }\nfunc.func @second() { return }";

test("draws one symbol of standard input as DOT", () => {
  const { stdout } = runCli(["graph", "--symbol", "second"], { input });
  expect(stdout).toMatch(/^digraph[^]*@second/);
  expect(stdout).not.toContain("@first");
});

test("takes the format from the name of the output", () => {
  using folder = temporaryFolder();
  const output = join(folder.path, "flow.SVG");
  runCli(["graph", "--flow=control", folder.write("input.mlir", input), "-o", output]);
  expect(readFileSync(output, "utf8")).toMatch(/<svg[^]*\^bb0/);
});

test("leaves the output as it was after a failure", () => {
  using folder = temporaryFolder();
  const output = folder.write("flow.dot", "before");
  expect(runCli(["graph", "--symbol", "third", "-o", output], { input })).toMatchObject({
    status: 1,
    stderr: 'error: <stdin> defines no symbol "third"\n',
  });
  expect(readFileSync(output, "utf8")).toBe("before");
});
