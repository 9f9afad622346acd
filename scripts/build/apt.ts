// An apt with a state of its own, which needs no root and changes nothing on the system.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { probe, run } from "./commands.js";

/** A repository that the system's sources lack. */
export interface Repository {
  readonly url: string;
  readonly suite: string;
  readonly keyUrl: string;
  /** Of the only key that is trusted, whatever else `keyUrl` holds. */
  readonly fingerprint: string;
}

export class PrivateApt implements Disposable {
  readonly #folder: string;
  readonly #settings: string[];
  /** Apart from the rest, since apt takes no key whose path has a space. */
  #keyFolder: string | undefined;

  /** Keeps its lists and downloads in `folder`. The architecture defaults to the system's. */
  constructor(folder: string, architecture?: string) {
    this.#folder = folder;
    fs.mkdirSync(join(folder, "lists/partial"), { recursive: true });
    fs.mkdirSync(join(folder, "cache/archives/partial"), { recursive: true });
    this.#settings = [
      `Dir::State::Lists=${folder}/lists`,
      `Dir::Cache=${folder}/cache`,
      // Otherwise apt prefers what is installed, even in a version that no source offers.
      `Dir::State::status=${this.#write("status", "")}`,
      "Acquire::Retries=3",
      "Acquire::Languages=none",
      ...(architecture
        ? [`APT::Architecture=${architecture}`, `APT::Architectures=${architecture}`]
        : []),
    ];
  }

  #write(name: string, content: string): string {
    fs.writeFileSync(join(this.#folder, name), content);
    return join(this.#folder, name);
  }

  #run(tool: string, args: readonly string[]): ReturnType<typeof run> {
    return run(tool, [...this.#settings.flatMap((each) => ["-o", each]), ...args], {
      cwd: this.#folder,
      env: { ...process.env, LC_ALL: "C" },
    });
  }

  /** Reads the sources, and gives apt's complaints. A broken source may not be one that matters. */
  update(): Promise<string> {
    // The system's hooks would refresh or clean the system's own caches.
    const hooks = ["Pre-Invoke", "Post-Invoke", "Post-Invoke-Success"];
    const noHooks = hooks.map((hook) => `#clear APT::Update::${hook};\n`).join("");
    return this.#run("apt-get", ["-c", this.#write("no-hooks.conf", noHooks), "update"]).then(
      ({ stderr }) => stderr.trim(),
      (error: Error) => error.message,
    );
  }

  /** Adds a source to the system's, and prefers its packages to theirs. */
  async add({ url, suite, keyUrl, fingerprint }: Repository): Promise<void> {
    this.#keyFolder = fs.mkdtempSync(join(tmpdir(), "mlir-ts-key-"));
    // Under root, apt reads it as a user of its own.
    fs.chmodSync(this.#keyFolder, 0o755);
    const key = join(this.#keyFolder, "key.asc");
    // apt's own downloader, which follows its settings for proxies.
    await this.#run("/usr/lib/apt/apt-helper", ["download-file", keyUrl, key]);

    const query = ["shell", "PARTS", "Dir::Etc::SourceParts/d"];
    const systemParts = /'(.*)'/.exec((await this.#run("apt-config", query)).stdout)?.[1] ?? "";
    const parts = join(this.#folder, "sources");
    fs.mkdirSync(parts);
    for (const name of fs.existsSync(systemParts) ? fs.readdirSync(systemParts) : []) {
      const part = join(systemParts, name);
      // apt refuses a suite that is listed twice, with different keys.
      if (!probe("grep", ["-F", suite, part])) fs.symlinkSync(part, join(parts, name));
    }
    const signedBy = `${key},${fingerprint}`;
    this.#write("sources/mlir-ts.list", `deb [signed-by=${signedBy}] ${url} ${suite} main\n`);
    const preference = `Package: *\nPin: release n=${suite}\nPin-Priority: 990\n`;
    this.#settings.push(
      `Dir::Etc::SourceParts=${parts}`,
      `Dir::Etc::Preferences=${this.#write("preferences", preference)}`,
    );
  }

  /** Those of the packages that no source offers. */
  async lacking(packages: readonly string[]): Promise<string[]> {
    const { stdout } = await this.#run("apt-cache", ["policy", ...packages]);
    const entries = stdout.matchAll(/^(\S+):\n.*\n {2}Candidate: (?!\(none\))/gm);
    const offered = new Set([...entries].map((match) => match[1]));
    return packages.filter((name) => !offered.has(name));
  }

  /** A package and all that it depends on. */
  async withDependencies(name: string): Promise<string[]> {
    const { stdout } = await this.#run("apt-cache", ["depends", "--recurse", "--important", name]);
    return stdout.split("\n").filter((line) => /^[a-z][^:]*$/.test(line));
  }

  /** Gives the paths of the archives. */
  async download(packages: readonly string[]): Promise<string[]> {
    await this.#run("apt-get", ["download", ...packages]);
    const archives = fs.readdirSync(this.#folder).filter((file) => file.endsWith(".deb"));
    return archives.map((file) => join(this.#folder, file));
  }

  [Symbol.dispose](): void {
    for (const folder of [this.#folder, this.#keyFolder])
      if (folder) fs.rmSync(folder, { recursive: true });
  }
}
