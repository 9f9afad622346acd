// What a random program has in hand, and how it picks the arguments of its next call.
import {
  Attribute,
  Block,
  Builder,
  Context,
  Location,
  Module,
  Operation,
  Region,
  Type,
  Value,
} from "mlir-ts";

export type IrObject = Operation | Region | Block | Value;

/** One public call. What it returns joins the world. */
export type Call = (world: World) => unknown;

export const programs = [
  `func.func @sum(%n: index, %m: memref<?xf32>) -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> f32 {
      %v = memref.load %m[%i] : memref<?xf32>
      %t = arith.addf %s, %v : f32
      scf.yield %t : f32
    }
    return %r : f32
  }`,
  `func.func private @leaf(i32) -> i32
  func.func @branches(%c: i1, %x: i32) -> i32 {
    %unused = arith.addi %x, %x : i32
    cf.cond_br %c, ^a(%x : i32), ^b
  ^a(%y: i32):
    %z = call @leaf(%y) : (i32) -> i32
    return %z : i32
  ^b:
    %two = arith.constant 2 : i32
    %w = arith.addi %two, %two : i32
    cf.br ^a(%w : i32)
  }`,
  `module @inner {
    %a = "my.graph"(%b) <{p = 1}> ({ ^bb0(%x: i32): "my.use"(%x, %a) : (i32, i32) -> () }) : (i32) -> i32
    %b = "my.graph"(%a) : (i32) -> i32
  }
  func.func @shapes(%t: tensor<4x?xf32>, %v: vector<4xf32>, %c: i1) -> (index, f32) {
    %one = arith.constant 1 : index
    %d = tensor.dim %t, %one : tensor<4x?xf32>
    %e = scf.if %c -> f32 {
      %l = vector.extract %v[0] : f32 from vector<4xf32>
      scf.yield %l : f32
    } else {
      %k = arith.constant 1.0 : f32
      scf.yield %k : f32
    }
    return %d, %e : index, f32
  }`,
];

const typeTexts = [
  "i32",
  "i1",
  "f32",
  "index",
  "tensor<4x?xf32>",
  "memref<?xf32>",
  "vector<4xf32>",
  "() -> ()",
  "i",
];
const attributeTexts = [
  "1 : i32",
  "2",
  '"f"',
  "unit",
  "@leaf",
  "() -> ()",
  "array<i32: 1, 0, 0>",
  "array<i64: 0>",
  "{p = 2}",
  "[",
];
const junk = [
  null,
  undefined,
  0,
  -1,
  NaN,
  "",
  "text",
  true,
  1n,
  {},
  [],
  [null],
  () => {},
  Symbol.iterator,
];

export function isIrObject(object: unknown): object is IrObject {
  return [Operation, Region, Block, Value].some((Class) => object instanceof (Class as any));
}

export class World {
  /** The second is there to be foreign. */
  readonly contexts = [true, false].map(
    (allowUnregisteredDialects) =>
      new Context({ allowUnregisteredDialects, threads: allowUnregisteredDialects }),
  );
  /** Everything that the program has been given, dead or alive. */
  readonly known = new Set<unknown>();
  /** What the running call says that it ends if it succeeds; "some" leaves that to the call. */
  ending: ReadonlySet<IrObject> | "some" = new Set();
  /** Set by a call that may change IR although it throws, as a failed pass does. */
  changesOnFailure = false;
  #choices: Iterator<number> = [].values();

  constructor() {
    const [own, foreign] = this.contexts as [Context, Context];
    for (const text of programs) this.adopt(Module.parse(own, text));
    this.keep(Module.parse(foreign, programs[1]!).body.operations);
    for (const context of this.contexts) {
      this.keep([context.type("i32"), context.attribute("1"), Location.file(context, "a", 1, 1)]);
    }
    this.keep(Builder.atStart(this.all(Block).at(-1)!));
  }

  /** Starts a call, whose choices are drawn from `choices`, and are 0 when those run out. */
  begin(choices: readonly number[]): void {
    this.#choices = choices.values();
    this.ending = new Set();
    this.changesOnFailure = false;
  }

  keep(result: unknown): void {
    if (Array.isArray(result)) for (const item of result) this.keep(item);
    else if (typeof result === "object" && result !== null) this.known.add(result);
  }

  /** Keeps an op with all that is inside it. */
  adopt<Op extends Operation>(op: Op): Op {
    this.keep(contentsOf(op));
    return op;
  }

  below(count: number): number {
    return (this.#choices.next().value ?? 0) % count;
  }

  oneOf<Item>(items: readonly Item[]): Item {
    return items[this.below(Math.max(items.length, 1))]!;
  }

  all<Instance>(Class: { prototype: Instance }): Instance[] {
    return [...this.known].filter((object): object is Instance => object instanceof (Class as any));
  }

  /** An object to call a method on: always of its class, and now and then dead. */
  a<Instance>(Class: { prototype: Instance }): Instance {
    const all = this.all(Class);
    const live = all.filter((object) => !isIrObject(object) || object.isValid);
    return this.oneOf(live.length > 0 && this.below(8) < 7 ? live : all);
  }

  /** `right`, or now and then junk, a forgery or an object of another kind. */
  or<Right>(right: Right): Right {
    const roll = this.below(40);
    if (roll < 37) return right;
    if (roll === 37) return this.oneOf(junk) as Right;
    const other = this.oneOf([...this.known]) as Right;
    return roll === 38
      ? other
      : this.oneOf([{ ...other }, Object.create(Object.getPrototypeOf(other))]);
  }

  argument<Instance>(Class: { prototype: Instance }): Instance {
    return this.or(this.a(Class));
  }

  list<Item>(most: number, item: () => Item): Item[] {
    return this.or(Array.from({ length: this.below(most + 1) }, item));
  }

  context(): Context {
    return this.or(this.contexts[this.below(10) < 9 ? 0 : 1]!);
  }

  index(): number {
    return this.or(this.oneOf([0, 0, 0, 1, 1, 2, 7]));
  }

  type(): Type | string {
    return this.below(3) < 2 ? this.oneOf(typeTexts) : this.argument(Type);
  }

  attribute(): Attribute | string {
    return this.below(3) < 2 ? this.oneOf(attributeTexts) : this.argument(Attribute);
  }

  dispose(): void {
    for (const context of this.contexts) context.dispose();
  }
}

/** An op or block and everything inside it, found through the public API. */
export function contentsOf(object: Operation | Block): IrObject[] {
  if (object instanceof Block)
    return [object, ...object.arguments, ...object.operations.flatMap(contentsOf)];
  const inside = object.regions.flatMap((region) => [region, ...region.blocks.flatMap(contentsOf)]);
  return [object, ...object.results, ...inside];
}
