import { BuildError, probe } from "./commands.js";

/** The C++ compiler. */
export const compiler = process.env.CXX || "c++";

/** The language settings that code must share with libMLIR. */
export const languageFlags = ["-std=c++17", "-O2", "-DNDEBUG", "-fPIC", "-pthread"];

/** What the compiler says of itself. Throws if there is none. */
export function compilerVersion(): string {
  const version = probe(compiler, ["--version"]);
  if (version) return version;
  throw new BuildError(
    `The C++ compiler "${compiler}" was not found, or does not run.\n` +
      "Install one (on Debian: sudo apt-get install g++), or name yours in CXX.",
  );
}
