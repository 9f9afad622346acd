// Runs upstream's passes. Passes in TypeScript run between two such pipelines, never inside one.
#include "prelude.h"

#include "handles/callback.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "transform/pass-guard.h"
#include "transform/root.h"
#include "ir/verification.h"

namespace mlirts {

void registerPasses() {
  static std::once_flag once;
  std::call_once(once, registerAllPasses);
}

/// Upstream's option syntax cannot spell every string, so those are set on the pass itself.
/// `Pass::passOptions` is private, and only an explicit instantiation may name a private member.
static llvm::cl::SubCommand &optionsOf(Pass &pass);
template <auto member> struct OptionsAccess {
  friend llvm::cl::SubCommand &optionsOf(Pass &pass) {
    return (llvm::cl::SubCommand &)(pass.*member);
  }
};
template struct OptionsAccess<&Pass::passOptions>;

/// `NativeStep` in src/native/transform.ts.
struct Step {
  std::string name, options;
  /// Each is an option's flag, followed by its values.
  std::vector<std::vector<std::string>> strings;
  /// If present, this is a nested pipeline, and `name` is the op that it runs on.
  std::optional<std::vector<Step>> steps;
};

template <> struct Convert<Step> {
  static Step read(Call &call, napi_value value) {
    auto parts = call.read<std::vector<napi_value>>(value);
    return {call.read<std::string>(parts.at(0)), call.read<std::string>(parts.at(1)),
            call.read<decltype(Step::strings)>(parts.at(2)),
            call.read<decltype(Step::steps)>(parts.at(3))};
  }
};

static LogicalResult setString(Pass &pass, StringRef flag, ArrayRef<std::string> values) {
  llvm::cl::Option *option = optionsOf(pass).OptionsMap.lookup(flag);
  // By name: on macOS, `dynamic_cast` takes our copy of this class for another than libMLIR's.
  using List = Pass::ListOption<std::string>;
  if (option && StringRef(typeid(*option).name()) == typeid(List).name()) {
    *static_cast<List *>(option) = values;
    return success();
  }
  return success(option && values.size() == 1 && !option->addOccurrence(0, flag, values[0]));
}

static void addStep(MLIRContext &context, OpPassManager &manager, const Step &step) {
  if (step.steps) {
    // Loading the anchor's dialect later would free the `OperationName` that the manager holds.
    context.getOrLoadDialect(StringRef(step.name).split('.').first);
    OpPassManager &nested = step.name == "any" ? manager.nestAny() : manager.nest(step.name);
    for (const Step &inner : *step.steps)
      addStep(context, nested, inner);
    return;
  }
  registerPasses();
  const PassRegistryEntry *entry = PassPipelineInfo::lookup(step.name);
  if (!entry && !(entry = PassInfo::lookup(step.name)))
    fail(ErrorKind::Mlir, "this build of MLIR has no pass '" + step.name + "'");
  std::string reason;
  auto onError = [&](const Twine &message) {
    reason = ": " + message.str();
    return failure();
  };
  bool accepted = succeeded(entry->addToPipeline(manager, step.options, onError));
  if (accepted && !step.strings.empty()) {
    Pass &pass = *std::prev(manager.end());
    for (ArrayRef<std::string> option : step.strings)
      accepted &= succeeded(setString(pass, option.front(), option.drop_front()));
    accepted &= succeeded(pass.initializeOptions("", onError));
  }
  if (!accepted)
    fail(ErrorKind::Range, "'" + step.name + "' does not accept its options" + reason);
}

/// The name of the pass's class, as upstream's reports give it. Throws if its options are wrong.
static std::string passTitle(Context &context, const Step &step) {
  OpPassManager manager(OpPassManager::Nesting::Implicit);
  addStep(context.mlir, manager, step);
  return PassInfo::lookup(step.name) ? manager.begin()->getName().str() : step.name;
}
EXPORT(passTitle);

namespace {

class Run {
public:
  Run(Forest &forest, Operation *root, const std::vector<Step> &steps, bool verifyEach,
      bool isBounded)
      : transformation(forest, root), verifyEach(verifyEach), guard(forest.context, isBounded),
        manager(root->getName(), OpPassManager::Nesting::Implicit) {
    // A pass may make ops of these without declaring that it depends on them.
    for (StringRef dialect : {"arith", "cf", "scf"})
      forest.context.mlir.getOrLoadDialect(dialect);
    for (const Step &step : steps)
      addStep(forest.context.mlir, manager, step);
    manager.enableVerifier(verifyEach);
    manager.addInstrumentation(std::make_unique<Watcher>(*this));
  }

  void run() {
    TemporaryModule parent(rootOf(transformation.root));
    hasFailed =
        failed(guard.run(transformation.root, [&] { return manager.run(transformation.root); }));
    if (StringRef stopped = guard.stoppedPass(); !stopped.empty())
      failedPass = stopped;
  }

  Transformation transformation;
  const bool verifyEach;
  std::shared_ptr<Background> background;
  bool hasFailed = false;
  std::string failedPass;

private:
  /// `PassManager` calls its instrumentations under a lock.
  struct Watcher : PassInstrumentation {
    explicit Watcher(Run &run) : run(run) {}
    void runBeforePass(Pass *pass, Operation *) override {
      if (run.background && run.background->cancelled)
        signalPassFailure(pass);
    }
    void runAfterPassFailed(Pass *pass, Operation *) override {
      if (run.failedPass.empty())
        run.failedPass = pass->getArgument();
    }
    Run &run;
  };

  PassGuard guard;
  PassManager manager;
};

using AsyncRun = std::unique_ptr<Run>;

} // namespace

/// Nothing after a success. Otherwise the name of the pass that failed, which may be empty.
static std::optional<std::string> conclude(std::unique_ptr<Run> run) {
  if (run->hasFailed)
    return run->failedPass;
  Forest &forest = run->transformation.forest;
  Operation *verified = run->verifyEach ? run->transformation.root : nullptr;
  run.reset();
  if (forest.transformations.empty())
    forest.verified = verified;
  return std::nullopt;
}

static std::optional<std::string> runPipeline(Forest &forest, Operation *root,
                                              const std::vector<Step> &steps, bool verifyEach,
                                              bool isBounded) {
  auto run = std::make_unique<Run>(forest, root, steps, verifyEach, isBounded);
  run->run();
  return conclude(std::move(run));
}
EXPORT(runPipeline);

static void startPipeline(Call &call, Forest &forest, Operation *root,
                          const std::vector<Step> &steps, bool verifyEach, napi_value onEvent) {
  auto run = std::make_unique<Run>(forest, root, steps, verifyEach, /*isBounded=*/false);
  run->background = std::make_shared<Background>();
  forest.context.extension<JavaScriptThread>().background = run->background;
  run->background->start(call, onEvent, [run = run.get()] { run->run(); });
  forest.context.extension<AsyncRun>() = std::move(run);
}
EXPORT(startPipeline);

static std::optional<std::string> finishPipeline(Context &context) {
  std::exchange(context.extension<JavaScriptThread>().background, nullptr)->join();
  return conclude(std::move(context.extension<AsyncRun>()));
}
EXPORT(finishPipeline);

} // namespace mlirts
