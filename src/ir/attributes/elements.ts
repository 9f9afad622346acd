import type { AttributeParts } from "../../native/builtins.js";
import { Attribute } from "../attribute.js";
import { attributeReader, knownType, wrongType } from "../parts.js";
import { toType } from "../type.js";
import { ShapedType } from "../types/shaped.js";

const typeOf = attributeReader(([type]: AttributeParts["typed"], state) =>
  knownType<ShapedType>(state, type),
);

/** A constant of a shaped type, whose elements are dense, sparse or in a resource. */
export abstract class ElementsAttribute extends Attribute {
  declare protected readonly elementsAttributeBrand: never;

  get type(): ShapedType {
    return typeOf(this);
  }
}

export function expectStaticShape(type: unknown): ShapedType {
  const checked = toType(undefined, type, "type");
  if (checked instanceof ShapedType && checked.hasStaticShape) return checked;
  throw wrongType("type", "a tensor, vector or memref type of static shape", checked);
}

export function countOf(type: ShapedType): number {
  return expectStaticShape(type).elementCount ?? 0;
}
