import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  oxc: { target: "node20" },
  test: {
    // Packing takes minutes and rewrites build/, so its tests run apart: `npm run test:package`.
    include: [mode === "package" ? "test/package/*.test.ts" : "test/**/*.test.ts"],
    exclude: mode === "package" ? [] : ["test/package/**"],
    // Node loads the built package itself, as it does for a user.
    server: { deps: { external: [/\/(dist|generated)\/.*\.js$/, /\/build\/tmp\//] } },
    execArgv: ["--expose-gc"],
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
