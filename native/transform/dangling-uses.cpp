#include "prelude.h"

#include "transform/dangling-uses.h"

namespace mlirts {

template <class Used> static int64_t countUses(Used &&used) {
  return std::distance(used.use_begin(), used.use_end());
}

/// The uses that ops make, less those in the lists of what they could use.
static int64_t unlistedUses(Operation &parent) {
  int64_t count = 0;
  for (Region &region : parent.getRegions())
    for (Block &block : region) {
      count -= countUses(block);
      for (BlockArgument argument : block.getArguments())
        count -= countUses(argument);
      for (Operation &op : block) {
        count += op.getNumOperands() + op.getNumSuccessors();
        for (OpResult result : op.getResults())
          count -= countUses(result);
        count += unlistedUses(op);
      }
    }
  return count;
}

bool hasDanglingUse(Operation *root) { return unlistedUses(*root) > 0; }

} // namespace mlirts
