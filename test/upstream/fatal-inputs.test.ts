// Valid IR on which upstream's passes end the process, or never end.
import { crashesCanonicalize, forallOnTensors, subview } from "../transform/support.js";
import { opt, upstreamStill } from "./support.js";

upstreamStill("unknown-region", {
  input: 'func.func @f() { "my.scope"() ({ "my.stop"() : () -> () }) : () -> ()\n return }',
  commands: [opt("--allow-unregistered-dialect", "--inline")],
  symptom: "crashes",
});

upstreamStill("open-loop", {
  input: "func.func @f(%n: index) { affine.for %i = 0 to %n {}\n return }",
  commands: [opt("--int-range-optimizations")],
  symptom: "crashes",
});

upstreamStill("llvm-function", {
  input: "llvm.func @f(%x: i32) -> i32 { llvm.return %x : i32 }",
  commands: [opt("--xegpu-propagate-layout")],
  symptom: "crashes",
});

upstreamStill("forall-results", {
  input: forallOnTensors,
  commands: [opt("--scf-forall-to-for", "--verify-each=false", "--mlir-print-op-generic")],
  symptom: "crashes",
});

upstreamStill("undeclared-dialect", {
  input: subview,
  commands: [opt("--generate-runtime-verification")],
  symptom: "crashes",
});

upstreamStill("resource-fold", {
  input: crashesCanonicalize,
  commands: [opt("--canonicalize")],
  symptom: "crashes",
});

upstreamStill("mask-fold", {
  input: `func.func @f(%v: vector<2xf32>, %m: memref<2xf32>, %i: index) {
    %all = vector.constant_mask [2] : vector<2xi1>
    vector.mask %all { vector.transfer_write %v, %m[%i] : vector<2xf32>, memref<2xf32> } : vector<2xi1>
    return
  }`,
  commands: [opt("--convert-arith-to-llvm")],
  symptom: "hangs",
});
