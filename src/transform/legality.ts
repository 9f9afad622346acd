// Which operations a conversion must get rid of.
import { expectBoolean, expectFunction, mapArray, rejectPromise } from "../ir/arguments.js";
import type { ClassOf } from "../ir/class-registry.js";
import type { Operation } from "../ir/operation.js";
import type { ContextState } from "../ir/state.js";
import { native } from "../native/transform.js";
import { operationNameId, operationNameOf } from "./operation-name.js";

/** The name of a dialect, or the class or name of an operation. */
export type LegalityTarget = string | ClassOf<Operation>;

/** An operation's own entry outranks its dialect's. What is in neither list may stay or go. */
export interface ConversionTarget {
  readonly legal?: readonly LegalityTarget[] | undefined;
  readonly illegal?: readonly LegalityTarget[] | undefined;
  /** Decides for one operation, which it may only read. `undefined` leaves it to the lists. */
  readonly isLegal?: ((op: Operation) => boolean | undefined) | undefined;
}

/** The key under which the class `Operation` is listed. */
const everything = "";

export function legalityIn(
  state: ContextState,
  { legal = [], illegal = [], isLegal }: ConversionTarget,
): (op: Operation) => boolean | undefined {
  // A misspelt name would otherwise leave its operations unconverted without a word.
  const keyOf = (target: LegalityTarget, name: string): string => {
    const key = operationNameOf(target, name) ?? everything;
    if (key.includes(".")) operationNameId(state, key);
    else if (key !== everything && !native.allowsUnregisteredDialects(state.id))
      state.context.loadDialect(key);
    return key;
  };
  const listed = new Map(mapArray(legal, "legal", keyOf).map((key) => [key, true]));
  for (const key of mapArray(illegal, "illegal", keyOf)) {
    if (listed.get(key)) throw new RangeError(`'${key}' is in both legal and illegal`);
    listed.set(key, false);
  }
  if (isLegal !== undefined) expectFunction(isLegal, "isLegal");

  return (op) => {
    const { name } = op;
    const answer = rejectPromise(isLegal?.(op), "isLegal");
    if (answer !== undefined) return expectBoolean(answer, "the result of isLegal");
    const [dialect = name] = name.split(".", 1);
    return listed.get(name) ?? listed.get(dialect) ?? listed.get(everything);
  };
}
