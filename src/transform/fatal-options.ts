// Options that upstream accepts, and then ends the process over.
import type { RegisteredStep } from "./steps.js";

type Options = RegisteredStep["options"];

/** Says what is wrong, if anything is. */
type Rule = (options: Options) => string | undefined;

function oneOf(flag: string, choices: readonly string[]): Rule {
  return ({ [flag]: value }) =>
    value === undefined || choices.includes(String(value))
      ? undefined
      : `${flag} must be one of ${choices.join(", ")}`;
}

const rules: Readonly<Record<string, readonly Rule[]>> = {
  "one-shot-bufferize": [
    oneOf("analysis-heuristic", ["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"]),
  ],
};

export function refuseFatalOptions(pass: string, options: Options): void {
  for (const rule of rules[pass] ?? []) {
    const complaint = rule(options);
    if (complaint !== undefined) throw new RangeError(`pass '${pass}': ${complaint}`);
  }
}
