/** Typed access to the output of `llvm-tblgen --dump-json`. */

interface Reference {
  readonly kind: "def";
  readonly def: string;
}

interface Dag {
  readonly args: readonly (readonly [Reference | string, string | null])[];
}

type RawRecord = Readonly<Record<string, unknown>>;

/** One argument of a dag such as `(ins I32:$lhs)`. */
export interface DagArgument {
  readonly value: TableGenRecord | string;
  readonly name: string | undefined;
}

/** Every record of one run of TableGen. Names of anonymous records mean nothing in another. */
export class Dump {
  readonly #raw: Readonly<Record<string, RawRecord>>;
  readonly #records = new Map<string, TableGenRecord>();

  constructor(json: string) {
    this.#raw = JSON.parse(json) as Record<string, RawRecord>;
  }

  has(name: string): boolean {
    return Object.hasOwn(this.#raw, name);
  }

  record(name: string): TableGenRecord {
    let record = this.#records.get(name);
    if (record === undefined) {
      const raw = this.#raw[name];
      if (raw === undefined) throw new Error(`TableGen has no record named ${name}`);
      record = new TableGenRecord(this, name, raw);
      this.#records.set(name, record);
    }
    return record;
  }

  instancesOf(className: string): TableGenRecord[] {
    const names = this.#raw["!instanceof"]?.[className] as string[] | undefined;
    return (names ?? []).map((name) => this.record(name));
  }
}

/** A TableGen `def`. A field that is missing or unset reads as empty. */
export class TableGenRecord {
  readonly dump: Dump;
  readonly name: string;
  readonly #raw: RawRecord;

  constructor(dump: Dump, name: string, raw: RawRecord) {
    this.dump = dump;
    this.name = name;
    this.#raw = raw;
  }

  get isAnonymous(): boolean {
    return this.flag("!anonymous");
  }

  /** Where it is defined, as `File.td:line`. */
  get position(): string {
    return this.strings("!locs")[0] ?? "";
  }

  is(className: string): boolean {
    return this.strings("!superclasses").includes(className);
  }

  /** A string field as it was written, with its indentation. */
  text(field: string): string {
    const value = this.#raw[field];
    return typeof value === "string" ? value : "";
  }

  string(field: string): string {
    return this.text(field).trim();
  }

  strings(field: string): readonly string[] {
    return (this.#raw[field] ?? []) as string[];
  }

  number(field: string): number {
    return Number(this.#raw[field] ?? 0);
  }

  flag(field: string): boolean {
    return Boolean(this.#raw[field]);
  }

  optionalRecord(field: string): TableGenRecord | undefined {
    const name = (this.#raw[field] as Reference | null | undefined)?.def;
    return name === undefined ? undefined : this.dump.record(name);
  }

  record(field: string): TableGenRecord {
    const record = this.optionalRecord(field);
    if (record === undefined) throw new Error(`${this.position}: ${this.name} has no ${field}`);
    return record;
  }

  records(field: string): TableGenRecord[] {
    return ((this.#raw[field] ?? []) as Reference[]).map(({ def }) => this.dump.record(def));
  }

  dag(field: string): DagArgument[] {
    const dag = this.#raw[field] as Dag | null | undefined;
    return (dag?.args ?? []).map(([value, name]) => ({
      value: typeof value === "string" ? value : this.dump.record(value.def),
      name: name ?? undefined,
    }));
  }

  /** This record, then each record that it wraps through `field`. */
  chain(field: string): TableGenRecord[] {
    return [this, ...(this.optionalRecord(field)?.chain(field) ?? [])];
  }
}

/** Whether a C++ name, which may leave out enclosing namespaces, can mean a qualified one. */
export function refersTo(name: string, qualified: string): boolean {
  const absolute = (text: string): string => `::${text.trim().replace(/^::/, "")}`;
  return absolute(qualified).endsWith(absolute(name));
}

/** The one of `records` that a C++ name means, preferring those in `namespace`. */
export function resolve(
  name: string,
  namespace: string,
  records: readonly TableGenRecord[],
): TableGenRecord | undefined {
  const candidates = records.filter((record) => refersTo(name, record.string("cppType")));
  const home = namespace.replace(/^::/, "");
  return candidates.find((record) => record.string("cppType").includes(home)) ?? candidates[0];
}

/** The `AttrDef` or `TypeDef` whose C++ class has this name. */
export function definitionOf(
  dump: Dump,
  cppName: string,
  namespace = "",
): TableGenRecord | undefined {
  return resolve(cppName, namespace, dump.instancesOf("AttrOrTypeDef"));
}
