import { expect, test } from "vitest";
import { runCli } from "../support/child.js";

const commands = [...runCli(["--help"]).stdout.matchAll(/^ {2}([a-z]+) {2}/gm)].map(
  (match) => match[1]!,
);

test("lists the commands", () => {
  expect(commands).toEqual(["opt", "run", "translate", "gen", "graph", "doctor"]);
});

test.each(commands)("%s has help with an example", (command) => {
  const { status, stdout } = runCli([command, "--help"]);
  expect(stdout).toMatch(new RegExp(`Examples?:[^]*mlir-ts ${command}`));
  expect(status).toBe(0);
});

test.each([
  [["frobnicate"], 'unknown command "frobnicate"'],
  [["graph", "--colour"], "Unknown option '--colour'"],
  [["graph", "--flow", "water"], '--flow must be data or control, but is "water"'],
])("%j is a usage error", (args, message) => {
  const { status, stderr } = runCli(args);
  expect(stderr).toContain(`error: ${message}`);
  expect(stderr).toMatch(/See "mlir-ts .*--help"/);
  expect(status).toBe(2);
});

test("a missing file is named, with no stack trace and no colour", () => {
  const { status, stderr } = runCli(["graph", "absent.mlir"]);
  expect(stderr).toMatch(/^error: .*absent\.mlir.*\n$/);
  expect(status).toBe(1);
});
