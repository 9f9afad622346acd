import { native } from "../native/context.js";
import { expectInteger, expectString } from "./arguments.js";
import type { Context } from "./context.js";
import { expectInterned, Interned, InternedClasses } from "./interned.js";
import { ID, STATE } from "./keys.js";
import { type ContextState, stateOf } from "./state.js";

/** A place in a source file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Where an operation or block argument came from. */
export class Location extends Interned {
  declare private readonly locationBrand: never;

  static unknown(context: Context): Location {
    return unknownLocation(stateOf(context));
  }

  static file(context: Context, name: string, line: number, column: number): Location {
    const state = stateOf(context);
    const id = native.fileLocation(
      state.id,
      expectString(name, "name"),
      expectInteger(line, "line", 0, 2 ** 32 - 1),
      expectInteger(column, "column", 0, 2 ** 32 - 1),
    );
    return locationOfId(state, id);
  }

  /** The first place in a file, found through fused, named and call-site locations. */
  get position(): Position | undefined {
    const found = native.locationPosition(this[STATE].usable().id, this[ID]);
    return found && { file: found[0], line: found[1], column: found[2] };
  }
}

export const locationClasses: InternedClasses<Location> = new InternedClasses(Location);

export function locationOfId(state: ContextState, id: number): Location {
  return (state.locations[id] ??= locationClasses.instantiate(
    native.attributeKind(state.id, id),
    state,
    id,
  ));
}

export function unknownLocation(state: ContextState): Location {
  return locationOfId(state, state.unknownLocationId);
}

export function toLocation(
  state: ContextState | undefined,
  location: unknown,
  name: string,
): Location {
  return expectInterned(state, location, Location, name, "a Location");
}
