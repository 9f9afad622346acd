import { type CompileOptions, Context, Module, type Program, compile } from "mlir-ts";

/** Compiles text. The context is gone by the time that the program is used. */
export function compileText(text: string, options?: CompileOptions): Program {
  using context = new Context();
  return compile(Module.parse(context, text, { filename: "test.mlir" }), options);
}

/** The function `@f` of some text. */
export function functionOf(text: string, options?: CompileOptions) {
  return compileText(text, options).function<(...args: any[]) => any>("f");
}

/** `@f`, which returns its argument. */
export function identity(type: string, options?: CompileOptions) {
  return functionOf(`func.func @f(%x: ${type}) -> ${type} { return %x : ${type} }`, options);
}

/** `@f`, which doubles each element of a tensor. */
export function doubling(type: string, options?: CompileOptions) {
  return functionOf(
    `func.func @f(%x: ${type}) -> ${type} {
      %y = arith.addf %x, %x : ${type}
      return %y : ${type}
    }`,
    options,
  );
}

export const floats = (...values: number[]) => new Float32Array(values);
export const count = (length: number) => Float32Array.from({ length }, (_, i) => i);
