import { join } from "node:path";
import { SparseTensor } from "mlir-ts";
import { expect, test } from "vitest";
import { runFile, temporaryFolder } from "../../support/child.js";

test("the conjugate-gradient example finds currents that obey Kirchhoff's law", () => {
  using folder = temporaryFolder();
  const output = join(folder.path, "currents.mtx");
  const input = "examples/data/resistor-grid.mtx";
  const { stdout, stderr } = runFile("examples/conjugate-gradient.ts", [input, output]);
  // The resistance across the grid is 1171/495 ohms, and one more leads to ground.
  expect(stdout, stderr).toContain(`the first node is at ${(1171 / 495 + 1).toFixed(6)} V`);
  const outflows = new Float64Array(36);
  for (const [[from], current] of SparseTensor.read(output).entries()) outflows[from!]! += current;
  outflows.forEach((outflow, node) => {
    expect(outflow).toBeCloseTo(node === 0 ? 1 : node === 35 ? -1 : 0, 9);
  });
});
