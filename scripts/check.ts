// Usage: npm run check [-- PATH...], or npm run fix [-- PATH...] to format the files as well.
// Checks format, lint and types, and reports all that fail. Paths narrow the first two.
import { parseArgs } from "node:util";
import { BuildError, runVisibly, script, tsc } from "./build/commands.js";

const { values, positionals: paths } = parseArgs({
  options: { fix: { type: "boolean" } },
  allowPositionals: true,
});

const checks: Record<string, string[]> = {
  format: ["node_modules/.bin/oxfmt", values.fix ? "--write" : "--check", ...paths],
  lint: ["node_modules/.bin/oxlint", "--type-aware", "--deny-warnings", ...paths],
  types: [tsc, "-p", "."],
};

await script(async () => {
  const failed = Object.entries(checks).filter(([, args]) => !runVisibly(process.execPath, args));
  if (failed.length > 0)
    throw new BuildError(`Failed: ${failed.map(([name]) => name).join(", ")}.`);
});
