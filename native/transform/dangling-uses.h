// Some of upstream's passes erase a value or a block that is still used. The verifier would then
// read freed memory, and erasing the user would write to it.
#pragma once

#include "binding/binding.h"

namespace mlirts {

/// Whether an op inside `root` uses a value or a block that is not there, or null. It reads none of
/// those. `root` must be isolated from above.
bool hasDanglingUse(Operation *root);

} // namespace mlirts
