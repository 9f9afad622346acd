import { PassManager } from "mlir-ts";
import * as passes from "mlir-ts/passes";
import { expect, test } from "vitest";
import { runProgram } from "../support/child.js";
import { testContext } from "../support/ir.js";

test("a pass function gives a description, with options by their flags", () => {
  expect(
    passes.canonicalize({ topDown: true, regionSimplify: "disabled", maxIterations: undefined }),
  ).toEqual({
    name: "canonicalize",
    anchor: undefined,
    options: { "top-down": true, "region-simplify": "disabled" },
  });
  expect(passes.affineLoopTile({ tileSizes: [4, 8n] })).toEqual({
    name: "affine-loop-tile",
    anchor: "func.func",
    options: { "tile-sizes": [4, 8n] },
  });
  expect([passes.convertFuncToLlvm(), passes.spirvUpdateVce()].map(({ anchor }) => anchor)).toEqual(
    ["builtin.module", "spirv.module"],
  );
});

test.each([
  [{ topdown: true }, TypeError, 'did you mean "topDown"?'],
  [{ topDown: 1 }, TypeError, "topDown of canonicalize must be a boolean"],
  [{ regionSimplify: "all" }, TypeError, 'must be one of "disabled", "normal", "aggressive"'],
  [{ maxIterations: 0.5 }, RangeError, "maxIterations of canonicalize must be an integer"],
  [{ disablePatterns: "A" }, TypeError, "disablePatterns of canonicalize must be an array"],
])("%j is refused", (options, errorClass, message) => {
  expect(() => passes.canonicalize(options as any)).toThrow(errorClass);
  expect(() => passes.canonicalize(options as any)).toThrow(message);
});

test("MLIR knows every pass, pipeline, option and choice of the catalogue", () => {
  const context = testContext();
  const samples = {
    boolean: "false",
    integer: "1",
    unsigned: "1",
    float: "0.5",
    string: "x",
    pipeline: "func.func(cse)",
  };
  expect(passes.catalogue.filter(({ pipeline }) => !pipeline)).toHaveLength(288);
  expect(passes.catalogue.filter(({ pipeline }) => pipeline)).toHaveLength(5);
  const unknown = passes.catalogue.flatMap(({ name, options }) =>
    [
      name,
      ...options.flatMap(({ flag, type, choices }) =>
        (choices ?? [samples[type]]).map((value) => `${name}{${flag}=${value}}`),
      ),
    ].filter((text) => {
      try {
        PassManager.parse(context, text);
        return false;
      } catch {
        return true;
      }
    }),
  );
  // These options have rules of their own, which the sample does not follow.
  expect(unknown).toEqual([
    "composite-fixed-point-pass{pipeline=x}",
    "inline{default-pipeline=x}",
    "linalg-block-pack-matmul{mnk-order=1}",
    "map-memref-spirv-storage-class{client-api=x}",
    "one-shot-bufferize{analysis-heuristic=x}",
  ]);
});

test("describing passes does not load MLIR", () => {
  const { stdout } = runProgram(`
    import { cse } from "mlir-ts/passes";
    console.log(cse().name, process.report.getReport().sharedObjects.some((path) => path.includes("MLIR")));`);
  expect(stdout).toBe("cse false\n");
});
