// Usage: npm run bench [-- NAME...]
// Runs bench/NAME.bench.ts, or all of them, each in a process of its own. Running all of them also
// draws the manual's chart.
import { basename } from "node:path";
import { drawChart } from "../bench/support/chart.js";
import { BuildError, runVisibly, script, typescriptLoader } from "./build/commands.js";
import { filesIn, inRoot } from "./build/paths.js";

const ending = ".bench.ts";
const benchmarks = new Map(filesIn("bench", ending).map((file) => [basename(file, ending), file]));
const names = process.argv.length > 2 ? process.argv.slice(2) : [...benchmarks.keys()];

await script(async () => {
  const unknown = names.find((name) => !benchmarks.has(name));
  if (unknown !== undefined) {
    throw new BuildError(
      `There is no benchmark "${unknown}". Choose from: ${[...benchmarks.keys()].join(", ")}.`,
    );
  }
  const failed = names.filter((name) => {
    console.log(`\n# ${name}\n`);
    return !runVisibly(process.execPath, [
      "--expose-gc",
      ...typescriptLoader,
      benchmarks.get(name)!,
    ]);
  });
  if (failed.length > 0) throw new BuildError(`Failed: ${failed.join(", ")}.`);
  if (names.length === benchmarks.size) drawChart(inRoot("docs/performance.svg"));
});
