import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { filesIn, inRoot } from "../../scripts/build/paths.js";

test("the addon exports exactly what src/native declares", () => {
  const declared = filesIn("src/native", ".ts")
    .flatMap(
      (file) =>
        readFileSync(inRoot(file), "utf8").match(
          /^(export )?interface \w*(Exports|Binding|Addon) {$[^]*?^}/gm,
        ) ?? [],
    )
    .flatMap((body) => [...body.matchAll(/^ {2}(\w+)[(:<]/gm)].map((match) => match[1]!));
  const addon = createRequire(import.meta.url)("../../build/mlir-ts.node");
  expect(declared.toSorted()).toEqual(Object.keys(addon).toSorted());
});
