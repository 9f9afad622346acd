import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compileToObject, ExecutionError, Module, SparseTensor, type SparseValue } from "mlir-ts";
import { afterAll, describe, expect, test } from "vitest";
import { runCli, temporaryFolder } from "../../support/child.js";
import { testContext } from "../../support/ir.js";
import { compileText } from "../support.js";

const folder = temporaryFolder();
afterAll(() => folder[Symbol.dispose]());
const output = join(folder.path, "out.tns");

const csc = "map = (i, j) -> (j: dense, i: compressed)";
const bsr =
  "map = (i, j) -> (i floordiv 2: dense, j floordiv 2: compressed, i mod 2: dense, j mod 2: dense)";

const copying = (name: string, type: string, encoding: string) => `
  !${name} = tensor<${type}, #sparse_tensor.encoding<{ ${encoding} }>>
  func.func @${name}(%from: !llvm.ptr, %to: !llvm.ptr) {
    %a = sparse_tensor.new %from : !llvm.ptr to !${name}
    sparse_tensor.out %a, %to : !${name}, !llvm.ptr
    return
  }`;

const market = (banner: string, ...lines: string[]) =>
  folder.write("in.mtx", [`%%MatrixMarket matrix coordinate ${banner}`, ...lines].join("\r\n\r\n"));

describe.each([
  ["the default lowering", undefined],
  ["upstream's code generator", "sparsifier{enable-runtime-library=false}"],
  ["upstream's runtime library", "sparsifier{enable-runtime-library=true}"],
])("sparse_tensor.new and sparse_tensor.out under %s", (_, pipeline) => {
  const program = compileText(
    [
      copying("real", "?x?xf64", csc),
      copying("half", "?x?xf16", csc),
      copying("long", "?x?xi64", csc),
      copying("complex", "?x?xcomplex<f32>", csc),
      copying("byte", "2x?xi8", `${csc}, posWidth = 8, crdWidth = 8`),
      copying("narrow", "?x?xf64", `${csc}, crdWidth = 8`),
      copying("blocks", "?x?xf64", bsr),
    ].join(""),
    { pipeline },
  );
  afterAll(() => program.dispose());

  function copy(name: string, path: string) {
    program.function<(from: string, to: string) => void>(name)(path, output);
    return SparseTensor.read<SparseValue>(output);
  }

  test.each<[string, SparseValue[]]>([
    ["real", [0.1 + 0.2, -0, NaN, -Infinity]],
    ["half", [65504, 2 ** -24, -0, Infinity]],
    ["long", [2n ** 63n - 1n, -(2n ** 53n) - 1n, 0n, 1n]],
    ["complex", [0, 1, 2, 3].map((re) => ({ re, im: Math.fround(0.1) }))],
    ["byte", [-128, 127, 65, 10]],
    ["blocks", [1, 2, 3, 4]],
  ])("%s values round-trip exactly", (name, values) => {
    const coordinates = [
      [0, 0, 1, 1],
      [2, 3, 2, 3],
    ];
    const tensor = SparseTensor.fromCOO([2, 4], { coordinates, values });
    for (const path of [join(folder.path, "in.mtx"), join(folder.path, "in.tns")]) {
      tensor.write(path);
      const back = copy(name, path);
      expect([back.shape, back.entries()]).toEqual([[2, 4], tensor.entries()]);
    }
  });

  test("symmetry, duplicates, blank lines and no entries", () => {
    const skew = market("real skew-symmetric", "2 2 2", "2 1 1.5", "2 1 1");
    expect(copy("real", skew).toCOO().values).toEqual([-2.5, 2.5]);
    expect(String(copy("real", market("pattern general", "2 3 0")))).toBe(
      "SparseTensor(2x3, 0 entries)",
    );
  });

  test("plain FROSTT takes the sizes that the type fixes", () => {
    expect(copy("byte", folder.write("plain.tns", "1 3 7\n")).shape).toEqual([2, 3]);
  });

  test.each([
    ["real", "real general", ["2 2 1", "1 1 x"], "in.mtx:5: expected a number"],
    ["real", "complex general", ["2 2 0"], "in.mtx:3: expected values of type f64"],
    ["byte", "real general", ["3 2 0"], "in.mtx:3: expected shape 2x?, but found 3x2"],
    ["byte", "real general", ["2 2 1", "1 1 1.5"], "in.mtx:5: expected an integer"],
    ["byte", "integer general", ["2 2 1", "1 1 128"], "in.mtx:5: 128 is out of range for type i8"],
    ["narrow", "real general", ["300 1 1", "300 1 1"], "in.mtx needs coordinate 299"],
    ["blocks", "real general", ["3 2 1", "3 1 1"], "must be a multiple of its block size"],
  ])("a faulty file is an ExecutionError: %s %s %j", (name, banner, lines, message) => {
    const read = () => copy(name, market(banner, ...lines));
    expect(read).toThrow(ExecutionError);
    expect(read).toThrow(message);
  });

  test("so is a missing file, and a path that cannot be written", () => {
    const missing = join(folder.path, "no", "file.mtx");
    const real = program.function<(from: string, to: string) => void>("real");
    expect(() => real(missing, output)).toThrow(ExecutionError);
    expect(() => real(market("real general", "1 1 0"), missing)).toThrow(`cannot write ${missing}`);
  });

  test("a header cannot make a dense level take all memory", () => {
    expect(() => copy("real", market("real general", "1 1000000000000 0"))).toThrow(
      /the limit is|out of memory/,
    );
  });
});

