import { createRequire } from "node:module";

/** Loads the addon, whose exports are declared by the files beside this one. */
export function loadAddon(): unknown {
  return createRequire(import.meta.url)("../../build/mlir-ts.node");
}
