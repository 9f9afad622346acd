// Calls factories with missing, wrong-kind and wrong-type arguments. It runs in a process of its own,
// and names each op before it starts on it: sweep.ts FIRST_INDEX ROUNDS [--verify]
import { writeSync } from "node:fs";
import { Builder, Context, MlirError, Module, Region } from "mlir-ts";
import type { Field } from "mlir-ts/ods";
import { operationClasses, type OperationClass } from "../dialects/catalogue.js";

const types = [
  "i1",
  "i32",
  "i64",
  "index",
  "f32",
  "none",
  "complex<f32>",
  "tuple<>",
  "() -> ()",
  "vector<f32>",
  "vector<4xi1>",
  "vector<4xf32>",
  "vector<2x2xi32>",
  "vector<[4]xi8>",
  "vector<[4]x[4]xf32>",
  "tensor<f32>",
  "tensor<?xindex>",
  "tensor<2x?xf32>",
  "tensor<*xi32>",
  "tensor<4xf32, #sparse_tensor.encoding<{ map = (d0) -> (d0 : compressed) }>>",
  "memref<f32>",
  "memref<4x?xi32>",
  "memref<*xf32>",
  "memref<4xf32, affine_map<(d0) -> (d0 mod 2)>>",
  "!llvm.ptr",
  "!llvm.struct<(i32, f32)>",
  "!shape.shape",
  "!smt.bv<8>",
  "!spirv.ptr<i32, Workgroup>",
  "!ptr.ptr<#ptr.generic_space>",
  "!transform.any_op",
  "!async.token",
];

const attributeValues = [
  true,
  0,
  1,
  -1,
  1000,
  "name",
  [],
  [0],
  [1, 1],
  [-1, 7, 1000],
  [[0], [1]],
  ["name"],
  {},
  "i32",
  "() -> i32",
  "1 : i32",
  "1.0 : f32",
  "dense<1> : vector<2xi32>",
  "affine_map<(d0) -> (d0)>",
  ["affine_map<(d0) -> (d0)>"],
  "affine_set<(d0) : (d0 >= 0)>",
  "#smt.bv<1> : !smt.bv<8>",
];

const [first = 0, rounds = 0] = process.argv.slice(2, 4).map(Number);
const verifies = process.argv.includes("--verify");

/** The errors that misuse may raise. Any other, such as a failed property read, is a fault. */
function attempt<Result>(call: () => Result): Result | Error {
  try {
    return call();
  } catch (error) {
    const isOurs =
      error instanceof MlirError || error instanceof TypeError || error instanceof RangeError;
    if (isOurs && !/Cannot read prop|is not a function|is not iterable/.test(error.message))
      return error;
    throw error;
  }
}

function sweep(opClass: OperationClass, context: Context, seed: number): void {
  using module = Module.empty(context);
  const region = Builder.atEnd(module.body).create("scf.execute_region", { regions: 1 })
    .regions[0]!;
  const block = region.addBlock(types);
  const target = region.addBlock();
  const values = block.arguments;
  const builder = Builder.atEnd(block);
  const pick = <Item>(items: readonly Item[]): Item => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return items[(seed >>> 8) % items.length]!;
  };

  const use = (fields: unknown): Error | undefined => {
    const op = attempt(() => opClass.create(builder, fields));
    if (op instanceof Error) return op;
    for (const { name } of opClass.fields) attempt(() => Reflect.get(op, name));
    if (verifies) attempt(() => op.verify());
    op.erase();
    return undefined;
  };

  const newRegion = (): Region => {
    const made = Region.create(context);
    if (pick([true, false])) made.addBlock([pick(types)]);
    return made;
  };

  // What each attribute takes is found by asking its setter, on an op that has nothing else.
  const bare = builder.create(opClass.operationName, { results: [] });
  const accepted = new Map(
    opClass.fields
      .filter(({ kind }) => kind === "attribute" || kind === "property")
      .map(({ name }) => {
        const set = (value: unknown) => attempt(() => Reflect.set(bare, name, value));
        const spellings = /one of "([^"]*)"/.exec(String(set("?")))?.slice(1) ?? [];
        return [name, [...attributeValues, ...spellings].filter((value) => set(value) === true)];
      }),
  );
  for (const { name } of opClass.fields) attempt(() => Reflect.get(bare, name));
  bare.erase();

  const valueFor = ({ name, kind, arity }: Field, operand: () => unknown): unknown => {
    const one = {
      operand,
      result: () => pick(types),
      attribute: () => pick(accepted.get(name)!),
      property: () => pick(accepted.get(name)!),
      region: newRegion,
      successor: () => target,
    }[kind];
    const some = (make: () => unknown) => Array.from({ length: pick([0, 1, 1, 2]) }, make);
    if (arity === "optional") return pick([true, false]) ? one() : undefined;
    return arity === "single" ? one() : some(arity === "nested" ? () => some(one) : one);
  };

  const plausible = (operand: () => unknown): Record<string, unknown> =>
    Object.fromEntries(opClass.fields.map((field) => [field.name, valueFor(field, operand)]));

  for (let round = 0; round < rounds; round++) {
    // First each type for all operands at once, then mixtures.
    const pair = [pick(values), pick(values)];
    const fields = plausible(() => values[round] ?? pick(pair));
    const withoutResults = opClass.fields
      .filter(({ kind }) => kind !== "result")
      .map(({ name }) => [name, fields[name]]);
    if (use(Object.fromEntries(withoutResults))?.message.includes("needs the field")) use(fields);
  }

  const strangers = [
    undefined,
    null,
    Symbol("x"),
    0.5,
    [null],
    [[{}]],
    values[0],
    block,
    builder,
    context.type("i1"),
    Object.create(values[0]!),
  ];
  for (const { name } of opClass.fields) {
    const fields = plausible(() => pick(values));
    for (const stranger of strangers) use({ ...fields, [name]: stranger });
  }
  for (const stranger of strangers) use(stranger);
}

using context = new Context({ threads: false });
for (const [index, opClass] of operationClasses.entries()) {
  if (index < first) continue;
  writeSync(1, `${opClass.operationName}\n`);
  sweep(opClass, context, index);
}
