import { parseArgs } from "node:util";
import { toDot, toSvg } from "../graph/index.js";
import { Context, Module } from "../ir/index.js";
import { readInput, UsageError, writeOutput } from "./command.js";

export const help = `
Usage: mlir-ts graph [OPTION...] [FILE]

Draws the MLIR in FILE, or on standard input.

Options:
  --flow data|control           Operations and their uses (the default), or blocks and their successors
  --format dot|svg              By default SVG if the output's name ends in .svg, and otherwise DOT
  --symbol NAME                 Draw only this function, or other symbol, of the module
  --allow-unregistered-dialect  Accept operations of unknown dialects
  -o, --output FILE             Write to FILE, not to standard output

Example:
  mlir-ts graph --flow control --symbol main input.mlir -o main.svg
`;

function choose<Choice extends string>(
  flag: string,
  value: string,
  choices: readonly Choice[],
): Choice {
  const choice = choices.find((each) => each === value);
  if (choice) return choice;
  throw new UsageError(`${flag} must be ${choices.join(" or ")}, but is "${value}"`);
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      flow: { type: "string", default: "data" },
      format: { type: "string" },
      symbol: { type: "string" },
      "allow-unregistered-dialect": { type: "boolean" },
      output: { type: "string", short: "o", default: "-" },
    },
  });
  if (positionals.length > 1)
    throw new UsageError(`expected one file, but got ${positionals.length}`);
  const flow = choose("--flow", values.flow, ["data", "control"]);
  const implied = /\.svg$/i.test(values.output) ? "svg" : "dot";
  const format = choose("--format", values.format ?? implied, ["dot", "svg"]);

  const { bytes, filename } = await readInput(positionals[0]);
  using context = new Context({ allowUnregisteredDialects: values["allow-unregistered-dialect"] });
  const module = Module.parse(context, bytes, { filename });
  const root =
    values.symbol === undefined ? module : module.lookup(values.symbol.replace(/^@/, ""));
  if (!root) throw new Error(`${filename} defines no symbol "${values.symbol}"`);
  writeOutput(
    values.output,
    format === "svg" ? await toSvg(root, { flow }) : toDot(root, { flow }),
  );
}
