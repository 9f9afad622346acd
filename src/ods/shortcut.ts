// Most ops that a program makes are values in, values out. This writes such a request straight to
// the addon, in a third of the time of the general way, and declines whatever is unusual or wrong.
import { reserveWords } from "../native/addon.js";
import { Attribute } from "../ir/attribute.js";
import { submitRequest } from "../ir/creation.js";
import { type Forest, isLive } from "../ir/forest.js";
import { HANDLE, ID, INDEX, STATE } from "../ir/keys.js";
import type { Location } from "../ir/location.js";
import type { OperationKind } from "../ir/operation-kind.js";
import { Operation } from "../ir/operation.js";
import { type Place, placeNumber } from "../ir/place.js";
import { toType, type Type } from "../ir/type.js";
import { Value } from "../ir/value.js";
import type { AttributeField } from "./attribute-field.js";
import type { Schema } from "./schema.js";
import type { Slot } from "./slot.js";

const none: readonly unknown[] = [];

/** Whether `given` is a value of `forest`, or an op there that is known to have one result. */
function isValueOf(forest: Forest, given: unknown): given is Value | Operation {
  if (given instanceof Value) return given[HANDLE]?.forest === forest;
  if (!(given instanceof Operation)) return false;
  return given[HANDLE]?.forest === forest && given[HANDLE].resultCount === 1;
}

function writeValue(words: Int32Array, at: number, given: Value | Operation): void {
  words[at] = given[HANDLE].slot;
  words[at + 1] = given instanceof Value ? given[INDEX] : 0;
}

export class Shortcut {
  private readonly kind: OperationKind;
  /** Positions among the given fields: of the single operands, and of a last, variadic one or -1. */
  private readonly singles: readonly number[];
  private readonly rest: number;
  private readonly attributes: readonly AttributeField[];
  private readonly results: readonly Slot[];
  private readonly infers: boolean;
  /** From this position on come `location`, mixed lists and aliases. */
  private readonly extras: number;

  private constructor(schema: Schema, kind: OperationKind) {
    const operands = schema.operands.members;
    this.kind = kind;
    this.singles = operands.filter(({ arity }) => arity === "single").map(({ index }) => index);
    this.rest = operands[this.singles.length]?.index ?? -1;
    this.attributes = schema.attributes;
    this.results = schema.results.members;
    this.infers = schema.description.infers === true;
    this.extras = schema.slots.length;
  }

  /** Undefined for an op with regions, successors, segments or a varying count of results. */
  static of(schema: Schema, kind: OperationKind): Shortcut | undefined {
    const { operands, results, regions, successors } = schema;
    const hasPlainOperands = operands.members.every(
      ({ arity }, index, all) =>
        arity === "single" || (arity === "variadic" && index === all.length - 1),
    );
    const fits =
      hasPlainOperands &&
      results.isFixed &&
      (operands.sizesKey ?? results.sizesKey) === undefined &&
      regions.members.length + successors.members.length === 0;
    return fits ? new Shortcut(schema, kind) : undefined;
  }

  /** `given` has an entry for each of the factory's names, and is used up unless this declines. */
  create(place: Place, location: Location, given: unknown[]): Operation | undefined {
    const handle = place[HANDLE];
    const { forest } = handle;
    const { state } = forest;
    const nameId = state.nameIds[this.kind.index];
    if (nameId === undefined || !isLive(handle) || location[STATE] !== state) return undefined;
    if (state.confinement !== undefined || state.callerLocations) return undefined;
    for (let i = this.extras; i < given.length; i++) if (given[i] !== undefined) return undefined;

    const { singles, attributes, results } = this;
    const rest = this.rest < 0 || given[this.rest] === undefined ? none : given[this.rest];
    if (!Array.isArray(rest)) return undefined;
    for (let i = 0; i < singles.length; i++) {
      if (!isValueOf(forest, given[singles[i]!])) return undefined;
    }
    for (let i = 0; i < rest.length; i++) if (!isValueOf(forest, rest[i])) return undefined;
    let typeCount = 0;
    for (let i = 0; i < results.length; i++) {
      if (given[results[i]!.index] !== undefined) typeCount++;
    }
    const isInferred = typeCount < results.length;
    if (isInferred && (typeCount > 0 || !this.infers)) return undefined;
    for (let i = 0; i < attributes.length; i++) {
      const { slot, typedBy } = attributes[i]!;
      const value = given[slot.index];
      const needsType = typedBy !== undefined && !(value instanceof Attribute);
      if (value === undefined ? slot.arity === "single" : needsType) return undefined;
    }

    // Converting may call the addon, so it comes before any word is written.
    for (let i = 0; i < typeCount; i++) {
      const { index, label } = results[i]!;
      given[index] = toType(state, given[index], label);
    }
    for (let i = 0; i < attributes.length; i++) {
      const field = attributes[i]!;
      const { index } = field.slot;
      const attribute = given[index] === undefined ? undefined : field.encode(given[index], state);
      given[index] = attribute && [state.identifier(field.key), attribute[ID]];
    }

    const operandCount = singles.length + rest.length;
    const words = reserveWords(10 + 2 * (operandCount + attributes.length) + typeCount);
    words[0] = forest.id;
    words[1] = placeNumber(place);
    words[2] = nameId;
    words[3] = location[ID];
    words[4] = operandCount;
    let at = 5;
    for (let i = 0; i < singles.length; i++, at += 2) {
      writeValue(words, at, given[singles[i]!] as Value);
    }
    for (let i = 0; i < rest.length; i++, at += 2) writeValue(words, at, rest[i] as Value);
    words[at++] = isInferred ? -1 : typeCount;
    for (let i = 0; i < typeCount; i++) words[at++] = (given[results[i]!.index] as Type)[ID];
    const countAt = at++;
    for (let i = 0; i < attributes.length; i++) {
      const pair = given[attributes[i]!.slot.index] as [number, number] | undefined;
      if (pair === undefined) continue;
      words[at++] = pair[0];
      words[at++] = pair[1];
    }
    words[countAt] = (at - countAt - 1) / 2;
    // No regions, successors or properties.
    words[at] = words[at + 1] = words[at + 2] = 0;
    return submitRequest(forest, this.kind);
  }
}
