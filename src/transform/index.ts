export {
  type DefinedPass,
  definePass,
  type PassContext,
  type PassOptions,
  type PassSpecification,
} from "./defined-pass.js";
export type { IrPrinting, PassRecord, Snapshot } from "./observer.js";
export {
  type AsyncRunOptions,
  type PassLike,
  PassManager,
  type PassManagerOptions,
  type PassPipeline,
  type RunOptions,
} from "./pass-manager.js";
