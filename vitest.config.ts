import { defineConfig } from "vitest/config";

/** These take minutes, so each runs apart, as in `npm run test:package`. */
const slowSuites: Record<string, string[]> = {
  long: [
    "test/docs.test.ts",
    "test/cli/opt.test.ts",
    "test/cli/opt-corpus.test.ts",
    "test/cli/run.test.ts",
    "test/custom/external.test.ts",
    "test/fuzz/fuzz.test.ts",
    "test/generator/declarations.test.ts",
    "test/ir/attributes/corpus.test.ts",
    "test/jit/sparse/encodings.test.ts",
    "test/ods/sweep.test.ts",
    "test/scripts/build.test.ts",
    "test/sweeps/sweeps.test.ts",
  ],
  package: ["test/package/*.test.ts"],
  platforms: ["test/platforms/*.test.ts"],
};

export default defineConfig(({ mode }) => ({
  oxc: { target: "node20" },
  test: {
    include: slowSuites[mode] ?? ["test/**/*.test.ts"],
    exclude: mode in slowSuites ? [] : Object.values(slowSuites).flat(),
    // Node loads the built package itself, as it does for a user.
    server: { deps: { external: [/\/(dist|generated)\/.*\.js$/, /\/build\/tmp\//] } },
    execArgv: ["--expose-gc"],
    maxWorkers: "100%",
    // Packing replaces the libraries in build/, which another file's programs would be loading.
    fileParallelism: mode !== "package",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
