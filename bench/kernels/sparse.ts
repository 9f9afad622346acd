// The sparse products of the kernel benchmark.
import { SparseTensor } from "mlir-ts";
import { type Floats, type Input, type Job, filled, randomInputs, randomNumbers } from "./job.js";

/** The values, columns and row positions of a matrix whose rows vary in length, and a vector. */
function randomSystem(size: number, meanLength: number): Input[] {
  const random = randomNumbers(2);
  const [columns, positions]: [number[], number[]] = [[], [0]];
  for (let row = 0; row < size; row++) {
    const length = Math.round(meanLength * (0.5 + random()));
    const picked = new Set(Array.from({ length }, () => Math.floor(random() * size)));
    positions.push(columns.push(...Int32Array.from(picked).sort()));
  }
  const [values, vector] = randomInputs("f64", [columns.length], [size]);
  const indices = [columns, positions].map((list) => ({
    data: Int32Array.from(list),
    shape: [list.length],
  }));
  return [values!, ...indices, vector!];
}

function multiply(inputs: Input[], result: Floats): void {
  const [values, columns, positions, vector] = inputs.map(({ data }) => data);
  for (let row = 0; row < result.length; row++) {
    let total = 0;
    for (let i = positions![row]!; i < positions![row + 1]!; i++)
      total += values![i]! * vector![columns![i]!]!;
    result[row] = total;
  }
}

/** scipy's indices have 32 bits, and MLIR's have 64 unless the encoding says otherwise. */
function csrTimesVector(size: number, meanLength: number, indexBits: 32 | 64): Job {
  const encoding = `#sparse_tensor.encoding<{
    map = (i, j) -> (i : dense, j : compressed), posWidth = ${indexBits}, crdWidth = ${indexBits}
  }>`;
  const [matrix, vector] = [`tensor<${size}x${size}xf64, ${encoding}>`, `tensor<${size}xf64>`];
  return {
    name: `CSR × vector, ${size} rows of about ${meanLength}, i${indexBits} indices`,
    type: "f64",
    source: `func.func @f(%a: ${matrix}, %x: ${vector}) -> ${vector} {
      ${filled(vector, "f64")}
      %y = linalg.matvec ins(%a, %x : ${matrix}, ${vector}) outs(%init : ${vector}) -> ${vector}
      return %y : ${vector}
    }`,
    inputs: () => randomSystem(size, meanLength),
    toArguments(inputs) {
      const [values, coordinates, positions, x] = inputs.map(({ data }) => data);
      return [
        SparseTensor.fromCSR([size, size], {
          positions: positions!,
          coordinates: coordinates!,
          values: values!,
        }),
        x,
      ];
    },
    python: "csrTimesVector",
    target: { peer: "scipy", atMost: 1 },
    isBoundByResult: true,
    loops: multiply,
  };
}

export const sparse: Job[] = ([32, 64] as const).flatMap((indexBits) => [
  csrTimesVector(100_000, 10, indexBits),
  csrTimesVector(10_000, 100, indexBits),
]);
