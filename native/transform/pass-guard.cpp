#include "prelude.h"

#include "binding/faults.h"
#include "ir/editing.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "transform/dangling-uses.h"
#include "transform/fatal-inputs.h"
#include "transform/pass-guard.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlirts {
namespace {

/// The pass that a thread is running.
struct Activity {
  StringRef pass;
  /// How many more times patterns may be tried.
  int64_t attemptsLeft;
  /// The op that a pattern is being tried on, which that pattern may have erased by now.
  std::optional<std::pair<OperationName, Location>> subject{};
};

struct PassAccess : Pass {
  using Pass::markAllAnalysesPreserved;
};

} // namespace

static thread_local Activity *activity;

/// docs/safety.md states this limit.
static int64_t attemptsAllowedOn(Operation *op) {
  int64_t attempts = 2'000'000;
  op->walk([&](Operation *) { attempts += 2'000; });
  return attempts;
}

/// Gives the handler's id. Ids count up, and the newest handler is asked first.
static DiagnosticEngine::HandlerID swallowDiagnostics(MLIRContext &context) {
  return context.getDiagEngine().registerHandler([](Diagnostic &) {});
}

static bool usesWhatIsErased(Operation *op) {
  return op->hasTrait<OpTrait::IsIsolatedFromAbove>() && hasDanglingUse(op);
}

/// A recursive `verify` would use other threads, where a fault is not survived.
static bool isIntact(Operation *root) {
  auto check = [](Operation *op) -> WalkResult { return verify(op, /*verifyRecursively=*/false); };
  return !usesWhatIsErased(root) && !root->walk<WalkOrder::PreOrder>(check).wasInterrupted();
}

/// An abandoned pass may leave IR half linked, or used by ops that only its frames knew. So all
/// that is inside `op` leaks, and a copy takes its place if it is still valid. Gives whether it
/// was.
static bool salvage(Operation *op) {
  Operation *copy = nullptr;
  crashIn([&] { copy = isIntact(op) ? cloneOf(op) : nullptr; });
  for (Region &region : op->getRegions()) {
    Region *fresh = copy ? &copy->getRegion(region.getRegionNumber()) : nullptr;
    if (isa<ModuleOp>(op) && region.hasOneBlock()) {
      // A module's body keeps its handle.
      Block::OpListType &body = region.front().getOperations(),
                        &leaked = (new Block)->getOperations();
      leaked.splice(leaked.end(), body);
      if (fresh)
        body.splice(body.end(), fresh->front().getOperations());
    } else {
      (new Region)->takeBody(region);
      if (fresh)
        region.takeBody(*fresh);
    }
  }
  if (copy)
    copy->destroy();
  return copy;
}

PassGuard::PassGuard(Context &owner, bool isBounded)
    : context(owner.mlir), innermost(owner.extension<PassGuard *>()),
      outer(std::exchange(innermost, this)), isBounded(isBounded) {
  if (!outer)
    context.registerActionHandler([&guard = innermost](auto work, const tracing::Action &action) {
      guard->handle(work, action);
    });
}

PassGuard::~PassGuard() {
  innermost = outer;
  if (!outer)
    context.registerActionHandler(nullptr);
}

LogicalResult PassGuard::run(Operation *root, function_ref<LogicalResult()> work) {
  std::optional<OnOneThread> oneThread;
  if (isBounded)
    oneThread.emplace(&context);
  DiagnosticEngine &engine = context.getDiagEngine();
  const DiagnosticEngine::HandlerID before = swallowDiagnostics(context);
  engine.eraseHandler(before);
  llvm::SaveAndRestore<Activity *> apartFromOuterRun(activity, nullptr);
  LogicalResult result = failure();
  surviveOn(root, "", [&] { result = work(); });
  announcePass("");
  if (!firstStop)
    return result;
  // Abandoned frames may have left handlers behind.
  for (auto id = swallowDiagnostics(context); id > before; --id)
    engine.eraseHandler(id);
  return emitError(firstStop->location, firstStop->message);
}

void PassGuard::handle(function_ref<void()> work, const tracing::Action &action) {
  if (auto *pass = dyn_cast<PassExecutionAction>(&action))
    runPass(work, *pass);
  else if (activity && action.getTag() == ApplyPatternAction::tag)
    runPattern(work, cast<Operation *>(action.getContextIRUnits().front()));
  else
    work();
}

void PassGuard::runPass(function_ref<void()> work, const PassExecutionAction &action) {
  Operation *op = action.getOp();
  StringRef name = action.getPass().getArgument();
  if (auto refusal = isStopped ? std::nullopt : findFatalInput(name, op))
    stop(name, refusal->op->getLoc(),
         "'" + refusal->op->getName().getStringRef() + "' op " + refusal->reason);
  // The adaptors that run nested pipelines have no name.
  if (!isStopped)
    name.empty() ? work() : surviveOn(op, name, work);
  // An action cannot fail its pass. This at least keeps the verifier off what is left.
  if (isStopped)
    (const_cast<Pass &>(action.getPass()).*&PassAccess::markAllAnalysesPreserved)();
}

void PassGuard::runPattern(function_ref<void()> work, Operation *op) {
  Activity &current = *activity;
  // A pattern that is not run does not match, and so its driver comes to an end.
  if (--current.attemptsLeft < 0)
    return stop(current.pass, op->getLoc(),
                "'" + op->getName().getStringRef() + "' op takes too many rewrites");
  auto outerSubject = std::exchange(current.subject, std::pair(op->getName(), op->getLoc()));
  work();
  current.subject = outerSubject;
}

void PassGuard::surviveOn(Operation *op, StringRef pass, function_ref<void()> work) {
  Activity here{pass, isBounded && !pass.empty() ? attemptsAllowedOn(op) : INT64_MAX};
  llvm::SaveAndRestore restoresOuter(activity, &here);
  // The name stays announced until the next, so that it covers the verifier after the pass.
  announcePass(pass);
  bool isDangling = false;
  std::optional<std::string> reason = crashIn([&] {
    work();
    isDangling = usesWhatIsErased(op);
  });
  StringRef lastPass = announcePass(pass);
  if (Activity *enclosing = restoresOuter.get(); enclosing && !enclosing->pass.empty())
    announcePass(enclosing->pass);
  if (!reason && !isDangling)
    return;
  swallowDiagnostics(context);
  auto [name, location] = here.subject.value_or(std::pair(op->getName(), op->getLoc()));
  std::string message = isDangling ? "MLIR erased what is still used in '" : "MLIR crashed on '";
  message += name.getStringRef().str() + "'";
  if (reason && !reason->empty())
    message += ": " + *reason;
  if (!salvage(op))
    message += ". The contents of '" + op->getName().getStringRef().str() +
               "' are lost, unless the run was on a copy";
  stop(pass.empty() ? lastPass : pass, location, message);
}

void PassGuard::stop(StringRef pass, Location location, const Twine &message) {
  if (isStopped.exchange(true))
    return;
  firstStop = {pass, location, message.str()};
  // All that the pass may report from now on only follows from this.
  swallowDiagnostics(context);
}

} // namespace mlirts
