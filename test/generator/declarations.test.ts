// What must and must not compile, checked by both compilers with `skipLibCheck` off.
import { expect, test } from "vitest";
import { tsc } from "../../scripts/build/commands.js";
import { inRoot } from "../../scripts/build/paths.js";
import { dialectNames } from "../dialects/catalogue.js";
import { runCommand, temporaryFolder } from "../support/child.js";

const preamble = `
import { Builder, Module, MemRefType, RankedTensorType, type ArrayAttribute, type Attribute, type FunctionType, type IntegerType, type Type, type Context, type Operation, type Value } from "mlir-ts";
import * as passes from "mlir-ts/passes";
${dialectNames.map((name) => `import * as ${name} from "mlir-ts/dialects/${name}";`).join(" ")}
declare const context: Context, b: Builder, x: Value, op: Operation, library: shape.FunctionLibraryOperation;
declare const load: memref.LoadOperation, read: vector.TransferReadOperation, fn: func.FuncOperation, i1: IntegerType;
const dim = () => tensor.DimOperation.builder(context, b.location);
const split = () => affine.AffineDelinearizeIndexOperation.builder(context).linearIndex(x);
const slice = () => vector.InsertStridedSliceOperation.builder(context).dest(x).offsets([0]).strides([1]);`;

const accepted = `
dim().index(x).source(x).build().result satisfies Value;
dim().result("index").source(x).index(arith.literal(b, 1, "index")).build();
split().basis([16, x]).build().multiIndex satisfies readonly Value[];
split().dynamicBasis([x]).staticBasis([1]).build();
slice().source(x).build().res satisfies Value;
vector.insertStridedSlice(b, { source: x, dest: x, offsets: [0], strides: [1] });
library.symName = "shapes"; library.symName.value satisfies string; library.removeSymVisibility();
library.symVisibility = undefined;
if (op instanceof tensor.DimOperation) op.name satisfies "tensor.dim";
if (op instanceof linalg.GenericOperation) op.indexingMaps satisfies ArrayAttribute;
arith.addi(b, { lhs: func.call(b, { callee: "f" }), rhs: x, overflowFlags: undefined });
arith.cmpi(b, { predicate: "eq", lhs: x, rhs: x }).predicate satisfies arith.CmpIPredicate;
func.define(b, "f", ["i1", "i8"], [], (_, [first, second]) => { first = arith.negf(b, { operand: first }).result; return [first, second]; });
{ let sum = arith.literal(b, 0, "i8"); sum = x; }
scf.forLoop(b, { from: 0, to: x, carry: [x] }, (_, i, [carried]) => [i, carried]);
scf.yield(b); func.return(b, { operands: [x] });
Module.empty(context).symName = "m"; builtin.module(b) satisfies Module; builtin.ModuleOperation.create(b).body;
Module.empty(context).walk(scf.ForOperation, (loop) => loop.lowerBound);
load.memref.type.shape?.length; fn.functionType.value.inputs?.length; fn.type satisfies FunctionType;
{ let value = load.memref; value = x; value = fn.arguments[0]!; [load.memref].push(x); new Map([[read.vector, 1]]).has(read.results[0]!); }
{ let type = read.vector.type; type = i1; type = RankedTensorType.get([], i1); type = x.type; }
{ const { type } = load.memref; if (type instanceof MemRefType) type.shape.length; else type.toString(); }
load.memref.type === i1; load.memref.type as RankedTensorType; fn.functionType.value as FunctionType;
llvm.declare(b, "f", [], []).type.params satisfies readonly Type[];
affine.load(b, { memref: x }); vector.transferRead(b, { base: x, padding: x, vector: "vector<f32>" });
(f: affine.AffineLoadOperation.Fields) => { f.map.toString(); affine.load(b, f); };
(f: tensor.ExtractSliceOperation.Fields) => { f.result satisfies Type | string; tensor.extractSlice(b, f); };
(f: arith.ConstantOperation.Fields) => f.value satisfies ArrayLike<number | bigint | boolean> | string | number | bigint | boolean | Attribute;
(f: memref.GlobalOperation.Fields) => f.initialValue satisfies string | number | bigint | boolean | Attribute | undefined;
affine.load(b, { memref: x } satisfies affine.AffineLoadOperation.Inputs);
llvm.DIBasicTypeAttribute.get(context, { name: "int", tag: "DW_TAG_base_type", encoding: String(x) }).tag satisfies string | undefined;
{ type Tag = NonNullable<Parameters<typeof llvm.DIBasicTypeAttribute.get>[1]>["tag"]; "DW_TAG_member" satisfies Extract<Tag, "DW_TAG_member">; }
{ type Flags = NonNullable<Parameters<typeof llvm.DISubprogramAttribute.get>[1]>["subprogramFlags"]; "Definition" satisfies Extract<Flags, "Definition">; }
passes.canonicalize({ topDown: true, regionSimplify: "normal" }).name satisfies string;`;

