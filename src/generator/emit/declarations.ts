import type { DialectModel } from "../model/dialects.js";
import type { EnumModel } from "../model/enums.js";
import { operationDeclaration } from "./operation-declaration.js";
import { parametricDeclaration } from "./parametric-declaration.js";
import { Scope } from "./scope.js";
import { docComment, stringUnion } from "./source.js";

const imports = `import type * as ir from "mlir-ts";
import type * as ods from "mlir-ts/ods";
import type { notOneResult, operandNames } from "mlir-ts/ods";`;

/** The paragraphs of a dialect's `NAME.d.ts`. */
export function dialectDeclarations(dialect: DialectModel): string[] {
  const scope = new Scope(dialect);
  return [
    imports,
    ...scope.enums.map((model) => enumDeclaration(model, scope)),
    ...dialect.parametrics.map((model) => parametricDeclaration(model, scope)),
    ...dialect.operations.map((op) => operationDeclaration(op, scope)),
    // Without this, a declaration file exports everything that it declares.
    "export {};",
  ];
}

function enumDeclaration(model: EnumModel, scope: Scope): string {
  const spellings = stringUnion(model.cases.map(([spelling]) => spelling));
  return `${docComment(model.record.string("summary"))}\nexport type ${scope.enumName(model)} = ${spellings};`.trim();
}
