import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Context, type DialectDefinition, Module, PassManager } from "mlir-ts";
import { runCli, temporaryFolder } from "../support/child.js";
import { testContext } from "../support/ir.js";

/** Runs `mlir-ts gen`, and imports what it wrote for dialect `name`. */
export async function generate(name: string, source: string, flags: readonly string[] = []) {
  using folder = temporaryFolder();
  const file = folder.write("Ops.td", source);
  const { status, stderr } = runCli(["gen", file, "-o", folder.path, ...flags]);
  if (status !== 0) throw new Error(stderr);
  const module = await import(pathToFileURL(join(folder.path, `${name}.js`)).href);
  return { module, warnings: stderr.split("\n").filter(Boolean) };
}

export function contextWith(...dialects: { dialect: DialectDefinition }[]): Context {
  const context = testContext();
  for (const { dialect } of dialects) context.loadDialect(dialect);
  return context;
}

/** The text of a module after a pipeline. */
export function after(context: Context, pipeline: string, text: string): string {
  const module = Module.parse(context, text);
  PassManager.parse(context, pipeline).run(module);
  return module.toString();
}

/** The names of the ops inside a module after a pipeline, in order. */
export function namesAfter(context: Context, pipeline: string, text: string): string[] {
  const names: string[] = [];
  Module.parse(context, after(context, pipeline, text)).walk((op) => names.push(op.name), {
    order: "pre",
  });
  return names.slice(1);
}
