// Keeps upstream's passes from ending the process, as far as that can be done from inside it.
#pragma once

#include "handles/context.h"

#include <atomic>

namespace mlir {
class PassExecutionAction;
}

namespace mlirts {

/// Wraps each pass and each pattern, on whichever thread it runs, as its context's action handler.
/// It refuses input that a pass is known to crash on, and survives a pass that dereferences null,
/// traps, meets a fatal error of LLVM's or erases what is still used. After any of these, the
/// remaining passes are skipped.
class PassGuard {
public:
  /// If `isBounded`, the passes run on one thread, and one that rewrites without end is stopped.
  /// Make and destroy the guard on the JavaScript thread.
  PassGuard(Context &context, bool isBounded);
  PassGuard(const PassGuard &) = delete;
  ~PassGuard();

  /// Calls `work`, which transforms `root`. If a pass was stopped, emits the reason and fails.
  LogicalResult run(Operation *root, function_ref<LogicalResult()> work);

  /// The name of the pass that was stopped, if one was.
  StringRef stoppedPass() const { return firstStop ? firstStop->pass : ""; }

private:
  struct Stop {
    StringRef pass;
    Location location;
    std::string message;
  };

  void handle(function_ref<void()> work, const tracing::Action &action);
  void runPass(function_ref<void()> work, const PassExecutionAction &action);
  void runPattern(function_ref<void()> work, Operation *op);
  void surviveOn(Operation *op, StringRef pass, function_ref<void()> work);
  void stop(StringRef pass, Location location, const Twine &message);

  MLIRContext &context;
  /// The context's innermost guard: a hook that a pass calls may run passes on other IR.
  PassGuard *&innermost;
  PassGuard *const outer;
  const bool isBounded;
  std::atomic<bool> isStopped = false;
  std::optional<Stop> firstStop;
};

} // namespace mlirts
