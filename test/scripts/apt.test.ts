// Fetches as on Ubuntu, with the real apt. Both repositories are small ones on disk, and signed: the
// system's, which lacks MLIR, and one that is laid out as LLVM's is.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasApt, llvmRepository } from "../../scripts/build/debian.js";
import { readRelease } from "../../scripts/build/linux.js";
import { inRoot } from "../../scripts/build/paths.js";
import { probe } from "../../scripts/build/commands.js";
import { runCommand, runProgram } from "../support/child.js";

describe("LLVM's repository", () => {
  test("is that of the release, or of the one that it derives from", () => {
    const noble = {
      url: "https://apt.llvm.org/noble",
      suite: "llvm-toolchain-noble-22",
      keyUrl: "https://apt.llvm.org/llvm-snapshot.gpg.key",
      fingerprint: "6084F3CF814B57C1CF12EFD515CF4D18AF4F7421",
    };
    expect(llvmRepository({ VERSION_CODENAME: "noble" }, {})).toEqual(noble);
    expect(llvmRepository({ VERSION_CODENAME: "xia", UBUNTU_CODENAME: "noble" }, {})).toEqual(
      noble,
    );
  });

  test.each(["MLIR_TS_APT_REPOSITORY", "MLIR_TS_APT_FINGERPRINT"])("refuses a bad %s", (name) => {
    expect(() => llvmRepository({ VERSION_CODENAME: "noble" }, { [name]: "a] b" })).toThrow(name);
  });
});

