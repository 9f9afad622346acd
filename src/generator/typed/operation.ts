/** The typed declaration of one op. It extends the plain one, and replaces what has types. */

import { capitalize } from "../../schema/naming.js";
import {
  allInputsName,
  choicesOf,
  isAlwaysGiven,
  membersOf,
  titleOf,
  type Member,
} from "../emit/operation-declaration.js";
import type { Scope } from "../emit/scope.js";
import { block, docComment, exported, literal, localName, stringUnion } from "../emit/source.js";
import type { FieldModel } from "../model/fields.js";
import type { OperationModel } from "../model/operations.js";
import type { Constraints } from "./constraints.js";
import {
  absentArguments,
  factoryParameter,
  fieldsParameter,
  fieldTypes,
  inputsOf,
  type Input,
} from "./inputs.js";
import { converses, tiesOf, type Tie } from "./ties/index.js";
import { ResultTexts } from "./results.js";

interface TypedOperation {
  readonly op: OperationModel;
  readonly members: readonly Member[];
  readonly inputs: readonly Input[];
  readonly ties: readonly Tie[];
  readonly results: readonly FieldModel[];
}

/** Nothing for an op that has no operand or result, whose plain declaration serves. */
export function typedOperation(op: OperationModel, scope: Scope, constraints: Constraints): string {
  const members = membersOf(op, scope);
  const ties = tiesOf(op);
  const inputs = inputsOf(op, members, ties);
  if (inputs.length === 0) return "";
  const results = op.fields.filter(({ kind }) => kind === "result");
  const typed = { op, members, inputs, ties, results };
  const { className, factoryName } = op;
  const statics = [
    `typeof $plain.${className}`,
    className,
    `${className}.Rules`,
    `typeof ${localName(factoryName)}`,
  ];
  return [
    docComment(titleOf(op), op.record.text("description")),
    instanceDeclaration(typed),
    `export declare const ${className}: $typed.CheckedClass<${statics.join(", ")}>;`,
    block(
      `export declare namespace ${className} {`,
      [rulesDeclaration(typed, constraints), ...fieldsAliases(typed)],
      "}",
    ),
    ...fieldsDeclarations(typed),
    docComment(`Creates and inserts ${titleOf(op)}`),
    exported(factoryName, factoryDeclaration(typed)),
  ].join("\n");
}

function angled(items: readonly string[]): string {
  return items.length === 0 ? "" : `<${items.join(", ")}>`;
}

/** The op has a type parameter for each result field. */
function instanceDeclaration({ op, members, results }: TypedOperation): string {
  const plain = `$plain.${op.className}`;
  const parameters = results.map(({ name, arity }) =>
    arity === "variadic"
      ? `${capitalize(name)} extends $typed.Texts = $typed.Texts`
      : `${capitalize(name)} = unknown`,
  );
  const getters = members
    .filter(({ field }) => field.kind === "result")
    .flatMap(({ name, summary, output, field }) => {
      const text = capitalize(field.name);
      const isList = field.arity === "variadic";
      const absent = field.arity === "optional" ? " | undefined" : "";
      const typed = `$typed.${isList ? "Results" : "OperationResult"}<${text}>${absent}`;
      // Where the plain getter knows the class of the result's type, this one must know it too.
      const isNarrowed = !/^(readonly )?ir\.OperationResult(\[\]| \| undefined)?$/.test(output);
      const type = isNarrowed ? `(${typed}) & ${plain}[${literal(name)}]` : typed;
      return [docComment(summary), `get ${name}(): ${type};`];
    });
  const bases = [plain, ...brandOf(results)].join(", ");
  return block(
    `export interface ${op.className}${angled(parameters)} extends ${bases} {`,
    getters,
    "}",
  );
}

/** What lets the op stand for its results. */
function brandOf(results: readonly FieldModel[]): string[] {
  const texts = results.map(({ name }) => capitalize(name));
  const [sole, ...more] = results;
  if (sole === undefined) return [];
  if (more.length > 0)
    return results.every(({ arity }) => arity === "single")
      ? [`$typed.Gives<[${texts.join(", ")}]>`]
      : [];
  const brand =
    sole.arity === "single" ? "GivesOne" : sole.arity === "optional" ? "Carries" : "Gives";
  return [`$typed.${brand}${angled(texts)}`];
}

