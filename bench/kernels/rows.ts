// The elementwise chains, softmax and reductions of the kernel benchmark.
import { type Floats, type Input, type Job, filled, randomInputs, tensorType } from "./job.js";

const type = "f32" as const;

function jobsOfSize(size: number): Job[] {
  const shape = [size, size];
  const matrix = tensorType(shape, type);
  const job = (name: string, python: string, atMost: number, count: number) => ({
    name: `${name} ${type} ${shape.join("×")}`,
    type,
    inputs: () => randomInputs(type, ...Array.from({ length: count }, () => shape)),
    python,
    target: { peer: "numpy" as const, atMost },
  });

  /** Each step is a linalg op of its own, and may use the result of the one before as `%_`. */
  const chain = (...steps: string[]): string => {
    const ops = steps.map((step, index) => {
      const [name, ...operands] = step.replace("%_", `%v${index}`).split(" ");
      const ins = `ins(${operands.join()} : ${operands.map(() => matrix).join()})`;
      return `%v${index + 1} = linalg.${name} ${ins} outs(%empty : ${matrix}) -> ${matrix}`;
    });
    return `func.func @f(%a: ${matrix}, %b: ${matrix}, %c: ${matrix}) -> ${matrix} {
      %empty = tensor.empty() : ${matrix}
      %zeros = arith.constant dense<0.0> : ${matrix}
      ${ops.join("\n")}
      return %v${steps.length} : ${matrix}
    }`;
  };

  const reduce = (combiner: string, dimensions: number[], start?: string): string => {
    const result = tensorType(shape.slice(dimensions.length), type);
    return `func.func @f(%a: ${matrix}) -> ${result} {
      ${filled(result, type, start)}
      %r = linalg.reduce { arith.${combiner} } ins(%a : ${matrix}) outs(%init : ${result})
        dimensions = [${dimensions.join()}]
      return %r : ${result}
    }`;
  };

  return [
    {
      ...job("max(a·b + c, 0)·a", "arithmetic", 1 / 2, 3),
      isBoundByResult: true,
      source: chain("mul %a %b", "add %_ %c", "max %_ %zeros", "mul %_ %a"),
      loops: arithmetic,
    },
    {
      ...job("tanh(a·b + c)·exp(c)", "gate", 1 / 2, 3),
      isBoundByResult: true,
      source: chain("exp %c", "mul %a %b", "add %_ %c", "tanh %_", "mul %_ %v1"),
      loops: gate,
    },
    {
      ...job("Row softmax", "softmax", 1 / 2, 1),
      isBoundByResult: true,
      source: `func.func @f(%a: ${matrix}) -> ${matrix} {
        %empty = tensor.empty() : ${matrix}
        %r = linalg.softmax dimension(1) ins(%a : ${matrix}) outs(%empty : ${matrix}) -> ${matrix}
        return %r : ${matrix}
      }`,
      loops: ([a], result) => softmax(a!.data, result, size),
    },
    {
      ...job("Row softmax as four ops", "softmax", 1 / 2, 1),
      isBoundByResult: true,
      source: decomposedSoftmax(size),
      loops: ([a], result) => softmax(a!.data, result, size),
    },
    { ...job("Sum", "sum", 1, 1), source: reduce("addf", [0, 1]), loops: rowSums },
    { ...job("Row sums", "rowSums", 1, 1), source: reduce("addf", [1]), loops: rowSums },
    {
      ...job("Row maxima", "rowMaxima", 1, 1),
      source: reduce("maximumf", [1], "0xFF800000"),
      loops: rowMaxima,
    },
    { ...job("Column sums", "columnSums", 1, 1), source: reduce("addf", [0]), loops: columnSums },
  ];
}

function decomposedSoftmax(size: number): string {
  const [matrix, column] = [tensorType([size, size], type), tensorType([size], type)];
  const withRowValue = (input: string, value: string, body: string): string => `linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]
    } ins(${input}, ${value} : ${matrix}, ${column}) outs(%result : ${matrix}) {
    ^bb0(%x: ${type}, %y: ${type}, %unused: ${type}):
      ${body} : ${type}
      linalg.yield %z : ${type}
    } -> ${matrix}`;
  return `func.func @f(%a: ${matrix}) -> ${matrix} {
    ${filled(column, type)}
    %lowest = arith.constant dense<0xFF800000> : ${column}
    %result = tensor.empty() : ${matrix}
    %largest = linalg.reduce { arith.maximumf } ins(%a : ${matrix}) outs(%lowest : ${column}) dimensions = [1]
    %powers = ${withRowValue("%a", "%largest", `%d = arith.subf %x, %y : ${type}\n%z = math.exp %d`)}
    %totals = linalg.reduce { arith.addf } ins(%powers : ${matrix}) outs(%init : ${column}) dimensions = [1]
    %shares = ${withRowValue("%powers", "%totals", "%z = arith.divf %x, %y")}
    return %shares : ${matrix}
  }`;
}

function arithmetic(inputs: Input[], result: Floats): void {
  const [a, b, c] = inputs.map(({ data }) => data);
  for (let i = 0; i < result.length; i++)
    result[i] = Math.max(a![i]! * b![i]! + c![i]!, 0) * a![i]!;
}

function gate(inputs: Input[], result: Floats): void {
  const [a, b, c] = inputs.map(({ data }) => data);
  for (let i = 0; i < result.length; i++)
    result[i] = Math.tanh(a![i]! * b![i]! + c![i]!) * Math.exp(c![i]!);
}

function softmax(a: Input["data"], result: Floats, length: number): void {
  for (let start = 0, end = length; start < result.length; start = end, end += length) {
    let [largest, total] = [-Infinity, 0];
    for (let i = start; i < end; i++) largest = Math.max(largest, a[i]!);
    for (let i = start; i < end; i++) total += result[i] = Math.exp(a[i]! - largest);
    for (let i = start; i < end; i++) result[i]! /= total;
  }
}

function rowSums([input]: Input[], result: Floats): void {
  const a = input!.data;
  const length = a.length / result.length;
  for (let row = 0; row < result.length; row++) {
    let total = 0;
    for (let i = row * length; i < (row + 1) * length; i++) total += a[i]!;
    result[row] = total;
  }
}

function rowMaxima([input]: Input[], result: Floats): void {
  const a = input!.data;
  const length = a.length / result.length;
  for (let row = 0; row < result.length; row++) {
    let largest = -Infinity;
    for (let i = row * length; i < (row + 1) * length; i++) largest = Math.max(largest, a[i]!);
    result[row] = largest;
  }
}

function columnSums([input]: Input[], result: Floats): void {
  const a = input!.data;
  result.fill(0);
  for (let start = 0; start < a.length; start += result.length) {
    for (let column = 0; column < result.length; column++) result[column]! += a[start + column]!;
  }
}

export const rows: Job[] = [1024, 4096].flatMap(jobsOfSize);
