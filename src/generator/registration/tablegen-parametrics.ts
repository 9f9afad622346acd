/** The types and attributes of a `.td` file, for registration. */

import type { ParameterModel, ParametricModel } from "../model/parametrics.js";
import type { FieldBlueprint } from "./blueprint.js";
import { parameterDefault } from "./defaults.js";
import { attributeConstant } from "./expressions.js";
import type { ParametricRegistration } from "./model.js";
import { checkDistinct } from "./names.js";
import {
  constraintOf,
  parameterSyntax,
  parameterTest,
  parametricRegistration,
} from "./parametric.js";
import { spellingOf, type Translator } from "./translator.js";

type Parameter = ParametricModel["parameters"][number];

export function parametricsOf(translator: Translator): ParametricRegistration[] {
  const named = translator.dialect.parametrics.filter(({ record }) => {
    if (record.string("mnemonic") !== "") return true;
    translator.reporter(record.name, record)("it has no mnemonic, so only C++ can make one");
    return false;
  });
  checkDistinct(
    "the name",
    named.map(({ record }) => spellingOf(record)),
  );
  for (const model of named.filter(isDeclarative)) {
    if (model.parameters.length > 0) translator.shortenable.add(spellingOf(model.record));
  }
  return named.map((declared) => {
    const { record } = declared;
    const model = { ...declared, spelling: spellingOf(record).slice(1) };
    const report = translator.reporter(spellingOf(record), record);
    if (record.flag("genVerifyDecl")) report("its verifier is C++");
    for (const trait of record.records("traits"))
      report(
        `trait ${trait.string("cppInterfaceName") || trait.string("trait") || trait.string("summary") || trait.name} needs C++`,
      );
    if (isDeclarative(model)) {
      return parametricRegistration(
        model,
        model.parameters.map((parameter) => blueprintOf(parameter, model, translator, report)),
      );
    }
    report("its format needs C++: what follows its name is kept as text, unchecked");
    return parametricRegistration(model, undefined);
  });
}

function isDeclarative(model: ParametricModel): boolean {
  const isReadable = ({ key, holds }: Parameter): boolean =>
    parameterSyntax(holds, () => false, numberTypeOf(cppTypeOf(model, key))) !== undefined;
  return model.format !== undefined && model.parameters.every(isReadable);
}

/** The C++ type of a parameter or, for a list or an optional, of what it holds. */
function cppTypeOf({ record }: ParametricModel, key: string): string {
  const value = record.dag("parameters").find(({ name }) => name === key)?.value ?? "";
  const cppType = typeof value === "string" ? value : value.string("cppType");
  return /([^<>]*)>*\s*$/.exec(cppType)?.[1]?.trim() ?? "";
}

function numberTypeOf(cppType: string): string | undefined {
  const [, unsigned, width] = /^(u?)int(\d+)_t$/.exec(cppType) ?? [];
  if (width !== undefined) return `${unsigned || "s"}i${width}`;
  if (cppType.startsWith("unsigned")) return "ui32";
  if (cppType === "size_t") return "ui64";
  return cppType === "float" ? "f32" : /^double$|\bAPFloat$/.test(cppType) ? "f64" : undefined;
}

function innermost(holds: ParameterModel): ParameterModel {
  return holds.kind === "list" ? innermost(holds.element) : holds;
}

function blueprintOf(
  { key, holds }: Parameter,
  owner: ParametricModel,
  translator: Translator,
  report: (message: string) => void,
): FieldBlueprint {
  const value = owner.record.dag("parameters").find(({ name }) => name === key)?.value;
  const record = typeof value === "string" ? undefined : value;
  const cppType = cppTypeOf(owner, key);
  const isQualified = new RegExp(String.raw`qualified\(\s*\$${key}\s*\)`).test(
    owner.record.text("assemblyFormat"),
  );
  const syntax = parameterSyntax(
    holds,
    (name) => !isQualified && translator.shortenable.has(name),
    numberTypeOf(cppType),
  ) ?? { kind: "attribute" };

  const summary = record?.string("summary") || cppType;
  const predicate = record?.optionalRecord("predicate");
  const isObject = ["type", "attribute"].includes(innermost(holds).kind);
  const { test, isExact } =
    predicate || !isObject
      ? translator.predicate(predicate)
      : translator.expression(`isa<${cppType}>($_self)`);
  if (!isExact) report(`the constraint of parameter "${key}" needs C++: ${summary}`);

  const cpp = record?.string("defaultValue") ?? "";
  const isNone =
    /^(std::nullopt|nullptr|\{\})$/.test(cpp) ||
    (cpp.endsWith("()") && (isObject || /[<>]|String/.test(cpp)));
  let fallback = cpp === "" || isNone ? undefined : parameterDefault(cpp, holds, syntax);
  if (cpp !== "" && !isNone && fallback === undefined)
    report(`the default of parameter "${key}" is C++: ${cpp}`);
  if (holds.kind === "list") fallback ??= "[]";
  return {
    key,
    kind: "attribute",
    arity: cpp === "" ? "single" : "optional",
    syntax,
    constraint: constraintOf(parameterTest(holds, syntax, test), summary),
    default: fallback === undefined ? undefined : attributeConstant(fallback),
  };
}
