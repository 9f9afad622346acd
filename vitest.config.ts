import { defineConfig } from "vitest/config";

export default defineConfig({
  oxc: { target: "node20" },
  test: {
    include: ["test/**/*.test.ts"],
    // Node loads the built package itself, as it does for a user.
    server: { deps: { external: [/\/(dist|generated|build)\/.*\.(js|node)$/] } },
    execArgv: ["--expose-gc"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
