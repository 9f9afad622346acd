import { dialectOf } from "../../ir/analysis/dialect.js";
import { Module } from "../../ir/index.js";
import { operationsWithin } from "../../ir/operations/walk.js";
import { functionUsedBy } from "../functions.js";
import { refusal } from "../refusal.js";

/** The dialects that translate to LLVM IR for a processor. */
const translatable = ["llvm", "omp", "x86vector", "amx", "arm_neon", "arm_sme", "arm_sve"];
/** Casts, functions and branches are only left because some other op is. */
const bystanders = ["builtin", "func", "cf"];

/** Throws an error that names an op which is left, with its location. */
export function requireLowered(module: Module): void {
  for (const op of module.body.operations) {
    if (op instanceof Module)
      throw refusal(op, "is a nested module, which must be compiled by itself");
    if (op.results.length > 0 || functionUsedBy(op) !== undefined)
      throw refusal(op, "is outside any function, and cannot be compiled");
  }
  // Its translation deletes functions that are still called.
  const [first] = module.body.operations;
  if (first && module.attributes.get("omp.is_target_device")?.value === true)
    throw refusal(first, "is in a module for an OpenMP device, which cannot be compiled");
  const left = operationsWithin(module).filter(
    (op) => op !== module && !translatable.includes(dialectOf(op)),
  );
  const culprit = left.find((op) => !bystanders.includes(dialectOf(op))) ?? left[0];
  if (culprit) throw refusal(culprit, "was not lowered to LLVM");
}
