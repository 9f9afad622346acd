import { native } from "../native/context.js";
import { type ClassOf, standInFor, upgrade } from "./class-registry.js";
import type { Handle } from "./forest.js";
import { HANDLE, KIND } from "./keys.js";
import type { Operation } from "./operation.js";
import type { ContextState } from "./state.js";

let kindCount = 0;

/** Makes instances of a class without running its chain of constructors, which V8 is slow at. */
function quickConstructorOf({ prototype }: ClassOf<Operation>): new (handle: Handle) => Operation {
  function Instance(this: { [HANDLE]: Handle }, handle: Handle): void {
    this[HANDLE] = handle;
  }
  Instance.prototype = prototype;
  return Instance as unknown as new (handle: Handle) => Operation;
}

/** An op name with its class. */
export class OperationKind {
  /** A small number that no other kind has. */
  readonly index: number = kindCount++;
  readonly name: string;
  /** Absent until the class is registered, or an op needs a stand-in for it. */
  class: (new (handle: Handle) => Operation) | undefined = undefined;
  #hasStandIn = false;

  constructor(name: string) {
    this.name = name;
  }

  /** Ops of this kind that exist already get the class too. */
  setClass(real: ClassOf<Operation>): void {
    if (this.class !== undefined && this.#hasStandIn) upgrade(this.class, real);
    this.#hasStandIn = false;
    Object.defineProperty(real.prototype, KIND, { value: this });
    this.class = quickConstructorOf(real);
  }

  classOrStandIn(base: ClassOf<Operation>): new (handle: Handle) => Operation {
    if (this.class !== undefined) return this.class;
    this.setClass(standInFor(base));
    this.#hasStandIn = true;
    return this.classOrStandIn(base);
  }
}

const kinds = new Map<string, OperationKind>();

/** The kind that all contexts share for `name`. */
export function operationKind(name: string): OperationKind {
  let kind = kinds.get(name);
  if (kind === undefined) kinds.set(name, (kind = new OperationKind(name)));
  return kind;
}

export function registerOperationClass(name: string, real: ClassOf<Operation>): void {
  operationKind(name).setClass(real);
}

export function kindNamed(state: ContextState, name: string): OperationKind {
  return state.ownKinds.get(name) ?? operationKind(name);
}

export function kindOfId(state: ContextState, id: number): OperationKind {
  return (state.kinds[id] ??= kindNamed(state, native.operationNameText(state.id, id)));
}

/** Loads the op's dialect, and throws if the context cannot make such an op. */
export function nameIdOf(state: ContextState, kind: OperationKind): number {
  const known = state.nameIds[kind.index];
  if (known !== undefined) return known;
  const id = native.internOperationName(state.id, kind.name);
  // Filled up to the index, since a sparse array is slow to read.
  while (state.nameIds.length < kind.index) state.nameIds.push(undefined);
  state.nameIds[kind.index] = id;
  return id;
}
