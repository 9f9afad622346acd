import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inRoot } from "../../scripts/build/paths.js";
import { unsupportedAdvice } from "../../src/support/platform.js";
import { runCommand, temporaryFolder } from "../support/child.js";

const bootstrap = inRoot("scripts/bootstrap.js");

test.each([
  ["await Promise.resolve();", 0],
  ["process.exitCode = 3;", 3],
  ["throw new Error();", 1],
  ["await new Promise(() => {});", 13],
])("a script that ends in %j has the status %i", (source, status) => {
  using folder = temporaryFolder();
  const script = folder.write("script.ts", source);
  expect(runCommand(process.execPath, [bootstrap, script]).status).toBe(status);
});

test("it has none of the syntax that Node 12 stops at", () => {
  const code = readFileSync(bootstrap, "utf8").replaceAll(/\/\/.*/g, "");
  expect(code).not.toMatch(/\?\.|\?\?|\bawait\b/);
});

test("it gives Windows the advice that the package gives", () => {
  const windows = 'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})';
  const { stderr } = runCommand(process.execPath, ["--import", windows, bootstrap]);
  expect(stderr).toBe(`error: ${unsupportedAdvice("win32", false)}\n`);
});

test.each([
  ["18.20.0", 1],
  ["20.18.3", 1],
  ["21.7.3", 1],
  ["22.11.0", 1],
  ["22.12.0", 0],
  ["24.0.0", 0],
])("on Node %s its status is %i", (version, status) => {
  using folder = temporaryFolder();
  const pretend = `Object.defineProperty(process.versions, "node", { value: "${version}" });`;
  // Only the check is run, since the loader of TypeScript would believe the version too.
  const [check] = readFileSync(bootstrap, "utf8").split("const root");
  expect(runCommand(process.execPath, [folder.write("check.js", pretend + check)]).status).toBe(
    status,
  );
});
