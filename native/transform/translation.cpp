// Translates to and from other languages. Each gives nothing, with diagnostics, on failure.
#include "prelude.h"

#include "forest.h"
#include "mlir/Target/Cpp/CppEmitter.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

namespace mlirts {

static void addTranslations(MLIRContext &context, void (*registerAll)(DialectRegistry &)) {
  DialectRegistry registry;
  registerAll(registry);
  context.appendDialectRegistry(registry);
}

/// Upstream changes the module as it goes, so it gets a copy.
static std::optional<std::string> translateToLlvmIr(Forest &forest, Operation *module) {
  addTranslations(forest.context.mlir, registerAllToLLVMIRTranslations);
  OwningOpRef<Operation *> copy = module->clone();
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> translated = translateModuleToLLVMIR(*copy, llvmContext);
  if (!translated)
    return std::nullopt;
  translated->removeDebugIntrinsicDeclarations();
  std::string text;
  llvm::raw_string_ostream(text) << *translated;
  return text;
}
EXPORT(translateToLlvmIr);

static std::optional<std::string> translateToCpp(Forest &, Operation *op, bool variablesAtTop,
                                                 const std::string &fileId) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (failed(emitc::translateToCpp(op, stream, variablesAtTop, fileId)))
    return std::nullopt;
  return text;
}
EXPORT(translateToCpp);

static Operation *importLlvmIr(Forest &forest, Bytes bytes, const std::string &filename) {
  MLIRContext &context = forest.context.mlir;
  addTranslations(context, registerAllFromLLVMIRTranslations);
  bytes.data.consume_front("\xEF\xBB\xBF");
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(bytes.data, filename);
  llvm::LLVMContext llvmContext;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> parsed = llvm::parseIR(*buffer, error, llvmContext);
  std::string complaint = error.getMessage().str();
  llvm::raw_string_ostream stream(complaint);
  if (!parsed || llvm::verifyModule(*parsed, &stream)) {
    auto place = FileLineColLoc::get(&context, filename, std::max(error.getLineNo(), 0),
                                     std::max(error.getColumnNo() + !parsed, 0));
    emitError(place, StringRef(complaint).rtrim());
    return nullptr;
  }
  for (StringRef dialect : {"dlti", "llvm", "nvvm"})
    context.getOrLoadDialect(dialect);
  Operation *module = translateLLVMIRToModule(std::move(parsed), &context,
                                              /*emitExpensiveWarnings=*/false,
                                              /*dropDICompositeTypeElements=*/false,
                                              /*loadAllDialects=*/false)
                          .release();
  if (module)
    forest.roots[module];
  return module;
}
EXPORT(importLlvmIr);

} // namespace mlirts
