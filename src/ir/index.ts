export * from "./affine/index.js";
export { Attribute, type AttributeLike } from "./attribute.js";
export type { AttributeMap } from "./attribute-map.js";
export * from "./attributes/index.js";
export { Block } from "./block.js";
export { Builder, type GenericFields } from "./builder.js";
export type { CloneMapping } from "./cloning.js";
export { Context, type ContextOptions, type DialectDefinition } from "./context.js";
export type { Diagnostic, Severity } from "./diagnostics.js";
export {
  ExecutionError,
  InvalidHandleError,
  LimitError,
  MlirError,
  ParseError,
  PassError,
  VerificationError,
} from "./errors.js";
export {
  CallSiteLocation,
  FileLocation,
  FusedLocation,
  Location,
  NameLocation,
  OpaqueLocation,
  type Position,
  type RangeEnd,
  UnknownLocation,
} from "./location.js";
export { Module, type ParseOptions } from "./module.js";
export { Operation } from "./operation.js";
export type { BytecodeOptions, PrintOptions } from "./printing.js";
export { Region } from "./region.js";
export type { Trait } from "./traits.js";
export { Type, type TypeLike } from "./type.js";
export * from "./types/index.js";
export { BlockArgument, OperationResult, type Use, Value, type ValueLike } from "./value.js";
export type { WalkOptions } from "./walk.js";
export * from "./analysis/index.js";
