#include "prelude.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "transform/fatal-inputs.h"

namespace mlirts {
namespace {
struct Rule {
  std::vector<StringRef> passes;
  bool (*isFatal)(Operation *);
  StringRef reason;
  /// Whether the pass comes to such an op in this root at all.
  bool (*applies)(Operation *root) = [](Operation *) { return true; };
};
} // namespace

/// As `SymbolTable::getSymbolUses` decides it.
static bool mayBeUnknownSymbolTable(Operation *op) {
  return op->getNumRegions() == 1 && !op->getDialect();
}

static bool definesPrivateFunction(Operation *root) {
  auto check = [](FunctionOpInterface function) {
    return function.isPublic() || function.isExternal() ? WalkResult::advance()
                                                        : WalkResult::interrupt();
  };
  return root->walk(check).wasInterrupted();
}

static bool transfersTensorOfRows(Operation *op) {
  StringRef name = op->getName().getStringRef();
  auto hasRows = [](Type type) {
    return isa<RankedTensorType>(type) && cast<RankedTensorType>(type).getRank() > 1;
  };
  return (name == "vector.transfer_read" || name == "vector.transfer_write") &&
         llvm::any_of(op->getOperandTypes(), hasRows);
}

static bool isInSparseRuntime(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return isa<Float32Type, Float64Type>(complex.getElementType());
  return isa<Float64Type, Float32Type, Float16Type, BFloat16Type>(element) ||
         llvm::any_of(ArrayRef{8, 16, 32, 64}, [&](int width) { return element.isInteger(width); });
}

static bool needsWhatSparseRuntimeLacks(Operation *op) {
  auto isLacking = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    Attribute encoding = tensor ? tensor.getEncoding() : nullptr;
    return encoding && encoding.getDialect().getNamespace() == "sparse_tensor" &&
           !isInSparseRuntime(tensor.getElementType());
  };
  if (op->getName().getStringRef() == "sparse_tensor.values")
    return isLacking(op->getOperand(0).getType());
  return !isa<CallOpInterface>(op) && llvm::any_of(op->getResultTypes(), isLacking);
}

static bool exposesStorageSpecifier(Operation *op) {
  auto isSpecifier = [](Type type) {
    return type.getAbstractType().getName() == "sparse_tensor.storage_specifier";
  };
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function && !function.isPrivate() &&
         (llvm::any_of(function.getArgumentTypes(), isSpecifier) ||
          llvm::any_of(function.getResultTypes(), isSpecifier));
}

static bool hidesItsBounds(Operation *op) {
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  return loop && loop.getLoopInductionVars() &&
         !(loop.getLoopLowerBounds() && loop.getLoopUpperBounds() && loop.getLoopSteps());
}

static bool hasOwnKindOfFunctionType(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function && !isa<FunctionType>(function.getFunctionType());
}

static bool isParallelLoopOnTensors(Operation *op) {
  return op->getName().getStringRef() == "scf.forall" && op->getNumResults() > 0;
}

std::optional<FatalInput> findFatalInput(StringRef pass, Operation *root) {
  constexpr StringRef hidesSymbolUses =
      "is unregistered and has a region, so the pass cannot tell which symbols it uses";
  static const auto &rules = *new std::vector<Rule>{
      {{"inline", "normalize-memrefs"}, mayBeUnknownSymbolTable, hidesSymbolUses},
      {{"remove-dead-values"}, mayBeUnknownSymbolTable, hidesSymbolUses, definesPrivateFunction},
      {{"flatten-memref"},
       transfersTensorOfRows,
       "works on a tensor, which the pass takes for a memref: bufferize first"},
      {{"int-range-optimizations", "arith-int-range-narrowing", "arith-unsigned-when-equivalent"},
       hidesItsBounds,
       "has bounds that the analysis of ranges cannot read: run lower-affine first"},
      {{"scf-forall-to-for", "scf-forall-to-parallel"},
       isParallelLoopOnTensors,
       "has shared outputs, which the pass cannot convert: bufferize first"},
      {{"sparse-tensor-conversion"},
       needsWhatSparseRuntimeLacks,
       "has sparse elements of a type that the runtime library lacks: set "
       "enable-runtime-library=false"},
      {{"sparse-assembler"},
       exposesStorageSpecifier,
       "has a storage specifier, which the pass takes for a tensor: run it before "
       "sparse-tensor-codegen"},
      {{"shard-partition", "xegpu-propagate-layout"},
       hasOwnKindOfFunctionType,
       "has a kind of function type that the pass would replace with a builtin one"},
  };
  std::optional<FatalInput> found;
  for (const Rule &rule : rules)
    if (!found && llvm::is_contained(rule.passes, pass) && rule.applies(root))
      root->walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (rule.isFatal(op))
          found = {op, rule.reason};
        return found ? WalkResult::interrupt() : WalkResult::advance();
      });
  return found;
}

} // namespace mlirts
