import type { TableGenRecord } from "../records.js";

/** An op's traits, with lists opened and base interfaces added. */
export function traitsOf(op: TableGenRecord): TableGenRecord[] {
  return [...new Set(op.records("traits").flatMap(expand))];
}

function expand(trait: TableGenRecord): TableGenRecord[] {
  if (trait.is("TraitList")) return trait.records("traits").flatMap(expand);
  return [trait, ...trait.records("baseInterfaces").flatMap(expand)];
}

/** Looks for a trait or an interface, by its name in TableGen or in C++. */
export function hasTrait(traits: readonly TableGenRecord[], name: string): boolean {
  return traits.some((trait) =>
    [trait.name, trait.string("trait"), trait.string("cppInterfaceName")].includes(name),
  );
}
