// A recursive-descent parser for Slate.
import { readFileSync } from "node:fs";
import type { Context } from "mlir-ts";
import { Scanner } from "./scanner.js";
import type { Expression, Operator, Statement } from "./syntax.js";

const identifier = /^(?!(input|let|output|sum)$)[A-Za-z_]/;

/** From the loosest to the tightest. */
const precedence: readonly (readonly Operator[])[] = [
  ["+", "-"],
  ["*", "/", "@"],
];

export function parse(context: Context, file: string): Statement[] {
  const scanner = new Scanner(context, new TextDecoder().decode(readFileSync(file)), file);
  const statements: Statement[] = [];
  while (scanner.peek().text !== "") statements.push(statement(scanner));
  return statements;
}

function statement(scanner: Scanner): Statement {
  const keyword = scanner.expect("a statement", /^(input|let|output)$/);
  if (keyword.text === "output") {
    return { kind: "output", location: keyword.location, value: expression(scanner) };
  }
  const { text: name, location } = scanner.expect("a name", identifier);
  if (keyword.text === "input") {
    const size = (): number => Number(scanner.expect("a size", /^[1-9]\d{0,8}$/).text);
    return { kind: "input", location, name, shape: scanner.accept("[") ? list(scanner, size) : [] };
  }
  scanner.expect("=");
  return { kind: "let", location, name, value: expression(scanner) };
}

function expression(scanner: Scanner, level = 0): Expression {
  const operators = precedence[level];
  if (operators === undefined) return postfix(scanner);
  let left = expression(scanner, level + 1);
  for (let token; (token = scanner.accept(...operators));) {
    const right = expression(scanner, level + 1);
    left = {
      kind: "binary",
      location: token.location,
      operator: token.text as Operator,
      left,
      right,
    };
  }
  return left;
}

function postfix(scanner: Scanner): Expression {
  let operand = primary(scanner);
  for (let token; (token = scanner.accept("'"));) {
    operand = { kind: "transpose", location: token.location, operand };
  }
  return operand;
}

function primary(scanner: Scanner): Expression {
  const { text, location } = scanner.peek();
  if (/^[-[\d]/.test(text)) return array(scanner);
  if (scanner.accept("sum")) return { kind: "sum", location, operand: parenthesized(scanner) };
  if (text === "(") return parenthesized(scanner);
  return { kind: "variable", location, name: scanner.expect("an expression", identifier).text };
}

function parenthesized(scanner: Scanner): Expression {
  scanner.expect("(");
  const inner = expression(scanner);
  scanner.expect(")");
  return inner;
}

/** A number, or a list of arrays that all have one shape. */
function array(scanner: Scanner): Expression & { kind: "array" } {
  const { location } = scanner.peek();
  if (!scanner.accept("[")) {
    const sign = scanner.accept("-") ? -1 : 1;
    const number = Number(scanner.expect("a number", /^\d/).text);
    return { kind: "array", location, shape: [], elements: [sign * number] };
  }
  const rows = list(scanner, () => array(scanner));
  const shape = rows[0]?.shape ?? [];
  const odd = rows.find((row) => String(row.shape) !== String(shape));
  if (odd) throw odd.location.error("this row has another shape than the first");
  const elements = rows.flatMap((row) => row.elements);
  return { kind: "array", location, shape: [rows.length, ...shape], elements };
}

/** What follows `[`. */
function list<Item>(scanner: Scanner, item: () => Item): Item[] {
  const items = [item()];
  while (scanner.accept(",")) items.push(item());
  scanner.expect("]");
  return items;
}
