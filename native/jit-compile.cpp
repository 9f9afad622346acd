// From the LLVM dialect to an object file for this machine.
#include "prelude.h"

#include "forest.h"
#include "jit.h"

#include "llvm-c/Core.h"
#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Export.h"

namespace mlirts {

void checkLlvm(LLVMErrorRef error) {
  if (error)
    fail(ErrorKind::Execution, owned(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
}

void initializeHostTarget() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
  });
}

static std::string takeMessage(char *message) { return owned(message, LLVMDisposeMessage).get(); }

static auto hostMachine(LLVMCodeGenOptLevel level, bool anyCpu) {
  initializeHostTarget();
  std::string triple = takeMessage(LLVMGetDefaultTargetTriple());
  std::string cpu = anyCpu ? "" : takeMessage(LLVMGetHostCPUName());
  std::string features = anyCpu ? "" : takeMessage(LLVMGetHostCPUFeatures());
  LLVMTargetRef target;
  char *message;
  if (LLVMGetTargetFromTriple(triple.c_str(), &target, &message))
    fail(ErrorKind::Execution, takeMessage(message));
  return owned(LLVMCreateTargetMachine(target, triple.c_str(), cpu.c_str(), features.c_str(), level,
                                       LLVMRelocPIC, LLVMCodeModelSmall),
               LLVMDisposeTargetMachine);
}

/// Without a handler, LLVM ends the process on an error such as bad inline assembly.
static void collectError(LLVMDiagnosticInfoRef info, void *errors) {
  if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
    *static_cast<std::string *>(errors) += takeMessage(LLVMGetDiagInfoDescription(info));
}

/// Gives nothing if the translation fails, which leaves diagnostics in the context.
static napi_value emitObject(Call &call, Forest &forest, Operation *root, LLVMCodeGenOptLevel level,
                             bool anyCpu, bool writableConstants) {
  DialectRegistry translations;
  registerAllToLLVMIRTranslations(translations);
  forest.context.mlir.appendDialectRegistry(translations);

  auto machine = hostMachine(level, anyCpu);
  llvm::LLVMContext context;
  std::string errors;
  LLVMContextSetDiagnosticHandler(wrap(&context), collectError, &errors);
  std::unique_ptr<llvm::Module> module = translateModuleToLLVMIR(root, context);
  if (!module)
    return undefined(call);

  LLVMModuleRef ref = wrap(module.get());
  LLVMSetTarget(ref, takeMessage(LLVMGetTargetMachineTriple(machine.get())).c_str());
  LLVMSetModuleDataLayout(
      ref, owned(LLVMCreateTargetDataLayout(machine.get()), LLVMDisposeTargetData).get());

  auto options = owned(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  LLVMPassBuilderOptionsSetSLPVectorization(options.get(), level >= LLVMCodeGenLevelDefault);
  std::string passes = "default<O" + std::to_string(level) + ">";
  checkLlvm(LLVMRunPasses(ref, passes.c_str(), machine.get(), options.get()));
  if (writableConstants)
    for (llvm::GlobalVariable &global : module->globals())
      global.setConstant(false);

  LLVMMemoryBufferRef buffer;
  char *message;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine.get(), ref, LLVMObjectFile, &message, &buffer))
    fail(ErrorKind::Execution, takeMessage(message));
  auto object = owned(buffer, LLVMDisposeMemoryBuffer);
  if (!errors.empty())
    fail(ErrorKind::Execution, errors);
  return call.write(Bytes{StringRef(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer))});
}
EXPORT(emitObject);

} // namespace mlirts
