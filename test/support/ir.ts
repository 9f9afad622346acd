import { Builder, Context, type ContextOptions, Module, type Operation } from "mlir-ts";
import { onTestFinished } from "vitest";

/** A context that lasts as long as the running test. */
export function testContext(options?: ContextOptions): Context {
  const context = new Context(options);
  onTestFinished(() => context.dispose());
  return context;
}

/** The ops of one name inside `root`, in the order in which they are printed. */
export function findAll(root: Operation, name: string): Operation[] {
  const found: Operation[] = [];
  root.walk((op) => op.name === name && found.push(op), { order: "pre" });
  return found;
}

export function find(root: Operation, name: string): Operation {
  const [op] = findAll(root, name);
  if (op === undefined) throw new Error(`there is no ${name}`);
  return op;
}

export const arithmeticText = `module {
  func.func @f(%arg0: i32, %arg1: i32) -> i32 {
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.muli %0, %0 : i32
    return %1 : i32
  }
}
`;

/** A parsed function, with a handle of each kind. */
export function arithmetic(context = testContext()) {
  const module = Module.parse(context, arithmeticText);
  const f = module.lookup("f")!;
  const body = f.regions[0]!.blocks[0]!;
  const [add, multiply, ret] = body.operations as [Operation, Operation, Operation];
  const [x, y] = [body.arguments[0]!, body.arguments[1]!];
  return { context, module, f, body, add, multiply, ret, x, y, b: Builder.before(ret) };
}

/** What `action` throws. */
export function thrownBy(action: () => unknown): any {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("nothing was thrown");
}
