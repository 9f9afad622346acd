import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { Context, isEquivalent, Module } from "mlir-ts";
import { expect, test } from "vitest";
import { corpusFiles, corpusFolder, hasUpstreamTools, runUpstream } from "../support/upstream.js";

function attempt(action: () => string): string {
  try {
    return action();
  } catch (error) {
    return String(error);
  }
}

function upstreamRoundTrips(chunk: string): boolean {
  const flags = ["--allow-unregistered-dialect", "--verify-roundtrip", "-o", "/dev/null"];
  return runUpstream("mlir-opt", flags, { input: chunk }).status === 0;
}

test.skipIf(!corpusFolder || !hasUpstreamTools)(
  "every chunk round-trips through generic text and bytecode, unless mlir-opt cannot either",
  { timeout: 600_000 },
  () => {
    const failures: string[] = [];
    let chunks = 0;
    for (const file of corpusFiles("valid")) {
      for (const [index, chunk] of readFileSync(file, "utf8")
        .split(/^\/\/ -----$/m)
        .entries()) {
        // Named structs and resources are kept by the context, so each reading needs its own.
        const read = <Result>(source: string | Uint8Array, use: (module: Module) => Result) => {
          using context = new Context({ allowUnregisteredDialects: true, threads: false });
          return use(Module.parse(context, source));
        };
        const generic = (module: Module) => module.print({ generic: true });
        const [text, bytes] = read(chunk, (module) => {
          expect(isEquivalent(module, module)).toBe(true);
          return [generic(module), module.toBytecode()] as const;
        });
        const label = `${relative(corpusFolder!, file)}#${index}`;
        if (attempt(() => read(text, generic)) !== text) failures.push(`${label}: text`);
        if (attempt(() => read(bytes, generic)) !== text) {
          if (upstreamRoundTrips(chunk)) failures.push(`${label}: bytecode`);
          else console.log(`mlir-opt cannot round-trip ${label} through bytecode either`);
        }
        chunks++;
      }
    }
    expect(failures).toEqual([]);
    expect(chunks).toBeGreaterThan(0);
  },
);
