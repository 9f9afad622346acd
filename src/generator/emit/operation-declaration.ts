/** The declaration of one op: its class, the fields that it is made from, and its factory. */

import { isHolder, type FieldModel } from "../model/fields.js";
import type { OperationModel } from "../model/operations.js";
import { isRemovable, removerName } from "../../schema/naming.js";
import {
  inputType,
  isRequired,
  mixedInput,
  mixedOutput,
  outputType,
  type Promised,
  promisedOf,
} from "./field-types.js";
import { partDeclarations } from "./parts.js";
import type { Scope } from "./scope.js";
import { block, docComment, exported, literal, localName, stringUnion } from "./source.js";

/** A field as the class shows it. Mixed lists and aliases are members too. */
export interface Member {
  readonly name: string;
  readonly summary: string;
  readonly output: string;
  readonly input: string;
  readonly isRequired: boolean;
  readonly promised: Promised | undefined;
  readonly isSettable: boolean;
  readonly field: FieldModel;
  /** The fields that it stands for, if it is not one itself. */
  readonly replaces: readonly string[];
}

export function membersOf(op: OperationModel, scope: Scope): Member[] {
  const members = op.fields.map((field): Member => ({
    name: field.name,
    summary: field.summary,
    output: outputType(field, scope),
    input: inputType(field, scope),
    isRequired: isRequired(field, op.infers === true),
    promised: promisedOf(field, op, scope),
    isSettable:
      isHolder(field) ||
      field.kind === "operand" ||
      (field.kind === "successor" && field.arity === "single"),
    field,
    replaces: [],
  }));
  const named = (name: string): Member[] => members.filter((member) => member.name === name);
  const mixed = (op.mixed ?? []).flatMap((list) =>
    named(list.static).map((member) => ({
      ...member,
      name: list.name,
      summary: `\`${list.static}\` and \`${list.dynamic}\` as one list of numbers and values`,
      output: member.field.arity === "optional" ? `${mixedOutput} | undefined` : mixedOutput,
      input: mixedInput,
      replaces: [list.static, list.dynamic],
    })),
  );
  const aliases = Object.entries(op.aliases ?? {}).flatMap(([name, target]) =>
    named(target).map((member) => ({
      ...member,
      name,
      summary: `another name for \`${target}\``,
      replaces: [target],
    })),
  );
  return [...members, ...mixed, ...aliases];
}

export function titleOf({ name, record }: OperationModel): string {
  return [`\`${name}\``, record.string("summary")].filter(Boolean).join(": ");
}

export function operationDeclaration(op: OperationModel, scope: Scope): string {
  const { className, factoryName, record } = op;
  const members = membersOf(op, scope);
  const title = titleOf(op);
  const parameter = members.some((member) => member.isRequired) ? "fields" : "fields?";
  const signature = `(builder: ir.Builder, ${parameter}: ${className}.${inputsName(members)})`;
  const statics = [
    `operationName: ${literal(op.name)};`,
    `fields: readonly ods.Field[];`,
    `create: ${signature} => ${className};`,
    `builder: (context: ir.Context, location?: ir.Location) => ${builderType(op, members)};`,
  ];
  const instance = [...members.flatMap(accessors), ...partDeclarations(op, scope)];
  const inputs = inputDeclarations(members);
  return [
    op.name === "builtin.module"
      ? moduleDeclaration(statics, instance, inputs)
      : [
          docComment(title, record.text("description")),
          block(
            `export declare class ${className} extends ir.Operation {`,
            [
              ...statics.map((line) => `static readonly ${line}`),
              `get name(): ${literal(op.name)};`,
              ...brands(op),
              ...instance,
            ],
            "}",
          ),
          block(`export declare namespace ${className} {`, inputs, "}"),
        ].join("\n"),
    docComment(`Creates and inserts ${title}`),
    exported(factoryName, `declare function ${localName(factoryName)}${signature}: ${className};`),
  ].join("\n");
}

/** `Module` is this op's class already, so importing the dialect adds the fields to it. */
function moduleDeclaration(statics: string[], instance: string[], inputs: string[]): string {
  const additions = [
    block("interface Module {", instance, "}"),
    block("namespace Module {", [...statics.map((line) => `const ${line}`), ...inputs], "}"),
  ];
  return [
    `import { Module as ModuleOperation } from "mlir-ts";`,
    block(`declare module "mlir-ts" {`, additions, "}"),
    "export { ModuleOperation };",
  ].join("\n");
}

