// The syntax tree of Slate. Every node knows where it stands in the source.
import type { Location } from "mlir-ts";

export type Operator = "+" | "-" | "*" | "/" | "@";

export type Expression = { readonly location: Location } & (
  | {
      readonly kind: "array";
      readonly shape: readonly number[];
      readonly elements: readonly number[];
    }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "transpose" | "sum"; readonly operand: Expression }
  | {
      readonly kind: "binary";
      readonly operator: Operator;
      readonly left: Expression;
      readonly right: Expression;
    }
);

export type Statement = { readonly location: Location } & (
  | { readonly kind: "input"; readonly name: string; readonly shape: readonly number[] }
  | { readonly kind: "let"; readonly name: string; readonly value: Expression }
  | { readonly kind: "output"; readonly value: Expression }
);
