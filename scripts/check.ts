// Usage: npm run check [-- PATH...], or npm run fix [-- PATH...] to format the files as well.
// Checks format, lint and types, and reports all that fail. Paths narrow all but the types.
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { BuildError, probe, runVisibly, script, tsc } from "./build/commands.js";
import { inRoot } from "./build/paths.js";

const { values, positionals: paths } = parseArgs({
  options: { fix: { type: "boolean" } },
  allowPositionals: true,
});

function node(...args: string[]): boolean {
  return runVisibly(process.execPath, args);
}

function formatCpp(): boolean {
  const clangFormat = inRoot("build/tools/clang-format");
  if (!existsSync(clangFormat)) {
    console.error(
      'Skipping the format of the C++: "npm run build -- --with-tools" fetches clang-format.',
    );
    return true;
  }
  const listing =
    probe("git", ["ls-files", "--cached", "--others", "--exclude-standard", "--", ...paths]) ?? "";
  const files = listing.split("\n").filter((file) => /\.(cpp|h)$/.test(file) && existsSync(file));
  const mode = values.fix ? ["-i"] : ["--dry-run", "--Werror"];
  return (
    files.length === 0 ||
    runVisibly("env", [`LD_LIBRARY_PATH=${inRoot("build/lib")}`, clangFormat, ...mode, ...files])
  );
}

const anyPaths = ["--no-error-on-unmatched-pattern", ...paths];

const passed = {
  format: node("node_modules/.bin/oxfmt", values.fix ? "--write" : "--check", ...anyPaths),
  "C++ format": formatCpp(),
  lint: node("node_modules/.bin/oxlint", "--type-aware", "--deny-warnings", ...anyPaths),
  types: node(tsc, "-p", "."),
};

await script(async () => {
  const failed = Object.entries(passed).flatMap(([name, ok]) => (ok ? [] : [name]));
  if (failed.length > 0) throw new BuildError(`Failed: ${failed.join(", ")}.`);
});
