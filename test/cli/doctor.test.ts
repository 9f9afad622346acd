import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inRoot } from "../../scripts/build/paths.js";
import { runCli, runCommand, temporaryFolder } from "../support/child.js";
import { libraryFileOf } from "../support/upstream.js";

/** A copy of the package without its native parts. */
function brokenPackage() {
  const folder = temporaryFolder();
  for (const part of ["dist", "package.json"])
    cpSync(inRoot(part), join(folder.path, part), { recursive: true });
  return folder;
}

test("finds every part of a built checkout", () => {
  const { status, stdout } = runCli(["doctor"]);
  expect(stdout).toMatch(/libMLIR\.[^]*LLVM version 22\./);
  expect(stdout).not.toMatch(/^(failed|absent)/m);
  expect(status).toBe(0);
});

test("says what to do about a missing addon", () => {
  using folder = brokenPackage();
  const { status, stdout } = runCommand(process.execPath, [
    join(folder.path, "dist/cli/main.js"),
    "doctor",
  ]);
  expect(stdout).toMatch(/^failed +Addon .*mlir-ts\.node is missing\n.*npm run build/m);
  expect(status).toBe(1);
});

test("says which tarball is needed, and so does an import", () => {
  using folder = brokenPackage();
  folder.write("build/platform.txt", "linux-s390x");
  const advice = `is for linux-s390x. Install the tarball whose name ends in -${process.platform}-${process.arch}.tgz`;
  const doctor = runCommand(process.execPath, [join(folder.path, "dist/cli/main.js"), "doctor"]);
  expect(doctor.stdout.trim().split("\n").at(-1)).toContain(advice);
  expect(doctor.status).toBe(1);
  const { stderr } = runCommand(process.execPath, [join(folder.path, "dist/ods/index.js")]);
  expect(stderr).toContain(advice);
});

// On macOS, a checkout's addon names Homebrew's libraries by their whole paths.
test.runIf(process.platform === "linux")(
  "an import says what to do about a damaged library",
  () => {
    using folder = brokenPackage();
    cpSync(inRoot("build/mlir-ts.node"), join(folder.path, "build/mlir-ts.node"));
    folder.write(`build/lib/${libraryFileOf("MLIR")}`, "cut short");
    const { stderr } = runCommand(process.execPath, [join(folder.path, "dist/ods/index.js")]);
    expect(stderr).toMatch(
      /cannot load its addon: .*libMLIR\.so\.22\.1.*\nInstall the package again/,
    );
  },
);

test.runIf(process.platform === "linux")("survives a library that kills whatever loads it", () => {
  using folder = brokenPackage();
  const addon = readFileSync(inRoot("build/mlir-ts.node"));
  folder.write("build/mlir-ts.node", addon.subarray(0, addon.length / 4));
  const doctor = runCommand(process.execPath, [join(folder.path, "dist/cli/main.js"), "doctor"]);
  expect(doctor.stdout).toMatch(/^failed +Addon .*SIGBUS.*\n.*Install the package again/m);
  expect(doctor.status).toBe(1);
});

test("does not call the tools for WebAssembly absent when something else fails them", () => {
  const { status, stdout } = runCli(["doctor"], { env: { TMPDIR: inRoot("build/absent") } });
  expect(stdout).toMatch(/^failed +Wasm .*build\/absent.*\nok/m);
  expect(status).toBe(1);
});

test("an import says when the runtime forbids addons", () => {
  const { stderr } = runCommand(process.execPath, ["--no-addons", inRoot("dist/index.js")]);
  expect(stderr).toContain("\nAllow this runtime to load native addons");
});
