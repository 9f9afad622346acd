import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { typescriptLoader } from "../../scripts/build/commands.js";
import { findMlir, installationAdvice, mlirAt } from "../../scripts/build/find-mlir.js";
import { inRoot } from "../../scripts/build/paths.js";
import { host, platformNamed } from "../../scripts/build/platforms.js";
import { ensureFolder, trimStore } from "../../scripts/build/store.js";
import { stageWasmTools } from "../../scripts/build/wasm-tools.js";
import { runFile, temporaryFolder } from "../support/child.js";

type Folder = ReturnType<typeof temporaryFolder>;

const libMlir = `lib/${host.system.libraryFile("MLIR")}`;

function fakeTool(folder: Folder, name: string, script: string): void {
  fs.chmodSync(folder.write(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
}

function fakeMlir(folder: Folder, name: string, version: string): string {
  folder.write(
    `${name}/include/llvm/Config/llvm-config.h`,
    `#define LLVM_VERSION_STRING "${version}"`,
  );
  for (const file of [
    "include/mlir/IR/OpBase.td",
    libMlir,
    `lib/${host.system.libraryFile("LLVM")}`,
    "bin/llvm-tblgen",
  ]) {
    folder.write(`${name}/${file}`, "");
  }
  return join(folder.path, name);
}

/** The environment of a system that has only a compiler and the folder's tools. */
function bareSystem(folder: Folder): NodeJS.ProcessEnv {
  fakeTool(folder, "c++", "echo 12.2.0");
  return {
    PATH: join(folder.path, "bin"),
    MLIR_TS_CACHE: join(folder.path, "cache"),
    MLIR_PREFIX: "",
    CXX: "",
    MLIR_TS_APT_REPOSITORY: `file://${folder.path}/absent`,
  };
}

/** Builds on a bare system, and gives the complaint. */
function failedBuild(folder: Folder, env: NodeJS.ProcessEnv = {}): string {
  const options = { env: { ...bareSystem(folder), ...env } };
  const { status, stderr } = runFile("scripts/build.ts", [], options);
  expect(status).toBe(1);
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

describe("set-up says what to do about", () => {
  test("a missing compiler", () => {
    using folder = temporaryFolder();
    expect(failedBuild(folder, { CXX: "absent++" })).toMatch(
      /"absent\+\+" was not found[^]*(install g\+\+|xcode-select)/,
    );
  });

  test("a wrong version of MLIR", () => {
    using folder = temporaryFolder();
    const MLIR_PREFIX = fakeMlir(folder, "old", "19.1.7");
    expect(failedBuild(folder, { MLIR_PREFIX })).toMatch(
      /LLVM 19\.1\.7, but mlir-ts needs 22[^]*unset it/,
    );
  });

  test("an LLVM without MLIR", () => {
    using folder = temporaryFolder();
    const MLIR_PREFIX = fakeMlir(folder, "llvm", "22.1.0");
    fs.rmSync(join(MLIR_PREFIX, libMlir));
    expect(failedBuild(folder, { MLIR_PREFIX })).toContain(`lacks ${libMlir} (`);
  });

  test("a prefix that holds no LLVM", async ({ onTestFinished }) => {
    using folder = temporaryFolder();
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("MLIR_PREFIX", join(folder.path, "absent"));
    await expect(findMlir()).rejects.toThrow("absent, which does not exist.");
    vi.stubEnv("MLIR_PREFIX", folder.path);
    await expect(findMlir()).rejects.toThrow("which holds no LLVM");
  });

  test("a prefix for WebAssembly that does not exist", async ({ onTestFinished }) => {
    using folder = temporaryFolder();
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("MLIR_TS_WASM_PREFIX", "absent");
    await expect(stageWasmTools(mlirAt(fakeMlir(folder, "llvm", "22.1.0"), host))).rejects.toThrow(
      `MLIR_TS_WASM_PREFIX is ${resolve("absent")}, which does not exist.`,
    );
  });

  test("a static MLIR without RTTI and with assertions, all at once", () => {
    using folder = temporaryFolder();
    const MLIR_PREFIX = fakeMlir(folder, "llvm", "22.1.0");
    fs.rmSync(join(MLIR_PREFIX, libMlir));
    const settings = 'set(LLVM_ENABLE_ASSERTIONS "1")\nset(LLVM_ENABLE_RTTI Off)\n';
    folder.write("llvm/lib/cmake/llvm/LLVMConfig.cmake", settings);
    expect(failedBuild(folder, { MLIR_PREFIX })).toMatch(
      /LINK_LLVM_DYLIB=ON[^]*without RTTI.*-DLLVM_ENABLE_RTTI=ON[^]*with assertions.*-DLLVM_ENABLE_ASSERTIONS=OFF/,
    );
  });

  test("an MLIR whose llvm-config reports assertions", () => {
    using folder = temporaryFolder();
    const MLIR_PREFIX = fakeMlir(folder, ".", "22.1.0");
    fakeTool(folder, "llvm-config", '[ "$1" = --has-rtti ] && echo YES || echo ON');
    expect(failedBuild(folder, { MLIR_PREFIX })).toMatch(/which was built with assertions/);
  });

  test("a system without apt", () => {
    using folder = temporaryFolder();
    expect(failedBuild(folder)).toMatch(/no apt-get[^]*brew install llvm@22[^]*set MLIR_PREFIX/);
  });

  test.each([
    [{}, /^Install it with Homebrew/],
    [{ ID: "arch" }, /^Install it with Homebrew/],
    [{ ID: "fedora" }, /dnf install mlir-devel/],
    [{ ID: "rocky", ID_LIKE: "rhel centos fedora" }, /dnf install mlir-devel/],
  ])("the release %o", (release, advice) => {
    expect(installationAdvice(release)).toMatch(advice);
  });

  test("a wrong flag of pack, before it builds", () => {
    using folder = temporaryFolder();
    const pack = (flag: string) => runFile("scripts/pack.ts", [flag], { env: bareSystem(folder) });
    expect(pack("--help")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Usage/) });
    expect(pack("--fast")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/--fast.*\nUsage/),
    });
  });

  test("a cache that cannot be written", async () => {
    const entry = ensureFolder("/dev/null/entry", () => Promise.resolve());
    await expect(entry).rejects.toThrow("MLIR_TS_CACHE");
  });

  test("a platform that it cannot build for", () => {
    expect(() => platformNamed("win32-x64")).toThrow(`builds for ${host.name}`);
  });

  test.runIf(host.os === "linux")("a system without the packages", () => {
    using folder = temporaryFolder();
    fakeTool(folder, "apt-get", "echo apt 2.6");
    fakeTool(folder, "apt-cache", "true");
    expect(failedBuild(folder)).toMatch(/do not offer libmlir-22.*\nYou can also .*MLIR_PREFIX/);
    expect(fs.readdirSync(join(folder.path, "cache"))).toEqual([]);
  });

  test.runIf(host.name === "linux-x64")("a system without those of another processor", () => {
    using folder = temporaryFolder();
    for (const name of ["apt-get", "aarch64-linux-gnu-g++"]) fakeTool(folder, name, "echo 1");
    fakeTool(folder, "apt-cache", "true");
    const env = { ...bareSystem(folder), CROSS_CXX: "" };
    const { stderr } = runFile("scripts/pack.ts", ["--target", "linux-arm64"], { env });
    expect(stderr).toContain("pack on a linux-arm64 machine");
    expect(stderr).not.toContain("MLIR_PREFIX");
  });
});

