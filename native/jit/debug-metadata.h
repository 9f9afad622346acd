// Debug metadata that MLIR and LLVM's verifier accept can still crash LLVM's writer of DWARF.
#pragma once

namespace llvm {
class Module;
}

namespace mlirts {

/// Removes the metadata unless it `isWanted`, and completes what stays. Gives whether any does.
bool prepareDebugMetadata(llvm::Module &module, bool isWanted);

} // namespace mlirts
