// Ops that upstream's lowerings leave alone, crash on or get wrong.
import { lowerAndRun, opt, runner, upstreamStill } from "./support.js";

const toLlvm = opt("--convert-vector-to-scf", "--convert-vector-to-llvm", "--convert-to-llvm");
const bufferize = opt("--one-shot-bufferize=bufferize-function-boundaries");

upstreamStill("gather", {
  input: `func.func @f(%x: tensor<4xf32>, %at: tensor<2x1xindex>) -> tensor<2xf32> {
    %r = tensor.gather %x[%at] gather_dims([0]) : (tensor<4xf32>, tensor<2x1xindex>) -> tensor<2xf32>
    return %r : tensor<2xf32>
  }`,
  commands: [bufferize],
  symptom: { refuses: "op was not bufferized" },
});

upstreamStill("scatter", {
  input: `!t = tensor<4xf32>
  func.func @f(%v: tensor<2xf32>, %x: !t, %at: tensor<2x1xindex>) -> !t {
    %r = tensor.scatter %v into %x[%at] scatter_dims([0]) unique : (tensor<2xf32>, !t, tensor<2x1xindex>) -> !t
    return %r : !t
  }`,
  commands: [bufferize],
  symptom: { refuses: "op was not bufferized" },
});

upstreamStill("softmax", {
  input: `func.func @f(%m: memref<4xf32>) {
    linalg.softmax dimension(0) ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
    return
  }`,
  commands: [opt("--linalg-generalize-named-ops", "--convert-linalg-to-loops")],
  symptom: { prints: "linalg.softmax" },
});

upstreamStill("pack", {
  input: `func.func @f(%x: tensor<4xf32>, %y: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [2] into %y : tensor<4xf32> -> tensor<2x2xf32>
    return %r : tensor<2x2xf32>
  }`,
  commands: [bufferize],
  symptom: { refuses: "op was not bufferized" },
});

upstreamStill("scan", {
  input: `func.func @f(%v: vector<4xi32>, %start: vector<i32>) -> vector<4xi32> {
    %r:2 = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 0} : vector<4xi32>, vector<i32>
    return %r#0 : vector<4xi32>
  }`,
  commands: [toLlvm],
  symptom: { prints: "vector.scan" },
});

// The right result is 1e-10.
upstreamStill("expm1", {
  input: `func.func @main() {
    %x = arith.constant 1.0e-10 : f32
    %y = math.expm1 %x : f32
    vector.print %y : f32
    return
  }`,
  commands: [opt("--convert-math-to-llvm"), toLlvm, runner],
  symptom: { prints: /^0\n$/ },
});

upstreamStill("expand-shape", {
  input: `func.func @f(%m: memref<?xf32>, %a: index, %b: index) -> memref<?x?xf32> {
    %r = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xf32> into memref<?x?xf32>
    return %r : memref<?x?xf32>
  }`,
  commands: [opt("--expand-strided-metadata")],
  symptom: "crashes",
});

upstreamStill("matrix-load", {
  input: `func.func @f(%m: memref<4x4xf32>, %i: index) -> vector<2x2xf32> {
    %r = vector.load %m[%i, %i] : memref<4x4xf32>, vector<2x2xf32>
    return %r : vector<2x2xf32>
  }`,
  commands: [toLlvm],
  symptom: { prints: "vector.load" },
});

upstreamStill("dynamic-position", {
  input: `func.func @f(%v: vector<2x2xf32>, %i: index) -> f32 {
    %r = vector.extract %v[%i, 0] : f32 from vector<2x2xf32>
    return %r : f32
  }`,
  commands: [toLlvm],
  symptom: { prints: "vector.extract" },
});

upstreamStill("empty-mask", {
  input: `func.func @f(%m: vector<2xi1>) {
    vector.mask %m {} : vector<2xi1>
    return
  }`,
  commands: [opt("--convert-to-llvm")],
  symptom: "hangs",
});

upstreamStill("alloca-in-loop", {
  input: `func.func @main() {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %rounds = arith.constant 1000000 : index
    scf.for %i = %zero to %rounds step %one {
      %buffer = memref.alloca() : memref<512xindex>
      memref.store %i, %buffer[%zero] : memref<512xindex>
    }
    return
  }`,
  commands: lowerAndRun,
  symptom: "crashes",
});