test("a dense tensor is converted to CSR and written to the path that the caller names", () => {
  using program = compileText(`
    !csr = tensor<2x3xf64, #sparse_tensor.encoding<{ map = (i, j) -> (i: dense, j: compressed) }>>
    func.func @f(%dense: tensor<2x3xf64>, %path: !llvm.ptr) {
      %a = sparse_tensor.convert %dense : tensor<2x3xf64> to !csr
      sparse_tensor.out %a, %path : !csr, !llvm.ptr
      return
    }`);
  const path = join(folder.path, "é ü.tns");
  program.function<any>("f")(Float64Array.of(0, Math.PI, 0, 2, 0, 0), path);
  expect(readFileSync(path, "utf8")).toBe(
    "# extended FROSTT format\n2 2\n2 3\n1 2 3.141592653589793\n2 1 2\n",
  );
});

describe("an entry above the diagonal of a symmetric file, written to standard output", () => {
  const source = `${copying("copy", "?x?xf64", csc)}
    func.func private @getTensorFilename(index) -> !llvm.ptr
    func.func @main() {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %from = call @getTensorFilename(%zero) : (index) -> !llvm.ptr
      %to = call @getTensorFilename(%one) : (index) -> !llvm.ptr
      vector.print str "before\\n"
      call @copy(%from, %to) : (!llvm.ptr, !llvm.ptr) -> ()
      return
    }`;
  const run = (...flags: string[]) =>
    runCli(["run", folder.write("main.mlir", source), "--entry-point-result=void", ...flags], {
      env: { TENSOR0: market("real symmetric", "2 2 1", "1 2 5"), TENSOR1: "" },
    });

  test.each([
    ["by default", []],
    ["under a pipeline", ["--pass-pipeline=builtin.module(sparsifier)"]],
  ])("is mirrored %s", (_, flags) => {
    const { stdout, stderr } = run(...flags);
    expect(stdout).toBe("before\n# extended FROSTT format\n2 2\n2 2\n1 2 5\n2 1 5\n");
    expect(stderr).toBe("");
  });
});

test("an object cannot read a vector, and says so", () => {
  const module = Module.parse(
    testContext(),
    copying("vector", "?xf64", "map = (i) -> (i: compressed)"),
  );
  expect(() => compileToObject(module)).toThrow("'sparse_tensor.new' cannot be lowered");
});
