import { Builder, type Context, Module, type Operation, type Value } from "mlir-ts";
import * as func from "mlir-ts/dialects/func";
import { testContext } from "../support/ir.js";

/** A builder inside an unfinished function, whose arguments have these types. */
export function inFunction<const Types extends readonly string[]>(...types: Types) {
  const context = testContext();
  const module = Module.empty(context);
  const top = Builder.atEnd(module.body);
  const fn = func.define(top, "test", types, [], () => []);
  const entry = fn.body.blocks[0]!;
  const args = entry.arguments as unknown as { [Index in keyof Types]: Value };
  return { context, module, top, fn, b: Builder.before(entry.terminator!), args };
}

/** The first op of a class in some text. */
export function parsed<Op extends Operation>(
  context: Context,
  opClass: { prototype: Op },
  text: string,
): Op {
  const found: Op[] = [];
  Module.parse(context, text).walk(opClass, (op) => found.push(op));
  return found[0]!;
}

export function typesOf(values: readonly Value[]): string[] {
  return values.map(({ type }) => type.toString());
}
