import { StringAttribute, type Operation } from "../ir/index.js";

/** An op's name, followed by that of the symbol it defines, if any. */
export function titleOf(op: Operation): string {
  const symbol = op.attributes.get("sym_name");
  return symbol instanceof StringAttribute ? `${op.name} @${symbol.value}` : op.name;
}

/** An op's attributes as `name = value`, less segment sizes and empty sets of flags, which are noise. */
export function attributesOf(op: Operation): string[] {
  return [...op.attributes]
    .map(([name, value]) => `${name} = ${value.toString()}`)
    .filter((entry) => !/^\w+SegmentSizes =|<none>$/.test(entry));
}
