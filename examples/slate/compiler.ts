// The whole compiler: from a file to a program that can be called.
import { compile, type Context, PassManager, type Program } from "mlir-ts";
import * as passes from "mlir-ts/passes";
import { emit } from "./emit.js";
import { lowerToLinalg } from "./lower.js";
import { parse } from "./parser.js";
import { inferShapes } from "./shapes.js";
import "./simplify.js";

export function compileSlate(context: Context, file: string): Program {
  using module = emit(context, parse(context, file));
  new PassManager(context)
    .add(inferShapes)
    .add(passes.canonicalize())
    .add(passes.cse())
    .add(lowerToLinalg)
    .run(module);
  return compile(module);
}
