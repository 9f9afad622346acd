// From the syntax tree to a function of `slate` operations.
import {
  Builder,
  type Context,
  DenseElementsAttribute,
  FunctionType,
  Module,
  RankedTensorType,
  type Type,
  type Value,
  type ValueLike,
} from "mlir-ts";
import * as func from "mlir-ts/dialects/func";
import { slate } from "./dialect.js";
import type { Expression, Statement } from "./syntax.js";

type Scope = Map<string, ValueLike>;

const operators = { "+": "add", "-": "sub", "*": "mul", "/": "div" } as const;

/** The type of a result, until its shape has been inferred. */
const unknown = "tensor<*xf64>";

export function arrayType(context: Context, shape: readonly number[]): RankedTensorType {
  return RankedTensorType.get(shape, context.type("f64"));
}

/** Gives a module whose function `main` takes the inputs and returns the outputs. */
export function emit(context: Context, program: readonly Statement[]): Module {
  context.loadDialect(slate.dialect);
  const module = Module.empty(context);
  const main = func.func(Builder.atEnd(module.body), { symName: "main", functionType: "() -> ()" });
  const body = main.body.addBlock();
  const b = Builder.atEnd(body);

  const scope: Scope = new Map();
  const outputs: ValueLike[] = [];
  for (const statement of program) {
    const { kind, location } = statement;
    if (kind === "output") {
      outputs.push(emitExpression(b, scope, statement.value));
    } else if (scope.has(statement.name)) {
      throw location.error(`"${statement.name}" is defined already`);
    } else if (kind === "input") {
      scope.set(statement.name, body.addArgument(arrayType(context, statement.shape), location));
    } else {
      scope.set(statement.name, emitExpression(b, scope, statement.value));
    }
  }
  func.return(b, { operands: outputs });
  updateSignature(main);
  return module;
}

function emitExpression(b: Builder, scope: Scope, node: Expression): ValueLike {
  const { location } = node;
  switch (node.kind) {
    case "variable": {
      const value = scope.get(node.name);
      if (value === undefined) throw location.error(`"${node.name}" is not defined`);
      return value;
    }
    case "array": {
      const value = DenseElementsAttribute.get(arrayType(b.context, node.shape), node.elements);
      return slate.constant(b, { value, location });
    }
    case "transpose":
    case "sum": {
      const input = emitExpression(b, scope, node.operand);
      return slate[node.kind](b, { input, result: unknown, location });
    }
    case "binary": {
      const lhs = emitExpression(b, scope, node.left);
      const rhs = emitExpression(b, scope, node.right);
      const fields = { lhs, rhs, result: unknown, location };
      if (node.operator === "@") return slate.matmul(b, fields);
      return slate.apply(b, { operator: operators[node.operator], ...fields });
    }
  }
}

/** Makes a function's type agree with its arguments and with what it returns. */
export function updateSignature(main: func.FuncOperation): void {
  const [body] = main.body.blocks;
  const typesOf = (values: readonly Value[] = []): Type[] => values.map(({ type }) => type);
  main.functionType = FunctionType.get(
    main.context,
    typesOf(body?.arguments),
    typesOf(body?.terminator?.operands),
  );
}
