#include "prelude.h"

#include "jit/debug-metadata.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

namespace mlirts {

bool prepareDebugMetadata(llvm::Module &module, bool isWanted) {
  if (!isWanted)
    llvm::StripDebugInfo(module);
  if (module.debug_compile_units().empty())
    return false;
  llvm::LLVMContext &context = module.getContext();
  auto *unknown = llvm::DISubroutineType::get(context, llvm::DINode::FlagZero, /*CC=*/0,
                                              llvm::MDTuple::get(context, {}));
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  for (llvm::DISubprogram *subprogram : finder.subprograms())
    if (subprogram->isDistinct() && !subprogram->getType())
      subprogram->replaceType(unknown);
  return true;
}

} // namespace mlirts
