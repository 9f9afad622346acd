import {
  ConditionOperation,
  ForOperation,
  IfOperation,
  WhileOperation,
  YieldOperation,
} from "#generated/dialects/scf";
import { expectFunction, expectOptions, mapArray } from "../ir/arguments.js";
import { Attribute } from "../ir/attribute.js";
import type { Builder } from "../ir/builder.js";
import { toValue } from "../ir/objects.js";
import type { BlockArgument, Value, ValueLike } from "../ir/value.js";
import { completing, fill, type ArgumentsFor, type Yielded } from "../ods/bodies.js";
import { literalAttribute } from "../ods/literals.js";
import { builderState } from "../ods/operation-class.js";
import { constant } from "./arith.js";

export * from "#generated/dialects/scf";

/** A number has the type of the bounds that are values, or else `index`. */
export type LoopBound = ValueLike | number | bigint;

export interface LoopRange<Carry extends readonly ValueLike[]> {
  readonly from: LoopBound;
  /** The first index that is not visited. */
  readonly to: LoopBound;
  /** 1 by default. */
  readonly step?: LoopBound | undefined;
  /** What the first iteration receives. */
  readonly carry?: Carry | undefined;
}

const terminate = YieldOperation.create;

function isNumber(bound: LoopBound): bound is number | bigint {
  return typeof bound === "number" || typeof bound === "bigint";
}

/** Checks all three bounds before it inserts a constant for any. */
function boundValues(builder: Builder, bounds: Readonly<Record<string, LoopBound>>): Value[] {
  const entries = Object.entries(bounds);
  const values = entries.map(([name, bound]) =>
    isNumber(bound) ? undefined : toValue(bound, name),
  );
  const type = values.find((value) => value !== undefined)?.type ?? builder.context.type("index");
  return entries
    .map(([name, bound], index) => values[index] ?? literalAttribute(bound, type, name))
    .map((bound) =>
      bound instanceof Attribute ? constant(builder, { value: bound }).result : bound,
    );
}

/** Inserts an `scf.for`. What `body` gives is carried to the next iteration, and at last to the results. */
export function forLoop<const Carry extends readonly ValueLike[] = []>(
  builder: Builder,
  range: LoopRange<Carry>,
  body: (builder: Builder, index: BlockArgument, carried: ArgumentsFor<Carry>) => Yielded,
): ForOperation {
  builderState(builder);
  const {
    from,
    to,
    step = 1,
    carry = [],
  } = expectOptions(range, "range", ["from", "to", "step", "carry"]);
  expectFunction(body, "body");
  const initArgs = mapArray(carry, "carry", toValue);
  const [lowerBound, upperBound, stride] = boundValues(builder, { from, to, step }) as [
    Value,
    Value,
    Value,
  ];
  return completing(
    ForOperation.create(builder, { lowerBound, upperBound, step: stride, initArgs }),
    (op) => {
      fill(
        builder,
        op.region,
        [lowerBound, ...initArgs].map(({ type }) => type),
        {
          name: "body",
          run: (inner, [index, ...carried]: readonly [BlockArgument, ...ArgumentsFor<Carry>]) =>
            body(inner, index, carried),
          terminate,
        },
      );
    },
  );
}

/** Inserts an `scf.if`, whose results are what the branch that runs gives. */
export function ifElse(
  builder: Builder,
  condition: ValueLike,
  thenBranch: (builder: Builder) => Yielded,
  elseBranch?: (builder: Builder) => Yielded,
): IfOperation {
  // Result types are known only at the end, but the branches must be built in place to find callees.
  const draft = completing(IfOperation.create(builder, { condition, results: [] }), (op) => {
    fill(builder, op.thenRegion, [], { name: "thenBranch", run: thenBranch, terminate });
    if (elseBranch !== undefined)
      fill(builder, op.elseRegion, [], { name: "elseBranch", run: elseBranch, terminate });
  });
  const { thenRegion, elseRegion } = draft;
  const results = thenRegion.blocks.at(-1)?.terminator?.operands.map(({ type }) => type) ?? [];
  if (results.length === 0) return draft;
  const op = IfOperation.create(builder, {
    condition,
    results,
    thenRegion,
    elseRegion,
    location: draft.location,
  });
  op.moveBefore(draft);
  draft.erase();
  return op;
}

/** Inserts an `scf.while` that runs `body` for as long as `condition` holds of the carried values. */
export function whileLoop<const Carry extends readonly ValueLike[]>(
  builder: Builder,
  carry: Carry,
  condition: (builder: Builder, carried: ArgumentsFor<Carry>) => ValueLike,
  body: (builder: Builder, carried: ArgumentsFor<Carry>) => Yielded,
): WhileOperation {
  const inits = mapArray(carry, "carry", toValue);
  const types = inits.map(({ type }) => type);
  return completing(WhileOperation.create(builder, { inits }), (op) => {
    fill(builder, op.before, types, {
      name: "condition",
      run: condition,
      terminate: (inner, { operands }) => {
        if (operands.length !== 1)
          throw new TypeError(`condition must give one value, but gave ${operands.length}`);
        ConditionOperation.create(inner, {
          condition: operands[0] as Value,
          args: op.before.blocks[0]?.arguments,
        });
      },
    });
    fill(builder, op.after, types, { name: "body", run: body, terminate });
  });
}