/** Each line, with what its error must say. */
const refused: [string, RegExp][] = [
  [`dim().source(x).build();`, /MissingFields<"index">/],
  [`split().dynamicBasis([x]).build();`, /MissingFields<"staticBasis">/],
  [`slice().build();`, /MissingFields<.*"valueToStore"/],
  [`dim().source(x).source(x);`, /Property 'source' does not exist/],
  [`split().basis([1]).staticBasis([1]);`, /Property 'staticBasis' does not exist/],
  [`slice().source(x).valueToStore(x);`, /Property 'valueToStore' does not exist/],
  [`tensor.dim(b, { source: x });`, /'index' is missing/],
  [`tensor.dim(b, { source: x, index: x, extra: 1 });`, /'extra' does not exist/],
  [`affine.delinearizeIndex(b, { linearIndex: x });`, /asis' is missing/],
  [
    `affine.delinearizeIndex(b, { linearIndex: x, basis: [1], staticBasis: [1] });`,
    /not assignable/,
  ],
  [`arith.extsi(b, { in: x });`, /'out' is missing/],
  [`arith.cmpi(b, { predicate: "less", lhs: x, rhs: x });`, /"less"/],
  [`arith.addf(b, { lhs: x, rhs: x, fastmath: ["quick"] });`, /"quick"/],
  [`library.removeSymName();`, /'removeSymName' does not exist/],
  [`library.symName = undefined;`, /'undefined' is not assignable/],
  [`tensor.dim(b, { source: x, index: x }).result = x;`, /read-only/],
  [`arith.addi(b, { lhs: func.return(b), rhs: x });`, /'ReturnOperation' is not assignable/],
  [`arith.addi(b, { lhs: x, rhs: x }) satisfies arith.MulIOperation;`, /AddIOperation/],
  [`func.define(b, "f", ["i1"], [], (_, [, second]) => [second]);`, /no element at index '1'/],
  [`passes.canonicalize({ topDown: "yes" });`, /'string' is not assignable/],
];

test.each([
  ["6", inRoot("node_modules/typescript/bin/tsc")],
  ["7", tsc],
])(
  "TypeScript %s takes all declarations, and refuses misuse by name",
  { timeout: 600_000 },
  (_, compiler) => {
    using folder = temporaryFolder();
    const head = `${preamble}\n${accepted}\n`;
    folder.write("program.ts", head + refused.map(([line]) => line).join("\n"));
    const compilerOptions = {
      strict: true,
      noEmit: true,
      noUncheckedIndexedAccess: true,
      skipLibCheck: false,
      module: "nodenext",
      target: "es2023",
      lib: ["es2023", "dom"],
      types: [],
    };
    folder.write("tsconfig.json", JSON.stringify({ compilerOptions, files: ["program.ts"] }));
    const { stdout } = runCommand(process.execPath, [compiler, "-p", ".", "--pretty", "false"], {
      cwd: folder.path,
      timeout: 600_000,
    });

    const errors = stdout.split(/\n(?=\S)/);
    const isOn = (index: number) => (error: string) =>
      error.startsWith(`program.ts(${head.split("\n").length + index},`);
    expect(errors.filter((error) => !refused.some((_line, index) => isOn(index)(error)))).toEqual(
      [],
    );
    for (const [index, [line, message]] of refused.entries())
      expect(errors.filter(isOn(index)).join(), line).toMatch(message);
  },
);
