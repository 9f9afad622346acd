// Every generated dialect, imported together.
import { readdirSync } from "node:fs";
import type { Builder, Context, Operation } from "mlir-ts";
import type { Field } from "mlir-ts/ods";
import { inRoot } from "../../scripts/build/paths.js";

export interface OperationClass {
  readonly name: string;
  readonly prototype: Operation;
  readonly operationName: string;
  readonly fields: readonly Field[];
  create(builder: Builder, fields?: unknown): Operation;
  builder(context: Context): any;
}

export const dialectNames = readdirSync(inRoot("generated/dialects"))
  .filter((file) => file.endsWith(".js"))
  .map((file) => file.slice(0, -".js".length));

export const dialects = new Map<string, Record<string, any>>(
  await Promise.all(
    dialectNames.map(async (name) => [name, await import(`mlir-ts/dialects/${name}`)] as const),
  ),
);

export const operationClasses: OperationClass[] = [...dialects.values()]
  .flatMap((dialect) => Object.values(dialect))
  .filter((exported) => exported.operationName !== undefined);