test("MLIR_PREFIX comes first, then llvm-config-22, then llvm-config, then Homebrew", async ({
  onTestFinished,
}) => {
  using folder = temporaryFolder();
  onTestFinished(() => void vi.unstubAllEnvs());
  const [named, versioned, plain, brewed] = ["a", "b", "c", "d"].map((name) =>
    fakeMlir(folder, name, "22.1.8"),
  );
  fakeTool(folder, "llvm-config-22", `echo '${versioned}'`);
  fakeTool(folder, "llvm-config", `echo '${plain}'`);
  fakeTool(folder, "brew", `[ "$2" = llvm@22 ] && echo '${brewed}'`);
  vi.stubEnv("PATH", join(folder.path, "bin"));
  vi.stubEnv("MLIR_PREFIX", named);
  expect((await findMlir()).prefix).toBe(named);
  vi.stubEnv("MLIR_PREFIX", "");
  expect((await findMlir()).prefix).toBe(versioned);
  fs.rmSync(join(folder.path, "bin/llvm-config-22"));
  expect((await findMlir()).prefix).toBe(plain);
  fs.rmSync(join(plain!, libMlir));
  expect((await findMlir()).prefix).toBe(brewed);
});

describe("the store", () => {
  test("recovers from a build that was killed half way", async () => {
    using folder = temporaryFolder();
    const entry = join(folder.path, "entry");
    const program = folder.write(
      "interrupted.ts",
      `import { writeFileSync } from "node:fs";
       import { ensureFolder } from ${JSON.stringify(inRoot("scripts/build/store.ts"))};
       await ensureFolder(process.argv[2], (draft) => {
         writeFileSync(draft + "/half", "");
         process.kill(process.pid, "SIGKILL");
       });`,
    );
    const [, signal] = await once(
      spawn(process.execPath, [...typescriptLoader, program, entry]),
      "exit",
    );
    expect(signal).toBe("SIGKILL");
    await ensureFolder(entry, (draft) => fs.promises.writeFile(join(draft, "whole"), ""));
    expect(fs.readdirSync(entry)).toEqual(["whole"]);
  });

  test("fills an entry once when two builds want it", async () => {
    using folder = temporaryFolder();
    const fill = vi.fn((draft: string) => fs.promises.writeFile(join(draft, "unit.o"), ""));
    await Promise.all([1, 2].map(() => ensureFolder(join(folder.path, "entry"), fill)));
    expect(fill).toHaveBeenCalledOnce();
  });

  test("drops the least recently used entries when it is full", async () => {
    using folder = temporaryFolder();
    for (const [name, daysAgo] of Object.entries({ a: 3, b: 1, c: 2, d: 0 })) {
      folder.write(`${name}/unit.o`, new Uint8Array(100));
      const used = new Date(Date.now() - daysAgo * 86_400_000);
      fs.utimesSync(join(folder.path, name), used, used);
    }
    await trimStore(folder.path, 250);
    expect(fs.readdirSync(folder.path)).toEqual(["b", "d"]);
  });
});
