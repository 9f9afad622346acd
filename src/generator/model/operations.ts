import type { Division, OperationDescription } from "../../schema/description.js";
import { distinctNames, withUnderscores, type Claim } from "../../schema/distinct-names.js";
import { factoryName, pascalCase, stemOfDef } from "../../schema/naming.js";
import type { TableGenRecord } from "../records.js";
import { aliases, promisedResultRules, resultRules } from "../supplements.js";
import { fieldsOf, isHolder, mixedListsOf, type FieldModel } from "./fields.js";
import { infersResults, rulesFor, type Signature } from "./results.js";
import { hasTrait, traitsOf } from "./traits.js";

/** An op's description, with the records behind it. */
export interface OperationModel extends OperationDescription {
  readonly fields: readonly FieldModel[];
  readonly factoryName: string;
  /** The `Op`, which has the documentation and the assembly format. */
  readonly record: TableGenRecord;
  readonly traits: readonly TableGenRecord[];
}

export function operationName(op: TableGenRecord): string {
  return `${op.record("opDialect").string("name")}.${op.string("opName")}`;
}

/** The ops of one dialect, sorted by name. */
export function operationModels(records: readonly TableGenRecord[]): OperationModel[] {
  const sorted = records.toSorted((a, b) => (operationName(a) < operationName(b) ? -1 : 1));
  const namesBy = (choicesOf: (op: TableGenRecord, key: string) => Claim["choices"]): string[] =>
    distinctNames(
      sorted.map((op) => ({
        key: op.string("opName"),
        choices: choicesOf(op, op.string("opName")),
      })),
    );
  const stems = namesBy((op, key) => [
    op.isAnonymous ? undefined : stemOfDef(op.name),
    pascalCase(key),
    withUnderscores(key, pascalCase),
  ]);
  const factories = namesBy((_, key) => [factoryName(key), withUnderscores(key)]);
  return sorted.map((op, index) =>
    operationModel(op, `${stems[index]}Operation`, factories[index]!),
  );
}

function operationModel(
  record: TableGenRecord,
  className: string,
  factory: string,
): OperationModel {
  const name = operationName(record);
  const traits = traitsOf(record);
  const signature: Signature = { fields: fieldsOf(record), traits };
  const infers = infersResults(signature, record.dump);
  const fields = signature.fields.map((field) => {
    const typedBy = typeSourceOf(field, signature);
    if (typedBy !== undefined) return { ...field, typedBy };
    if (field.kind !== "result" || infers) return field;
    const rules =
      resultRules.get(name) ?? promisedResultRules.get(name) ?? rulesFor(field, signature);
    return rules.length === 0 ? field : { ...field, rules };
  });
  const operandDivision = divisionOf(traits, "Operand");
  const resultDivision = divisionOf(traits, "Result");
  const mixed = mixedListsOf(fields);
  const otherNames = aliases.get(name);
  return {
    name,
    className,
    fields,
    ...(operandDivision && { operandDivision }),
    ...(resultDivision && { resultDivision }),
    ...(infers && { infers }),
    ...(hasRegionBuilder(record, traits) && { fillsRegion: true }),
    ...(mixed.length > 0 && { mixed }),
    ...(otherNames && { aliases: otherNames }),
    factoryName: factory,
    record,
    traits,
  };
}

/**
 * A constant's value has the type of its result, and a switch's cases that of its first operand.
 */
function typeSourceOf(field: FieldModel, { fields, traits }: Signature): string | undefined {
  if (!isHolder(field)) return undefined;
  const { holds } = field;
  const isConstant =
    holds.kind === "any" && hasTrait(traits, "ConstantLike") && field.arity === "single";
  const isCases =
    holds.kind === "denseElements" &&
    holds.elementType === undefined &&
    hasTrait(traits, "BranchOpInterface");
  if (!isConstant && !isCases) return undefined;
  return fields.find(
    ({ kind, arity }) => kind === (isConstant ? "result" : "operand") && arity === "single",
  )?.name;
}

function divisionOf(
  traits: readonly TableGenRecord[],
  of: "Operand" | "Result",
): Division | undefined {
  if (hasTrait(traits, `AttrSized${of}Segments`)) return "segments";
  return hasTrait(traits, `SameVariadic${of}Size`) ? "equal" : undefined;
}

function hasRegionBuilder(op: TableGenRecord, traits: readonly TableGenRecord[]): boolean {
  return hasTrait(traits, "LinalgOp") && /\bregionBuilder\(/.test(op.text("extraClassDeclaration"));
}