/** Members that exist only for the type checker. */
function brands(op: OperationModel): string[] {
  const operands = op.fields.filter(({ kind }) => kind === "operand").map(({ name }) => name);
  const results = op.fields.filter(({ kind }) => kind === "result");
  const neverOne =
    results.length === 0 || results.filter(({ arity }) => arity === "single").length > 1;
  return [
    `readonly [operandNames]?: ${stringUnion(operands)};`,
    neverOne ? "readonly [notOneResult]: true;" : "",
  ];
}

function accessors(member: Member): string[] {
  const { name, summary, output, input, isSettable, field, replaces } = member;
  const isOptional = field.arity === "optional";
  return [
    docComment(summary),
    `get ${name}(): ${output};`,
    isSettable ? `set ${name}(value: ${input}${isOptional ? " | undefined" : ""});` : "",
    isRemovable(field) && replaces.length === 0 ? `${removerName(name)}(): void;` : "",
  ];
}

/** The members that cannot be given together with this one. */
function rivalsOf(member: Member, members: readonly Member[]): string[] {
  const replacers = members.filter(({ replaces }) => replaces.includes(member.name));
  return [...member.replaces, ...replacers.map(({ name }) => name)];
}

/** Whether the member is required, and no other can be given in its place. */
export function isAlwaysGiven(member: Member, members: readonly Member[]): boolean {
  return member.isRequired && rivalsOf(member, members).length === 0;
}

/** For each member that stands for fields, the type that takes either it or them. */
export function choicesOf(members: readonly Member[]): string[] {
  return members
    .filter(({ replaces }) => replaces.length > 0)
    .map(({ name, replaces, isRequired: needed }) => {
      const [principal] = replaces;
      const given = (field?: string): string => (needed ? `${field}: {}; ` : "");
      const absent = replaces.map((field) => `${field}?: undefined`).join("; ");
      return `({ ${given(name)}${absent} } | { ${given(principal)}${name}?: undefined })`;
    });
}

/** The type that the factory takes. */
function inputsName(members: readonly Member[]): string {
  return members.some(({ promised }) => promised) ? "Inputs" : "Fields";
}

/** The interface behind that type, which leaves out the choices between members. */
export function allInputsName(members: readonly Member[]): string {
  return (choicesOf(members).length === 0 ? "" : "All") + inputsName(members);
}

function inputDeclarations(members: readonly Member[]): string[] {
  const property = (member: Member): string[] => [
    docComment(member.summary),
    isAlwaysGiven(member, members)
      ? `${member.name}: ${member.input};`
      : `${member.name}?: ${member.input} | undefined;`,
  ];
  const choices = choicesOf(members);
  const declare = (name: string, heritage: string, body: string[]): string[] =>
    choices.length === 0
      ? [block(`interface ${name}${heritage} {`, body, "}")]
      : [
          block(`interface All${name}${heritage} {`, body, "}"),
          `type ${name} = ${[`All${name}`, ...choices].join(" & ")};`,
        ];
  const taken = [...members.flatMap(property), "location?: ir.Location | undefined;"];
  const promised = members.flatMap((member) =>
    member.promised ? property({ ...member, ...member.promised }) : [],
  );
  return [
    ...declare(inputsName(members), "", taken),
    ...(promised.length === 0
      ? []
      : declare("Fields", ` extends ${allInputsName(members)}`, promised)),
  ];
}

function builderType({ className }: OperationModel, members: readonly Member[]): string {
  const required = stringUnion(
    members.filter((member) => member.isRequired).map(({ name }) => name),
  );
  const rivals = members.flatMap((member) => {
    const names = rivalsOf(member, members);
    return names.length === 0 ? [] : [`${member.name}: ${stringUnion(names)}`];
  });
  const rest = rivals.length === 0 ? "" : `, { ${rivals.join("; ")} }`;
  return `ods.OperationBuilder<${className}, ${className}.${allInputsName(members)}, ${required}${rest}>`;
}