upstreamStill("unchecked-ops", {
  input: `func.func @f(%m: memref<?xi32>, %i: index, %d: vector<4xi32>) -> vector<4xi32> {
    %v = vector.load %m[%i] : memref<?xi32>, vector<4xi32>
    %r = arith.divsi %v, %d : vector<4xi32>
    return %r : vector<4xi32>
  }`,
  commands: [opt("--generate-runtime-verification")],
  symptom: { prints: /^(?![^]*cf\.assert)[^]*arith\.divsi/ },
});

upstreamStill("empty-strided-view", {
  input: `func.func @f(%m: memref<0xindex>, %offset: index, %size: index) {
    %column = memref.subview %m[%offset][%size][2] : memref<0xindex> to memref<?xindex, strided<[2], offset: ?>>
    return
  }
  func.func @main() {
    %empty = memref.alloca() : memref<0xindex>
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.execute_region {
      func.call @f(%empty, %one, %zero) : (memref<0xindex>, index, index) -> ()
      scf.yield
    }
    return
  }`,
  commands: [opt("--generate-runtime-verification"), ...lowerAndRun],
  symptom: "crashes",
});

upstreamStill("check-wording", {
  input: `func.func @f(%m: memref<?xi32>, %i: index) -> i32 {
    %r = memref.load %m[%i] : memref<?xi32>
    return %r : i32
  }`,
  commands: [opt("--generate-runtime-verification=verbose-level=0")],
  symptom: {
    prints: '"ERROR: Runtime op verification failed\\0A^ out-of-bounds access\\0ALocation: ',
  },
});

upstreamStill("assert-aborts", {
  input: `func.func @f(%holds: i1) {
    cf.assert %holds, "message"
    return
  }`,
  commands: [toLlvm],
  symptom: { prints: /llvm\.call @puts.*\n\s*llvm\.call @abort/ },
});

upstreamStill("fatal-codegen", {
  input: `llvm.func @main() {
    %lanes = llvm.mlir.constant(1 : i32) : i32
    llvm.call_intrinsic "llvm.nvvm.bar.warp.sync"(%lanes) : (i32) -> ()
    llvm.return
  }`,
  commands: [runner],
  symptom: "crashes",
});

upstreamStill("folded-address", {
  input: `llvm.mlir.global @pair() : !llvm.struct<(i8, i64)>
  llvm.func @second() -> !llvm.ptr {
    %pair = llvm.mlir.addressof @pair : !llvm.ptr
    %second = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
    llvm.return %second : !llvm.ptr
  }`,
  commands: [["mlir-translate", "--mlir-to-llvmir"]],
  symptom: { prints: "(i8, ptr @pair, i64 4)" },
});

upstreamStill("switch-width", {
  input: "func.func @f(%i: index) { scf.index_switch %i case 1 { scf.yield } default {} return }",
  commands: [opt("--convert-scf-to-cf")],
  symptom: { prints: "index to i32" },
});

upstreamStill("mask-width", {
  input: `func.func @f(%i: index) -> vector<4xi1> {
    %m = vector.create_mask %i : vector<4xi1>
    return %m : vector<4xi1>
  }`,
  commands: [opt("--convert-vector-to-llvm")],
  symptom: { prints: "index to i32" },
});

upstreamStill("cast-pair", {
  input: `func.func @f(%i: index) -> index {
    %narrow = arith.index_cast %i : index to i8
    %r = arith.index_cast %narrow : i8 to index
    return %r : index
  }`,
  commands: [opt("--canonicalize")],
  symptom: { prints: "return %arg0" },
});

upstreamStill("masked-maximum", {
  input: `func.func @f(%v: vector<2xf32>, %m: vector<2xi1>) -> f32 {
    %r = vector.mask %m { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
    return %r : f32
  }`,
  commands: [toLlvm],
  symptom: { prints: "-1.40" },
});

upstreamStill("maximum-zeros", {
  input: `func.func @f(%x: f32, %y: f32) -> f32 {
    %r = arith.maximumf %x, %y : f32
    return %r : f32
  }`,
  commands: [opt("--arith-expand")],
  symptom: { prints: "cmpf ugt" },
});

upstreamStill("isinf", {
  input: `func.func @f(%x: f32) -> i1 {
    %r = math.isinf %x : f32
    return %r : i1
  }`,
  commands: [opt("--convert-math-to-llvm")],
  symptom: { prints: "math.isinf" },
});
