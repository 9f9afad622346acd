/** The TypeScript types that fields give and take. */

import { attributeStems } from "../../schema/attribute-classes.js";
import type { Arity } from "../../schema/description.js";
import type { AttributeModel } from "../model/attributes.js";
import { isHolder, type FieldModel } from "../model/fields.js";
import type { OperationModel } from "../model/operations.js";
import { globals, promisedResultRules } from "../supplements.js";
import type { Scope } from "./scope.js";
import { typeClassOf } from "./type-classes.js";

export const mixedOutput = "readonly (number | bigint | ir.Value)[]";
export const mixedInput = "readonly (number | bigint | ir.ValueLike)[]";

const outputs = {
  operand: "ir.Value",
  result: "ir.OperationResult",
  region: "ir.Region",
  successor: "ir.Block",
};
const inputs = {
  operand: "ir.ValueLike",
  result: "ir.TypeLike",
  region: "ir.Region",
  successor: "ir.Block",
};

export function listOf(type: string): string {
  return type.includes(" ") ? `readonly (${type})[]` : `readonly ${type}[]`;
}

function repeated(type: string, arity: Arity): string {
  if (arity === "nested") return listOf(listOf(type));
  return arity === "variadic" ? listOf(type) : type;
}

function itemOutput(field: FieldModel, scope: Scope): string {
  const known = typeClassOf(field, scope);
  if (isHolder(field)) {
    return known ? `ir.TypeAttributeOf<${known}>` : attributeOutput(field.holds, scope);
  }
  if (known === undefined) return outputs[field.kind];
  return `ir.${field.kind === "result" ? "ResultOf" : "ValueOf"}<${known}>`;
}

/** What a field's getter gives. */
export function outputType(field: FieldModel, scope: Scope): string {
  if (isHolder(field) && field.holds.kind === "unit") return "boolean";
  const type = repeated(itemOutput(field, scope), field.arity);
  return field.arity === "optional" ? `${type} | undefined` : type;
}

/** What a field takes when it is given. */
export function inputType(field: FieldModel, scope: Scope): string {
  if (!isHolder(field)) return repeated(inputs[field.kind], field.arity);
  const type = attributeInput(field.holds, scope);
  if (field.typedBy === undefined) return type;
  return `ods.${field.holds.kind === "any" ? "Initializer" : "Literal"} | ${type}`;
}

/** Whether `create` needs the field. */
export function isRequired(field: FieldModel, infers: boolean): boolean {
  if (field.arity !== "single" || field.kind === "region") return false;
  if (isHolder(field)) return field.rule === undefined;
  return field.kind !== "result" || !(infers || field.rules !== undefined);
}

/** What an op's `Fields` type holds for a field, where that is less than its factory takes. */
export interface Promised {
  readonly input: string;
  readonly isRequired: boolean;
}

/** Programs read `Fields`, so it keeps its released shape when a factory comes to take more. */
export function promisedOf(
  field: FieldModel,
  op: OperationModel,
  scope: Scope,
): Promised | undefined {
  const isSingle = field.arity === "single";
  const required = { input: inputType(field, scope), isRequired: true };
  if (!isHolder(field))
    return field.kind === "result" && promisedResultRules.has(op.name) ? required : undefined;
  if (field.rule !== undefined) return isSingle ? required : undefined;
  if (field.typedBy === undefined || field.holds.kind !== "any") return undefined;
  const type = attributeInput(field.holds, scope);
  return { input: globals.has(op.name) ? type : `ods.Literal | ${type}`, isRequired: isSingle };
}

export function attributeOutput(model: AttributeModel, scope: Scope): string {
  if (model.kind === "any") return scope.className(model.cppType) ?? "ir.Attribute";
  if (model.kind === "symbol" && model.flat) return "ir.FlatSymbolRefAttribute";
  if (model.kind !== "enum") return `ir.${attributeStems[model.kind]}Attribute`;
  return model.separator === undefined ? scope.enumName(model) : listOf(scope.enumName(model));
}

export function attributeInput(model: AttributeModel, scope: Scope): string {
  return [...plainInputs(model, scope), "ir.Attribute"].join(" | ");
}

function plainInputs(model: AttributeModel, scope: Scope): string[] {
  switch (model.kind) {
    case "enum":
      return [...new Set([scope.enumName(model), attributeOutput(model, scope)])];
    case "unit":
      return ["boolean"];
    case "boolean":
      return ["boolean", "string"];
    case "integer":
      return ["number", "bigint", "string"];
    case "float":
      return ["number", "string"];
    case "symbol":
      return model.flat ? ["string"] : ["string", "readonly string[]"];
    case "type":
      return ["ir.TypeLike"];
    case "array":
      return [listOf(attributeInput(model.element, scope)), "string"];
    case "dictionary":
      return ["{ readonly [name: string]: ir.Attribute | string }", "string"];
    case "denseArray":
    case "denseElements":
      if (model.elementType === undefined) return ["string"];
      return [`ArrayLike<${model.elementType === "i1" ? "boolean" : "number | bigint"}>`, "string"];
    case "affineMap":
      return ["ir.AffineMap", "string"];
    case "integerSet":
      return ["ir.IntegerSet", "string"];
    case "any":
      return ["string", "number", "bigint", "boolean"];
    case "string":
      return ["string"];
  }
}
