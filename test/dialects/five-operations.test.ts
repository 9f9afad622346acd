import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  Builder,
  compile,
  Context,
  Module,
  PassManager,
  StringAttribute,
  VerificationError,
} from "mlir-ts";
import * as affine from "mlir-ts/dialects/affine";
import * as arith from "mlir-ts/dialects/arith";
import * as func from "mlir-ts/dialects/func";
import * as shape from "mlir-ts/dialects/shape";
import * as sparse from "mlir-ts/dialects/sparse_tensor";
import * as tensor from "mlir-ts/dialects/tensor";
import * as vector from "mlir-ts/dialects/vector";
import { afterAll, describe, expect, test } from "vitest";
import { runFile, temporaryFolder } from "../support/child.js";
import { parsed, inFunction, typesOf } from "./setup.js";

const context = new Context();
afterAll(() => context.dispose());

function start() {
  const module = Module.empty(context);
  return { module, top: Builder.atEnd(module.body) };
}

describe.each(["factory", "builder"])("made by its %s", (way) => {
  const byFactory = way === "factory";

  function dimensionOf(type: string) {
    const { module, top } = start();
    func.define(top, "size", [type], ["index"], (b, [source]) => {
      const index = arith.literal(b, 1, "index");
      const op = byFactory
        ? tensor.dim(b, { source, index })
        : b.insert(
            tensor.DimOperation.builder(context, b.location).index(index).source(source).build(),
          );
      expect(op.source).toBe(source);
      expect(op.index).toBe(index);
      expect(op.result.type).toBe(context.type("index"));
      return [op];
    });
    module.verify();
    expect(parsed(context, tensor.DimOperation, module.toString()).source.type.toString()).toBe(
      type,
    );
    return module;
  }

  test("tensor.dim gives a dynamic size at run time", () => {
    using program = compile(dimensionOf("tensor<4x?xf32>"));
    expect(program.function("size")({ data: new Float32Array(28), shape: [4, 7] })).toBe(7);
  });

  test("tensor.dim of a static size folds to a constant", () => {
    const module = dimensionOf("tensor<?x5xf32>");
    PassManager.parse(context, "canonicalize").run(module);
    expect(module.toString()).not.toContain("tensor.dim");
    expect(parsed(context, arith.ConstantOperation, module.toString()).value.value).toBe(5n);
  });

  test("affine.delinearize_index has a result for each entry of a mixed basis", () => {
    const { module, top } = start();
    func.define(
      top,
      "split",
      ["index", "index"],
      ["index", "index", "index"],
      (b, [linearIndex, n]) => {
        const basis = [16, n, 224];
        const op = byFactory
          ? affine.delinearizeIndex(b, { linearIndex, basis })
          : b.insert(
              affine.AffineDelinearizeIndexOperation.builder(context)
                .basis(basis)
                .linearIndex(linearIndex)
                .build(),
            );
        expect(op.linearIndex).toBe(linearIndex);
        expect(op.basis.map((entry, index) => entry === basis[index])).toEqual([true, true, true]);
        expect(typesOf(op.multiIndex)).toEqual(["index", "index", "index"]);
        return op.multiIndex;
      },
    );
    module.verify();
    expect(
      parsed(context, affine.AffineDelinearizeIndexOperation, module.toString()).basis[2],
    ).toBe(224);
    using program = compile(module);
    expect(program.function("split")(123456, 224)).toEqual([2, 103, 32]);
  });

  test("vector.insert_strided_slice runs on flat arrays", () => {
    const { module, top } = start();
    func.define(
      top,
      "insert",
      ["vector<2xf32>", "vector<2x4xf32>"],
      ["vector<2x4xf32>"],
      (b, [valueToStore, dest]) => {
        const op = byFactory
          ? vector.insertStridedSlice(b, { valueToStore, dest, offsets: [1, 1], strides: [1] })
          : b.insert(
              vector.InsertStridedSliceOperation.builder(context)
                .strides([1])
                .offsets([1, 1])
                .dest(dest)
                .valueToStore(valueToStore)
                .build(),
            );
        expect(op.valueToStore).toBe(valueToStore);
        expect(op.dest).toBe(dest);
        expect(op.offsets.value.map(({ value }) => value)).toEqual([1n, 1n]);
        expect(op.result.type).toBe(dest.type);
        return [op];
      },
    );
    module.verify();
    expect(
      parsed(context, vector.InsertStridedSliceOperation, module.toString()).strides.toString(),
    ).toBe("[1]");
    using program = compile(module);
    expect(program.function("insert")(Float32Array.of(8, 9), new Float32Array(8).fill(1))).toEqual(
      Float32Array.of(1, 1, 1, 1, 1, 8, 9, 1),
    );
  });

  test("shape.function_library maps an op to its shape function", () => {
    const { module, top } = start();
    const mapping = { "tensor.cast": "@same" };
    const library = byFactory
      ? shape.functionLibrary(top, { symName: "library", symVisibility: "private", mapping })
      : top.insert(
          shape.FunctionLibraryOperation.builder(context)
            .mapping(mapping)
            .symVisibility("private")
            .symName("library")
            .build(),
        );
    const same = shape.func(Builder.atEnd(library.body.addBlock()), {
      symName: "same",
      functionType: "(!shape.value_shape) -> !shape.shape",
    });
    const entry = same.body.addBlock(["!shape.value_shape"]);
    const b = Builder.atEnd(entry);
    shape.return(b, { operands: [shape.shapeOf(b, { arg: entry.arguments[0]! })] });
    module.verify();

    expect(shape.shapeFunction(library, "tensor.cast")).toBe(same);
    expect(shape.shapeFunction(library, same)).toBeUndefined();
    expect(library.symVisibility?.value).toBe("private");
    library.symName = "shapes";
    library.removeSymVisibility();
    expect(library.symName).toBe(StringAttribute.get(context, "shapes"));
    expect(library.symVisibility).toBeUndefined();
    library.mapping = { "shape.func": "@same" };
    expect(shape.shapeFunction(library, same)).toBe(same);
    module.verify();
    expect(parsed(context, shape.FunctionLibraryOperation, module.toString()).symName.value).toBe(
      "shapes",
    );
  });

  test("sparse_tensor.out writes a dense tensor, converted to CSR, to the caller's file", () => {
    const { module, top } = start();
    const csr = sparse.EncodingAttribute.get(context, { levels: ["dense", "compressed"] });
    func.define(top, "save", ["tensor<2x3xf64>", "!llvm.ptr"], [], (b, [source, dest]) => {
      const converted = sparse.convert(b, { source, dest: `tensor<2x3xf64, ${csr.toString()}>` });
      const op = byFactory
        ? sparse.out(b, { tensor: converted, dest })
        : b.insert(sparse.OutOperation.builder(context).dest(dest).tensor(converted).build());
      expect(op.tensor).toBe(converted.dest);
      expect(op.dest).toBe(dest);
    });
    module.verify();
    expect(parsed(context, sparse.OutOperation, module.toString()).dest.type.toString()).toBe(
      "!llvm.ptr",
    );

    using folder = temporaryFolder();
    using program = compile(module);
    const path = join(folder.path, "matrix.tns");
    program.function("save")(Float64Array.of(0, 1.5, 0, 2, 0, 3), path);
    const rows = readFileSync(path, "utf8")
      .split("\n")
      .filter((line) => /^\d/.test(line));
    expect(rows.map((line) => line.trim().split(" ").map(Number))).toEqual([
      [2, 3],
      [2, 3],
      [1, 2, 1.5],
      [2, 1, 2],
      [2, 3, 3],
    ]);
  });
});

