import { expect, test } from "vitest";
import { runFile } from "../support/child.js";

test("random calls neither crash nor break the model", () => {
  const { status, signal, stdout, stderr } = runFile("test/fuzz/main.ts", ["--calls", "15000"]);
  expect({ status, signal }, stderr).toEqual({ status: 0, signal: null });
  expect(stdout).toContain("no crash. Never succeeded: none.");
});