describe.runIf(hasApt() && probe("gpg", ["--version"]))("on a system that lacks MLIR", () => {
  let folder: string;
  let llvm: ReturnType<typeof llvmRepository>;
  let keys: { system: string; llvm: string };

  function succeed(command: string, ...args: string[]): string {
    const env = { GNUPGHOME: join(folder, "gnupg") };
    const { status, stdout, stderr } = runCommand(command, args, { env, cwd: folder });
    expect(status, stderr).toBe(0);
    return stdout;
  }

  function write(name: string, content: string): string {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), content);
    return join(folder, name);
  }

  function newKey(name: string): string {
    succeed("gpg", "--batch", "--passphrase=", "--quick-generate-key", name, "ed25519", "sign");
    return /^fpr:+(\w+)/m.exec(succeed("gpg", "--with-colons", "--list-keys", name))![1]!;
  }

  function digestOf(name: string): { size: number; hash: string } {
    const bytes = fs.readFileSync(join(folder, name));
    return { size: bytes.length, hash: createHash("sha256").update(bytes).digest("hex") };
  }

  function control(name: string, version: string, depends = ""): string {
    const fields = `Package: ${name}\nVersion: ${version}\nArchitecture: all\nMaintainer: none\n`;
    return `${fields}${depends && `Depends: ${depends}\n`}Description: none\n`;
  }

  /** Each package holds one file, which has the package's name and holds its version. */
  function publish(root: string, suite: string, key: string, packages: string[][]): void {
    fs.mkdirSync(join(folder, root), { recursive: true });
    const entries = packages.map(([name = "", version = "", depends]) => {
      const tree = `trees/${root}/${name}`;
      write(`${tree}/${name}`, version);
      fs.chmodSync(
        dirname(write(`${tree}/DEBIAN/control`, control(name, version, depends))),
        0o755,
      );
      succeed("dpkg-deb", "-Znone", "--build", tree, `${root}/${name}.deb`);
      const { size, hash } = digestOf(`${root}/${name}.deb`);
      return `${control(name, version, depends)}Filename: ${name}.deb\nSize: ${size}\nSHA256: ${hash}\n`;
    });
    const [dist, index] = [`${root}/dists/${suite}`, "main/binary-all/Packages"];
    write(`${dist}/${index}`, entries.join("\n"));
    const { size, hash } = digestOf(`${dist}/${index}`);
    const header = `Codename: ${suite}\nDate: ${new Date(0).toUTCString()}\nComponents: main\n`;
    write(`${dist}/Release`, `${header}SHA256:\n ${hash} ${size} ${index}\n`);
    succeed("gpg", "-u", key, "--clearsign", "-o", `${dist}/InRelease`, `${dist}/Release`);
  }

  beforeAll(() => {
    folder = fs.mkdtempSync(join(tmpdir(), "mlir-ts-apt-"));
    // Under root, apt reads as a user of its own.
    fs.chmodSync(folder, 0o755);
    fs.mkdirSync(join(folder, "gnupg"), 0o700);
    keys = { system: newKey("system"), llvm: newKey("llvm") };
    llvm = llvmRepository(readRelease(), { MLIR_TS_APT_REPOSITORY: `file://${folder}/llvm` });

    // The system has a libllvm22 of its own, and a libz3 installed that its sources have dropped.
    const system = [
      ["libc6", "2"],
      ["libz3", "4", "libc6"],
      ["libllvm22", "22.9"],
    ];
    publish("system", "stable", keys.system, system);
    const key = write("system.asc", succeed("gpg", "--armor", "--export", keys.system));
    write(
      "etc/sources.list.d/a.list",
      `deb [signed-by=${key}] file://${folder}/system stable main`,
    );
    const status = write("status", `${control("libz3", "5")}Status: install ok installed\n`);
    fs.mkdirSync(join(folder, "etc/apt.conf.d"));
    write("apt.conf", `Dir::Etc "${folder}/etc";\nDir::State::status "${status}";\n`);

    const others = ["libmlir-22", "libmlir-22-dev", "llvm-22-dev", "llvm-22"];
    const packages = [["libllvm22", "22.1", "libz3"], ...others.map((name) => [name, "22.1"])];
    publish(llvm.url.slice(`file://${folder}/`.length), llvm.suite, keys.llvm, packages);
    write("llvm/llvm-snapshot.gpg.key", succeed("gpg", "--armor", "--export"));
  });

  afterAll(() => {
    succeed("gpgconf", "--kill", "gpg-agent");
    fs.rmSync(folder, { recursive: true });
  });

  /** Gives the complaint, or else the version of each package that was unpacked. */
  function fetchWith(
    repository: string,
    fingerprint: string,
    call = "fetchMlir(host)",
  ): string | Record<string, string> {
    const script = (name: string) => JSON.stringify(inRoot(`scripts/build/${name}.ts`));
    const { stdout, stderr, status } = runProgram(
      `import { fetchMlir } from ${script("debian")};
       import { findMlir } from ${script("find-mlir")};
       import { host } from ${script("platforms")};
       console.log(await ${call});`,
      {
        typescript: true,
        env: {
          APT_CONFIG: join(folder, "apt.conf"),
          MLIR_TS_CACHE: join(fs.mkdtempSync(join(folder, "home")), "my cache"),
          MLIR_TS_APT_REPOSITORY: pathToFileURL(join(folder, repository)).href,
          MLIR_TS_APT_FINGERPRINT: fingerprint,
        },
      },
    );
    if (status !== 0) return stderr;
    const root = stdout.trim();
    const read = (name: string) => [name, fs.readFileSync(join(root, name), "utf8")] as const;
    return Object.fromEntries(fs.readdirSync(root).map(read));
  }

  test("MLIR comes from LLVM's repository, and what it loads from the system's", () => {
    expect(fetchWith("llvm", keys.llvm)).toEqual({
      libllvm22: "22.1",
      "libmlir-22": "22.1",
      "libmlir-22-dev": "22.1",
      "llvm-22": "22.1",
      "llvm-22-dev": "22.1",
      libz3: "4",
    });
  });

  test("an entry of the system's for that repository does not clash with ours", ({
    onTestFinished,
  }) => {
    const entry = `deb [signed-by=${folder}/gone.gpg] ${llvm.url} ${llvm.suite} main`;
    const file = write("etc/sources.list.d/llvm.list", entry);
    onTestFinished(() => fs.rmSync(file));
    expect(fetchWith("llvm", keys.llvm)).toHaveProperty("libmlir-22", "22.1");
  });

  test("packages without MLIR's files are refused, and not kept", () => {
    const caches = () =>
      fs
        .readdirSync(folder, { recursive: true, encoding: "utf8" })
        .filter((path) => /debian-mlir-22-\w+$/.test(path));
    const before = caches();
    // An installed MLIR serves only the host itself.
    expect(fetchWith("llvm", keys.llvm, "findMlir({ ...host })")).toContain(
      "were fetched lack include/mlir",
    );
    expect(caches()).toEqual(before);
  });

  test("a repository that the pinned key did not sign is refused", () => {
    expect(fetchWith("llvm", "")).toContain(`signed by the key ${llvm.fingerprint}`);
  });

  test("a repository that cannot be reached is named", () => {
    expect(fetchWith("absent", "")).toMatch(
      /absent\/\w+ cannot be reached[^]*MLIR_TS_APT_REPOSITORY[^]*set MLIR_PREFIX/,
    );
  });
});
