// From the LLVM dialect to an object file for a machine.
#include "prelude.h"

#include "binding/faults.h"
#include "handles/forest.h"
#include "jit/debug-metadata.h"
#include "jit/jit.h"
#include "jit/machine.h"
#include "jit/optimize.h"
#include "jit/wasm-loops.h"
#include "transform/translation.h"

#include "llvm-c/Core.h"
#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "mlir/Target/LLVMIR/Export.h"

namespace mlirts {

void checkLlvm(LLVMErrorRef error) {
  if (error)
    fail(ErrorKind::Execution, owned(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
}

static std::string takeMessage(char *message) { return owned(message, LLVMDisposeMessage).get(); }

/// Without a handler, LLVM ends the process on an error such as bad inline assembly.
static void collectError(LLVMDiagnosticInfoRef info, void *errors) {
  if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
    *static_cast<std::string *>(errors) += takeMessage(LLVMGetDiagInfoDescription(info));
}

static bool usesVectors(llvm::Module &module) {
  auto isVector = [](const llvm::Value *value) { return value->getType()->isVectorTy(); };
  for (llvm::Function &function : module)
    for (llvm::BasicBlock &block : function)
      for (llvm::Instruction &instruction : block)
        if (isVector(&instruction) || llvm::any_of(instruction.operand_values(), isVector))
          return true;
  return false;
}

namespace {
/// All that one compilation owns. A crash in LLVM leaves these unsafe to destroy, so they leak.
struct Compilation {
  LogicalResult run(Operation *root, LLVMCodeGenOptLevel level, bool isForJit, bool keepsDebugInfo);

  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::LLVMContext context{};
  std::unique_ptr<llvm::Module> module{};
  std::string errors{}, object{};
};
} // namespace

LogicalResult Compilation::run(Operation *root, LLVMCodeGenOptLevel level, bool isForJit,
                               bool keepsDebugInfo) {
  // The JIT's linker gives no thread storage. The emulation needs only the C++ runtime.
  machine->Options.EmulatedTLS = isForJit;
  auto machineRef = reinterpret_cast<LLVMTargetMachineRef>(machine.get());
  LLVMContextSetDiagnosticHandler(wrap(&context), collectError, &errors);
  // The translation folds constant addresses, such as that of a global's field, by this layout.
  root->setDiscardableAttr(
      "llvm.data_layout",
      StringAttr::get(root->getContext(), machine->createDataLayout().getStringRepresentation()));
  // The machine's triple replaces it anyway, and the translation trusts that it is a string.
  root->removeDiscardableAttr("llvm.target_triple");
  module = translateModuleToLLVMIR(root, context);
  // Some translations fail without a word.
  if (!module)
    return emitError(root->getLoc(), "the translation to LLVM IR failed");
  // LLVM's optimizer and code generator share locks and state with the whole process. So a fault in
  // them is survived only where it is to be expected.
  if (!prepareDebugMetadata(*module, keepsDebugInfo))
    surviveOnlyFatalErrors();
  LLVMModuleRef ref = wrap(module.get());
  module->setTargetTriple(machine->getTargetTriple());

  optimize(*module, *machine, level);
  if (machine->getTargetTriple().isWasm() && machine->getTargetFeatureString().contains("+simd128"))
    tuneWasmLoops(*module);
  // An import that writes to a constant's memref must not bring the process down.
  if (isForJit)
    for (llvm::GlobalVariable &global : module->globals())
      global.setConstant(false);

  // Level 0 generates code three times as fast, but LLVM 22's fails on some vectors of booleans.
  if (level == LLVMCodeGenLevelNone && !usesVectors(*module))
    machine->setOptLevel(llvm::CodeGenOptLevel::None);
  LLVMMemoryBufferRef buffer;
  char *message;
  if (LLVMTargetMachineEmitToMemoryBuffer(machineRef, ref, LLVMObjectFile, &message, &buffer))
    return emitError(root->getLoc(), takeMessage(message));
  object.assign(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  return errors.empty() ? success() : LogicalResult(emitError(root->getLoc(), errors));
}

/// Gives nothing on failure, which leaves diagnostics in the context.
static napi_value emitObject(Call &call, Forest &forest, Operation *root, LLVMCodeGenOptLevel level,
                             std::string triple, std::string cpu, std::string features,
                             bool isForJit, bool keepsDebugInfo) {
  addLlvmTranslations(forest.context);

  // `Compilation::run` lowers this to level 0 where it can.
  auto codeLevel = static_cast<llvm::CodeGenOptLevel>(std::max(level, LLVMCodeGenLevelLess));
  auto *compilation = new Compilation{createMachine({triple, cpu, features}, codeLevel)};
  std::unique_ptr<Compilation> finished;
  // LLVM calls `report_fatal_error` when the processor cannot do what the IR asks for.
  LogicalResult result = survive(root->getLoc(), "generating machine code", [&] {
    LogicalResult result = compilation->run(root, level, isForJit, keepsDebugInfo);
    finished.reset(compilation);
    return result;
  });
  return succeeded(result) ? call.write(Bytes{finished->object}) : undefined(call);
}
EXPORT(emitObject);

} // namespace mlirts
