// Solves a network of resistors by conjugate gradients, and writes the current in each resistor.
// Usage: npm run ts examples/conjugate-gradient.ts [MATRIX.mtx [CURRENTS.mtx]]
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { compile, Context, Module, type NdArray, SparseTensor } from "mlir-ts";

const [
  input = fileURLToPath(new URL("data/resistor-grid.mtx", import.meta.url)),
  output = join(tmpdir(), "currents.mtx"),
] = process.argv.slice(2);

const kernels = `
  !matrix = tensor<?x?xf64, #sparse_tensor.encoding<{ map = (i, j) -> (i: dense, j: compressed) }>>
  !vector = tensor<?xf64>

  func.func @multiply(%a: !matrix, %x: !vector) -> !vector {
    %zero = arith.constant 0.0 : f64
    %cleared = linalg.fill ins(%zero : f64) outs(%x : !vector) -> !vector
    %y = linalg.matvec ins(%a, %x : !matrix, !vector) outs(%cleared : !vector) -> !vector
    return %y : !vector
  }

  func.func @dot(%x: !vector, %y: !vector) -> f64 {
    %zero = arith.constant dense<0.0> : tensor<f64>
    %sum = linalg.dot ins(%x, %y : !vector, !vector) outs(%zero : tensor<f64>) -> tensor<f64>
    %value = tensor.extract %sum[] : tensor<f64>
    return %value : f64
  }

  func.func @addScaled(%x: !vector, %factor: f64, %y: !vector) -> !vector {
    %sum = linalg.map ins(%x, %y : !vector, !vector) outs(%x : !vector) (%p: f64, %q: f64, %out: f64) {
      %scaled = arith.mulf %factor, %q : f64
      %added = arith.addf %p, %scaled : f64
      linalg.yield %added : f64
    }
    return %sum : !vector
  }

  // The loop visits only the entries of %a, because the product is zero everywhere else.
  func.func @currents(%a: !matrix, %voltages: !vector) -> !matrix {
    %first = arith.constant 0 : index
    %n = tensor.dim %voltages, %first : !vector
    %empty = tensor.empty(%n, %n) : !matrix
    %currents = linalg.generic {
      indexing_maps = [
        affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>,
        affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>
      ],
      iterator_types = ["parallel", "parallel"]
    } ins(%a, %voltages, %voltages : !matrix, !vector, !vector) outs(%empty : !matrix) {
    ^bb0(%entry: f64, %from: f64, %to: f64, %out: f64):
      %rise = arith.subf %to, %from : f64
      %current = arith.mulf %entry, %rise : f64
      linalg.yield %current : f64
    } -> !matrix
    return %currents : !matrix
  }`;

type Vector = NdArray<Float64Array>;

using context = new Context();
using program = compile(Module.parse(context, kernels));
const multiply = program.function<(a: SparseTensor, x: Vector) => Vector>("multiply");
const dot = program.function<(x: Vector, y: Vector) => number>("dot");
const addScaled = program.function<(x: Vector, factor: number, y: Vector) => Vector>("addScaled");
const currents = program.function<(a: SparseTensor, voltages: Vector) => SparseTensor>("currents");

/** Solves `a x = b`, where `a` is symmetric and positive definite. */
function solve(a: SparseTensor, b: Vector): Vector {
  let x: Vector = { data: new Float64Array(b.data.length), shape: b.shape };
  let residual = b;
  let direction = b;
  let error = dot(b, b);
  const tolerance = 1e-24 * error;
  for (let round = 1; round <= 10 * b.data.length; round++) {
    // The matrix is packed as CSR in the first round, and shared with every later call.
    const product = multiply(a, direction);
    const step = error / dot(direction, product);
    x = addScaled(x, step, direction);
    residual = addScaled(residual, -step, product);
    const previous = error;
    error = dot(residual, residual);
    if (error <= tolerance) {
      console.log(`converged in ${round} rounds`);
      return x;
    }
    direction = addScaled(residual, error / previous, direction);
  }
  throw new Error(`no convergence: is ${input} symmetric and positive definite?`);
}

const conductances = SparseTensor.read(input);
const [nodes = 0, columns] = conductances.shape;
if (nodes === 0 || nodes !== columns) throw new Error(`${input} must hold a square matrix`);
console.log(`read ${conductances.toString()}`);

// One ampere goes in at the first node.
const inflow = new Float64Array(nodes);
inflow[0] = 1;
const voltages = solve(conductances, { data: inflow, shape: [nodes] });
console.log(`the first node is at ${voltages.data[0]!.toFixed(6)} V`);

currents(conductances, voltages).write(output);
console.log(`wrote the currents to ${output}`);
