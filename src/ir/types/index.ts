export { FunctionType, GraphType, TupleType } from "./composite.js";
export {
  BaseMemRefType,
  MemRefType,
  type MemRefTypeOptions,
  type StridesAndOffset,
  UnrankedMemRefType,
  type UnrankedMemRefTypeOptions,
} from "./memref.js";
export { OpaqueType } from "./opaque.js";
export {
  ComplexType,
  type FloatFormat,
  FloatType,
  IndexType,
  IntegerType,
  NoneType,
  type Signedness,
} from "./scalar.js";
export { ShapedType, type ShapedTypeChanges } from "./shaped.js";
export type { ExactSize, Size, SizesLike } from "./sizes.js";
export {
  RankedTensorType,
  type RankedTensorTypeOptions,
  TensorType,
  UnrankedTensorType,
} from "./tensor.js";
export { VectorType, type VectorTypeOptions } from "./vector.js";