/** The op that a call makes. */
function madeType(
  { op, inputs, ties, results }: TypedOperation,
  argumentOf: (input: Input) => string,
): string {
  const texts = new ResultTexts(inputs, ties, argumentOf);
  return op.className + angled(results.map((result) => texts.of(result)));
}

/** Every tie is listed under both of its fields, since a builder takes them in any order. */
function rulesDeclaration(typed: TypedOperation, constraints: Constraints): string {
  const { op, inputs, ties } = typed;
  const tiesTo = (other: FieldModel, relation: string): string[][] =>
    inputs.filter(({ field }) => field === other).map(({ member }) => [relation, member.name]);
  const fields = inputs.map(({ member, field, role }) => {
    const own = ties.flatMap(({ target, relation, source }) => {
      if (target === field) return tiesTo(source, relation);
      return source === field ? tiesTo(target, converses[relation]) : [];
    });
    const constraint = role === "callee" ? "$typed.Constraint" : constraints.nameFor(field);
    return `${member.name}: $typed.FieldRule<${literal(role)}, ${constraint}, ${literal(own)}>;`;
  });
  const made = madeType(
    typed,
    ({ member, role }) =>
      `$typed.Argument<this, ${literal(member.name)}, ${absentArguments[role]}>`,
  );
  return block(
    "interface Rules extends $typed.OperationRules {",
    [`name: ${literal(op.name)};`, block("fields: {", fields, "};"), `made: ${made};`],
    "}",
  );
}

/** A factory checks each tie once, at its target, so that one mistake gives one error. */
function checkedField(input: Input, { op, members, inputs, ties }: TypedOperation): string[] {
  const { member, field, role, parameter } = input;
  const others = inputs
    .filter((other) => other.field !== field)
    .filter((other) =>
      ties.some(({ source, target }) => target === field && source === other.field),
    )
    .map((other) => `${other.member.name}: ${other.parameter}`);
  const type = `${fieldTypes[role]}${angled([
    parameter,
    `${op.className}.Rules`,
    literal(member.name),
    ...(others.length === 0 ? [] : [`{ ${others.join("; ")} }`]),
  ])}`;
  return [
    docComment(member.summary),
    isAlwaysGiven(member, members)
      ? `${member.name}: ${type};`
      : `${member.name}?: ${type} | undefined;`,
  ];
}

/** It stands outside the op's namespace, which a hover would show with its type parameters. */
function fieldsName({ className }: OperationModel): string {
  return className.replace(/Operation$/, "Fields");
}

function parameterNames(inputs: readonly Input[]): string {
  return angled(inputs.map(({ parameter }) => parameter));
}

function fieldsAliases({ op, members, inputs }: TypedOperation): string[] {
  return [
    `type Fields${angled(inputs.map(fieldsParameter))} = ${fieldsName(op)}${parameterNames(inputs)};`,
    choicesOf(members).length === 0 ? "" : `type AllFields = $plain.${op.className}.AllFields;`,
  ];
}

function fieldsDeclarations(typed: TypedOperation): string[] {
  const { op, members, inputs } = typed;
  const choices = choicesOf(members);
  const name = fieldsName(op) + parameterNames(inputs);
  const replaced = stringUnion(inputs.map(({ member }) => member.name));
  const extending = (own: string): string =>
    block(
      `interface ${own} extends $typed.Without<$plain.${op.className}.${allInputsName(members)}, ${replaced}> {`,
      inputs.flatMap((input) => checkedField(input, typed)),
      "}",
    );
  if (choices.length === 0) return [extending(name)];
  const all = `$All${name}`;
  return [extending(all), `type ${name} = ${[all, ...choices].join(" & ")};`];
}

function factoryDeclaration(typed: TypedOperation): string {
  const { op, members, inputs } = typed;
  const name = localName(op.factoryName) + angled(inputs.map(factoryParameter));
  const fields = members.some((member) => member.isRequired) ? "fields" : "fields?";
  const parameters = `builder: ir.Builder, ${fields}: ${fieldsName(op)}${parameterNames(inputs)}`;
  return `declare function ${name}(${parameters}): ${madeType(typed, ({ parameter }) => parameter)};`;
}
