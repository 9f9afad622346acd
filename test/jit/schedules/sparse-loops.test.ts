import fc from "fast-check";
import { SparseTensor } from "mlir-ts";
import { test } from "vitest";
import { expectClose, fraction, optimized, plain, size } from "./support.js";

const CSR =
  "tensor<?x?xf64, #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>>";
const V = "tensor<?xf64>";
const source = `func.func @f(%a: ${CSR}, %x: ${V}, %y: ${V}) -> ${V} {
  %r = linalg.matvec ins(%a, %x : ${CSR}, ${V}) outs(%y : ${V}) -> ${V}
  return %r : ${V}
}`;

test("a CSR matrix times a vector equals its plain loops, bit for bit", () => {
  const [fast, slow] = [optimized(source), plain(source)];
  const property = fc.property(
    size,
    size,
    fc.constantFrom(-1, -0.5, 1),
    (rows, columns, threshold) => {
      const entries = Array.from({ length: rows * columns }, (_, i): [number[], number] => [
        [Math.floor(i / columns), i % columns],
        fraction(i),
      ]);
      const matrix = SparseTensor.fromEntries(
        [rows, columns],
        entries.filter(([, value]) => value < threshold),
      );
      const vectors = [columns, rows].map((length) =>
        Float64Array.from({ length }, (_, i) => fraction(i + 1)),
      );
      expectClose(fast(matrix, ...vectors).data, slow(matrix, ...vectors).data);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 50 });
});