test("vector.insert_strided_slice with a stride other than 1 does not verify", () => {
  const {
    b,
    module,
    args: [valueToStore, dest],
  } = inFunction("vector<2xf32>", "vector<4xf32>");
  vector.insertStridedSlice(b, { valueToStore, dest, offsets: [0], strides: [2] });
  expect(() => module.verify()).toThrow(VerificationError);
  expect(() => module.verify()).toThrow(/strides/);
});

test("vector.insert_strided_slice keeps its earlier names", () => {
  const {
    b,
    module,
    args: [source, other, dest],
  } = inFunction("vector<2xf32>", "vector<2xf32>", "vector<4xf32>");
  const op = vector.insertStridedSlice(b, {
    source,
    dest,
    offsets: [0],
    strides: [1],
    res: "vector<4xf32>",
  });
  expect(op.source).toBe(source);
  expect(op.res).toBe(op.result);
  op.source = other;
  expect(op.valueToStore).toBe(other);
  b.insert(
    vector.InsertStridedSliceOperation.builder(b.context)
      .source(source)
      .dest(dest)
      .offsets([1])
      .strides([1])
      .build(),
  );
  module.verify();
  expect(vector.InsertStridedSliceOperation.fields.map(({ name }) => name)).toEqual([
    "valueToStore",
    "dest",
    "offsets",
    "strides",
    "result",
  ]);
});

test("the example prints what all five compute", () => {
  const { status, stdout, stderr } = runFile("examples/five-operations.ts");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  for (const line of [
    "has 7 columns",
    "is (2, 103, 32)",
    "gives 1,1,1,1,1,8,9,1",
    "is @same_shape",
    "1 2 1.5",
  ]) {
    expect(stdout).toContain(line);
  }
});
