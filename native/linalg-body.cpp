// The body of a named linalg op is defined in C++ alone. This file is apart for its heavy header.
#include "prelude.h"

#include "forest.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlirts {

/// Fills an empty region. Does nothing for other ops, and fails with a diagnostic for bad operands.
static bool fillLinalgBody(Forest &forest, Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !structured.getRegionBuilder() || op->getNumRegions() != 1 ||
      !op->getRegion(0).empty())
    return true;

  forest.beginEdit();
  bool complained = false;
  auto complain = [&] {
    complained = true;
    return op->emitOpError();
  };
  auto body = std::make_unique<Block>();
  for (Type type : op->getOperandTypes()) {
    Type element = isa<MemRefType, RankedTensorType>(type) ? getElementTypeOrSelf(type) : type;
    body->addArgument(element, op->getLoc());
  }
  unsigned count = body->getNumArguments();
  if (!count)
    return succeeded(complain() << "needs operands");
  // The builder indexes the arguments unchecked, so spare ones stand in for missing operands.
  constexpr unsigned spareCount = 8;
  for (unsigned i = 0; i < spareCount; ++i)
    body->addArgument(body->getArgument(count - 1).getType(), op->getLoc());

  ImplicitLocOpBuilder builder(op->getLoc(), op->getContext());
  builder.setInsertionPointToStart(body.get());
  structured.getRegionBuilder()(builder, *body, op->getAttrs(), complain);
  auto isUsed = [](BlockArgument spare) { return !spare.use_empty(); };
  if (llvm::any_of(body->getArguments().drop_front(count), isUsed))
    complain() << "needs more than " << count << " operands";
  if (complained)
    return false;
  body->eraseArguments(count, spareCount);
  forest.rewriterFor(op).modifyOpInPlace(op, [&] { op->getRegion(0).push_back(body.release()); });
  return true;
}
EXPORT(fillLinalgBody);

} // namespace mlirts
