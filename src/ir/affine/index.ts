export {
  AffineBinary,
  AffineConstant,
  AffineDimension,
  AffineExpression,
  type AffineExpressionLike,
  type AffineOperator,
  AffineSymbol,
} from "./expression.js";
export { type AffineConstraint, type AffineConstraintLike, IntegerSet } from "./integer-set.js";
export { AffineMap } from "./map.js";
