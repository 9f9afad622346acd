/** One parameter of a dialect's type or attribute, between its value and its MLIR text. */

import type { ParameterKind } from "../generator/description.js";
import { expectBoolean, expectString, mapArray, wrongArgument } from "../ir/arguments.js";
import type { Attribute } from "../ir/attribute.js";
import { StringAttribute } from "../ir/attributes/index.js";
import type { ContextState } from "../ir/state.js";
import { toType } from "../ir/type.js";
import { codecFor } from "./codecs.js";
import { spell } from "./dialect-text.js";
import { holdsDistinct } from "./distinct.js";
import { Enumeration } from "./enums.js";
import { splitList } from "./format.js";

/** What the parameters of one type or attribute share. */
export interface Owner {
  readonly state: ContextState;
  /** The parts that hold a distinct attribute: writing adds to them, and reading takes from them. */
  readonly distinct: Attribute[];
}

export function writeParameter(
  holds: ParameterKind,
  value: unknown,
  owner: Owner,
  name: string,
): string {
  const { state } = owner;
  switch (holds.kind) {
    case "number":
    case "bigint":
      if (typeof value !== "bigint" && !Number.isSafeInteger(value))
        throw wrongArgument(name, "an integer", value);
      return String(value);
    case "boolean":
      return String(expectBoolean(value, name));
    case "string":
      return StringAttribute.get(state.context, expectString(value, name)).toString();
    case "text":
      return expectString(value, name);
    case "type":
      return toType(state, value, name).toString();
    case "attribute": {
      const attribute = codecFor(holds.holds).encode(value, state, name);
      const text = attribute.toString();
      if (holdsDistinct(text)) owner.distinct.push(attribute);
      return text;
    }
    case "list":
      return mapArray(value as unknown[], name, (item, itemName) =>
        writeParameter(holds.element, item, owner, itemName),
      ).join(", ");
    case "enum": {
      const enumeration = new Enumeration(holds);
      return enumeration.textOf(enumeration.numberOf(value, name));
    }
  }
}

export function readParameter(holds: ParameterKind, text: string, owner: Owner): unknown {
  const { context } = owner.state;
  const qualified = (sigil: "!" | "#", name: string | undefined): string =>
    name === undefined || text.startsWith(sigil) ? text : spell(sigil, name, text);
  switch (holds.kind) {
    case "number":
      return Number(text);
    case "bigint":
      return BigInt(text);
    case "boolean":
      return text === "true" || text === "1";
    case "string":
      return (context.attribute(text) as StringAttribute).value;
    case "text":
      return text;
    case "type":
      return context.type(qualified("!", holds.name));
    case "attribute": {
      const original = holdsDistinct(text) ? owner.distinct.shift() : undefined;
      return codecFor(holds.holds).decode(
        original ?? context.attribute(qualified("#", holds.name)),
      );
    }
    case "list":
      return Object.freeze(
        splitList(text).map((item) => readParameter(holds.element, item, owner)),
      );
    case "enum":
      return new Enumeration(holds).read(text);
  }
}
