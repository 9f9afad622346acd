// Builds a call graph in one pass, and reports recursive and unreachable functions in the next.
import { Context, definePass, Module, PassManager } from "mlir-ts";
import * as func from "mlir-ts/dialects/func";

// Names rather than handles, which would end with the next of upstream's passes.
const callees = new Map<string, Set<string>>();

const collectCalls = definePass({
  name: "collect-calls",
  anchor: func.FuncOperation,
  run(caller) {
    const names = new Set<string>();
    caller.walk(func.CallOperation, (call) => names.add(call.callee.value));
    callees.set(caller.symName.value, names);
  },
});

/** The functions that a chain of one or more calls leads to. */
function reachableFrom(name: string): Set<string> {
  const reached = new Set(callees.get(name));
  for (const caller of reached) for (const callee of callees.get(caller) ?? []) reached.add(callee);
  return reached;
}

const reportCalls = definePass({
  name: "report-calls",
  anchor: func.FuncOperation,
  options: { entry: "main" },
  run(op, { options: { entry } }) {
    const name = op.symName.value;
    if (reachableFrom(name).has(name)) op.emitRemark(`${name} is recursive`);
    if (name !== entry && !reachableFrom(entry).has(name))
      op.emitWarning(`${name} is never called`);
  },
});

using context = new Context();
const module = Module.parse(
  context,
  `func.func @main() {
    %never = arith.constant false
    scf.if %never { func.call @debug() : () -> () }
    call @ping() : () -> ()
    return
  }
  func.func @ping() {
    call @pong() : () -> ()
    return
  }
  func.func @pong() {
    call @ping() : () -> ()
    return
  }
  func.func private @debug()`,
);

context.onDiagnostic(({ severity, message, location }) => {
  console.log(`line ${location.position?.line}: ${severity}: ${message}`);
});
new PassManager(context).add("canonicalize", collectCalls, reportCalls).run(module);
for (const [caller, names] of callees)
  console.log(`${caller} calls ${[...names].join(", ") || "nothing"}`);
