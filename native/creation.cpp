// Makes operations, and infers their result types without handing upstream what it would crash on.
#include "prelude.h"

#include "editing.h"
#include "faults.h"
#include "mlir/IR/IRMapping.h"
#include "verification.h"

namespace mlirts {
namespace {

struct DestroyOperation {
  void operator()(Operation *op) const { op->destroy(); }
};
using OwnedOperation = std::unique_ptr<Operation, DestroyOperation>;

/// The arguments of `createOperation`, in the order in which src/ir/creation.ts writes them.
struct Request {
  OperationName name;
  Location location;
  Attribute properties;
  bool infersResults;
  SmallVector<Value, 4> operands;
  SmallVector<Type, 2> results;
  SmallVector<NamedAttribute, 4> attributes;
  /// Null for a region that starts empty.
  SmallVector<Region *, 2> regions;
  SmallVector<Block *, 2> successors;
};

/// What inference needs to know of an op name, looked up once.
struct Inference {
  const InferTypeOpInterface::Concept *interface = nullptr;
  /// An op with default properties, to infer from when no attribute is given.
  OwnedOperation defaults;
};

struct InferenceCache {
  std::vector<Inference> byName;
  /// Fingerprints of the requests whose operands and attributes passed `checkConstraints`.
  DenseSet<uint64_t> checked;
};

template <typename Kind> Kind readAttribute(Context &context, Words &words) {
  if (auto attribute = dyn_cast<Kind>(context.attributes[words.next()]))
    return attribute;
  fail(ErrorKind::Type, "expected " + llvm::getTypeName<Kind>());
}

void readLists(Forest &forest, Words &words, Request &request) {
  Context &context = forest.context;
  for (int32_t count = words.next(); count > 0; --count) {
    int32_t slot = words.next();
    request.operands.push_back(forest.value(slot, words.next()));
  }
  int32_t resultCount = words.next();
  request.infersResults = resultCount < 0;
  for (; resultCount > 0; --resultCount)
    request.results.push_back(context.types[words.next()]);
  for (int32_t count = words.next(); count > 0; --count) {
    auto name = readAttribute<StringAttr>(context, words);
    request.attributes.emplace_back(name, context.attributes[words.next()]);
  }
  for (int32_t count = words.next(); count > 0; --count) {
    int32_t slot = words.next();
    request.regions.push_back(slot ? forest.region(slot) : nullptr);
  }
  for (int32_t count = words.next(); count > 0; --count)
    request.successors.push_back(forest.block(words.next()));
  if (int32_t properties = words.next())
    request.properties = context.attributes[properties];
}

/// An op with the request's operands, and the attributes and properties of `model`.
OwnedOperation instantiate(const Request &request, TypeRange results, Operation *model) {
  MLIRContext *context = request.location.getContext();
  return OwnedOperation(Operation::create(
      request.location, request.name, results, request.operands,
      model ? model->getRawDictionaryAttrs() : DictionaryAttr::get(context),
      model ? model->getPropertiesStorage() : nullptr, request.successors, request.regions.size()));
}

OwnedOperation emptyOperation(const Request &request) {
  return OwnedOperation(Operation::create(request.location, request.name, {}, {}, NamedAttrList(),
                                          nullptr, {}, 0));
}

void applyAttributes(Context &context, const Request &request, Operation *op) {
  if (request.properties)
    setProperties(op, request.properties);
  for (NamedAttribute attribute : request.attributes)
    setNamed(context, op, attribute.getName(), attribute.getValue());
}

uint64_t fingerprint(const Request &request) {
  uint64_t hash = request.operands.size() ^ request.regions.size() << 24 ^
                  request.successors.size() << 48;
  auto mix = [&](const void *pointer) {
    hash = (hash ^ reinterpret_cast<uintptr_t>(pointer)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  mix(request.name.getAsOpaquePointer());
  mix(request.properties.getAsOpaquePointer());
  for (Value operand : request.operands)
    mix(operand.getType().getAsOpaquePointer());
  for (NamedAttribute attribute : request.attributes) {
    mix(attribute.getName().getAsOpaquePointer());
    mix(attribute.getValue().getAsOpaquePointer());
  }
  // The two largest values are DenseSet's markers.
  return hash >> 1;
}

/// The first complaint of an op's own verifier, given results of type `none` and a bare parent.
std::string firstComplaint(const Request &request, Operation *model, unsigned resultCount,
                           StringRef parentName) {
  MLIRContext *context = request.location.getContext();
  // No operand has this type, so an op whose types must match fails before its own code runs.
  Type unfit = NoneType::get(context);
  while (llvm::is_contained(ValueRange(request.operands).getTypes(), unfit))
    unfit = TupleType::get(context, unfit);
  SmallVector<Type> results(resultCount, unfit);
  OperationState parentState(request.location, parentName);
  Block &body = parentState.addRegion()->emplaceBlock();
  OwnedOperation parent(Operation::create(parentState));
  body.push_back(instantiate(request, results, model).release());
  std::string complaint;
  Silence silence(context, &complaint);
  (void)survive(request.location, "verifying",
                [&] { return request.name.verifyInvariants(&body.front()); });
  return complaint;
}

/// Inference writes to the shape at this index, and no constraint bounds it.
LogicalResult checkAxis(const Request &request, Operation *model) {
  auto axis = model->getAttrOfType<IntegerAttr>("axis");
  for (Value operand : request.operands) {
    auto tensor = dyn_cast<RankedTensorType>(operand.getType());
    if (axis && tensor && axis.getValue().uge(std::max<int64_t>(tensor.getRank(), 1)))
      return emitError(request.location) << "'" << request.name << "' op axis " << axis.getValue().getSExtValue()
                                         << " is out of range for " << tensor;
  }
  return success();
}

/// Upstream infers before it verifies, so this verifies a scratch op first. A generated verifier
/// checks counts, the parent, attributes and operands before results: later complaints are ignored.
LogicalResult checkConstraints(const Request &request, Operation *model) {
  constexpr unsigned mostResults = 16;
  unsigned resultCount = request.name.hasTrait<OpTrait::OneResult>();
  auto complain = [&](StringRef parent) { return firstComplaint(request, model, resultCount, parent); };
  std::string complaint = complain(ModuleOp::getOperationName());
  while (StringRef(complaint).ends_with(" results") && ++resultCount <= mostResults)
    complaint = complain(ModuleOp::getOperationName());
  StringRef parents = StringRef(complaint).split("op expects parent op ").second.split('\'').second;
  StringRef parent = parents.take_until([](char c) { return c == '\'' || c == ','; });
  if (RegisteredOperationName::lookup(parent, request.location.getContext()))
    complaint = complain(parent);

  static constexpr StringRef earlyComplaints[] = {
      "op operand #",           "op operand group",    "op operand count",
      "op requires attribute",  "op requires zero ",   "op requires a single operand",
      "op requires one region", "operands, but found", "failed to satisfy constraint",
      "operandSegmentSizes",    "successor",           "op expects parent op"};
  StringRef text = complaint;
  if (text.ends_with(" regions") ||
      llvm::any_of(earlyComplaints, [&](StringRef phrase) { return text.contains(phrase); }))
    return emitError(request.location, complaint);
  return checkAxis(request, model);
}

LogicalResult runInference(Context &context, Request &request, const Inference &inference, Operation *model) {
  Region empty;
  SmallVector<Region *, 2> regions;
  for (Region *region : request.regions)
    regions.push_back(region ? region : &empty);
  auto infer = [&] {
    return inference.interface->inferReturnTypes(
        &context.mlir, request.location, request.operands, model->getRawDictionaryAttrs(),
        model->getPropertiesStorage(), ArrayRef(regions), request.results);
  };
  if (succeeded(survive(request.location, "inferring result types", infer)) &&
      !llvm::is_contained(request.results, Type()))
    return success();
  return emitError(request.location) << "'" << request.name << "' op failed to infer its result types";
}

/// Null if inference failed, with a diagnostic.
OwnedOperation build(Context &context, int32_t nameId, Request &request) {
  Inference *inference = nullptr;
  if (request.infersResults) {
    auto &byName = context.extension<InferenceCache>().byName;
    if (byName.size() <= static_cast<size_t>(nameId))
      byName.resize(nameId + 1);
    inference = &byName[nameId];
    if (!inference->interface)
      inference->interface = request.name.getInterface<InferTypeOpInterface>();
  }
  if (!inference || !inference->interface) {
    OwnedOperation op = instantiate(request, request.results, nullptr);
    applyAttributes(context, request, op.get());
    return op;
  }

  OwnedOperation withAttributes;
  if (request.properties || !request.attributes.empty())
    applyAttributes(context, request, (withAttributes = emptyOperation(request)).get());
  else if (!inference->defaults)
    inference->defaults = emptyOperation(request);
  Operation *model = withAttributes ? withAttributes.get() : inference->defaults.get();

  constexpr size_t mostRemembered = 1 << 14;
  auto &checked = context.extension<InferenceCache>().checked;
  if (uint64_t key = fingerprint(request); !checked.contains(key)) {
    if (failed(checkConstraints(request, model)))
      return nullptr;
    if (checked.size() == mostRemembered)
      checked.clear();
    checked.insert(key);
  }
  // By name again: a hook in TypeScript may have made other ops, and so moved the list.
  if (failed(runInference(context, request, context.extension<InferenceCache>().byName[nameId], model)))
    return nullptr;
  return instantiate(request, request.results, model);
}

} // namespace

/// Replies with the new op's slot and count of results, or with 0 and a diagnostic.
static void createOperation(Words &words) {
  Forest &forest = words.forest();
  Context &context = forest.context;
  int32_t placeSlot = words.next(), nameId = words.next();
  Request request{context.names[nameId], readAttribute<LocationAttr>(context, words)};
  readLists(forest, words, request);
  forest.beginEdit();

  Place place = placeSlot ? Place::at(forest, placeSlot) : Place{nullptr, nullptr};
  if (!request.regions.empty()) {
    Operation *parent = place.block ? place.block->getParentOp() : nullptr;
    checkRegionNesting(depthOf(parent) + 1);
    for (Region *given : request.regions) {
      if (given && llvm::count(request.regions, given) > 1)
        fail(ErrorKind::Range, "a region can hand over its blocks only once");
      if (given && place.block && given->findAncestorBlockInRegion(*place.block))
        fail(ErrorKind::Mlir, "cannot move the blocks of a region into itself");
      if (given)
        checkHandOver(forest, given, parent);
    }
  }

  Operation *op = build(context, nameId, request).release();
  if (!op)
    return words.reply(0);
  int32_t slot = forest.addNew(op);
  if (place.block)
    insertAt(forest, op, place);
  else
    forest.roots[op];
  for (auto [given, own] : llvm::zip(request.regions, op->getRegions()))
    if (given)
      handOver(forest, given, &own);
  words.reply(slot, op->getNumResults());
}
EXPORT(createOperation);

static bool usesOnlyItsOwn(Operation *root) {
  auto isOutside = [&](Operation *op) { return !root->isAncestor(op); };
  return !root->walk([&](Operation *op) {
                bool reachesOut =
                    llvm::any_of(op->getOperands(), [&](Value v) { return isOutside(holderOf(v)); }) ||
                    llvm::any_of(op->getSuccessors(), [&](Block *b) { return isOutside(b->getParentOp()); });
                return reachesOut ? WalkResult::interrupt() : WalkResult::advance();
              })
              .wasInterrupted();
}

/// Whether an op can live in a forest of its own: it uses no value or block from outside itself.
static bool isSelfContained(Forest &, Operation *op) { return usesOnlyItsOwn(op); }
EXPORT(isSelfContained);

Operation *cloneOf(Operation *op) {
  IRMapping mapping;
  Operation *copy = op->clone(mapping);
  // Upstream maps a use only if it has cloned the definition already, which invalid IR, and a result
  // used inside its own op, do not allow for.
  copy->walk([&](Operation *inner) {
    for (OpOperand &use : inner->getOpOperands())
      if (Value mapped = mapping.lookupOrNull(use.get()))
        use.set(mapped);
    for (BlockOperand &use : inner->getBlockOperands())
      if (Block *mapped = mapping.lookupOrNull(use.get()))
        use.set(mapped);
  });
  return copy;
}

static int32_t cloneOperation(Call &call, Forest &forest, Operation *op, uint32_t targetId) {
  Forest &target = call.addon.forest(targetId);
  Operation *copy = cloneOf(op);
  auto resources = forest.roots.lookup(op).resources;
  target.roots[copy].resources = resources;
  return target.addNew(copy);
}
EXPORT(cloneOperation);

} // namespace mlirts
