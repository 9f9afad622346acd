#include "prelude.h"

#include "handles/forest.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"

namespace mlirts {

/// Does what `generate-runtime-verification` does, but each `cf.assert` holds only its reason.
/// Subviews have checks of our own.
static void insertRuntimeChecks(Forest &forest, Operation *root) {
  forest.beginEdit();
  SmallVector<RuntimeVerifiableOpInterface> ops;
  root->walk([&](RuntimeVerifiableOpInterface op) {
    if (op->getName().getStringRef() != "memref.subview")
      ops.push_back(op);
  });
  for (RuntimeVerifiableOpInterface op : ops) {
    OpBuilder builder(op);
    op.generateRuntimeVerification(builder, op.getLoc(),
                                   [](Operation *, StringRef reason) { return reason.str(); });
  }
}
EXPORT(insertRuntimeChecks);

} // namespace mlirts
