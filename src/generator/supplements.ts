/** What TableGen's records do not say about MLIR 22. Nothing else in the generator names an op. */

import type { ResultRule } from "../schema/description.js";

/** Dialects that have records, but are not in the library. */
export const unregisteredDialects: ReadonlySet<string> = new Set(["vcix"]);

/** Passes that have records, but belong to `mlir-reduce`. */
export const unregisteredPasses: ReadonlySet<string> = new Set([
  "opt-reduction-pass",
  "reduction-tree",
]);

/** Names that fields had before MLIR 22. */
export const aliases: ReadonlyMap<string, Readonly<Record<string, string>>> = new Map([
  ["vector.insert_strided_slice", { source: "valueToStore", res: "result" }],
]);

/** Interfaces tell which operand has a role only in C++, but dialects agree on what to call it. */
export const roleNames = {
  destination: ["output", "outputs", "outs", "init", "inits", "dest", "destination"],
  loopInits: ["inits", "initArgs", "initVals"],
  callee: ["callee"],
  vector: ["vector", "valueToStore"],
};

/** How an op's only result field is derived, where only its C++ builders know. */
export const resultRules: ReadonlyMap<string, readonly ResultRule[]> = new Map<
  string,
  ResultRule[]
>([
  ["affine.delinearize_index", [{ from: "entries", field: "staticBasis", type: "index" }]],
  [
    "scf.while",
    [
      { from: "arguments", field: "after" },
      { from: "operands", field: "inits" },
    ],
  ],
  ["affine.load", [{ from: "element", field: "memref" }]],
  ["vector.reduction", [{ from: "element", field: "vector" }]],
  ["tosa.while_loop", [{ from: "operands", field: "inputList" }]],
  ["vector.transfer_write", [{ from: "tensors", field: "base" }]],
]);

/** The same, for ops whose `Fields` type promises the result to programs that read it. */
export const promisedResultRules: typeof resultRules = new Map<string, ResultRule[]>([
  ["tensor.extract_slice", [{ from: "slice", field: "source", sizes: "staticSizes" }]],
  ["vector.extract_strided_slice", [{ from: "slice", field: "source", sizes: "sizes" }]],
  [
    "memref.subview",
    [
      {
        from: "view",
        field: "source",
        offsets: "staticOffsets",
        sizes: "staticSizes",
        strides: "staticStrides",
      },
    ],
  ],
  ["tensor.from_elements", [{ from: "elements", field: "elements", into: "tensor" }]],
  ["vector.from_elements", [{ from: "elements", field: "elements", into: "vector" }]],
  ["llvm.extractvalue", [{ from: "member", field: "container", position: "position" }]],
  ["llvm.getelementptr", [{ from: "operands", field: "base" }]],
  ["llvm.alloca", [{ from: "type", type: "!llvm.ptr" }]],
  ["llvm.mlir.addressof", [{ from: "type", type: "!llvm.ptr" }]],
  ["func.constant", [{ from: "global", field: "value" }]],
  ["memref.get_global", [{ from: "global", field: "nameAttribute" }]],
  ["emitc.get_global", [{ from: "global", field: "nameAttribute", scalarWrapper: "emitc.lvalue" }]],
  ["ml_program.global_load", [{ from: "global", field: "global" }]],
  ["ml_program.global_load_const", [{ from: "global", field: "global" }]],
  ["wasmssa.global_get", [{ from: "global", field: "global" }]],
]);

/** Each global's field for its initial value, and that for its type. */
export const globals: ReadonlyMap<string, readonly [value: string, type: string]> = new Map([
  ["emitc.field", ["initialValue", "type"]],
  ["emitc.global", ["initialValue", "type"]],
  ["llvm.mlir.global", ["value", "globalType"]],
  ["memref.global", ["initialValue", "type"]],
  ["ml_program.global", ["value", "type"]],
]);

/** Loops whose block takes one induction variable, and then the values that are carried. */
export const countedLoops: ReadonlySet<string> = new Set(["affine.for", "emitc.for", "scf.for"]);

/** Switches that have a region for each entry of the field `cases`. */
export const regionSwitches: ReadonlySet<string> = new Set(["emitc.switch", "scf.index_switch"]);

/** Types whose generated class has a subclass in src/dialects/, with `get` and accessors. */
export const extendedTypes: ReadonlySet<string> = new Set([
  "async.value",
  "emitc.array",
  "llvm.array",
  "llvm.func",
  "llvm.struct",
  "pdl.range",
]);

/**
 * Optional parameters that an attribute's C++ builder reads unchecked when MLIR replaces its parts.
 */
export const uncheckedParameters: ReadonlyMap<string, string> = new Map([
  ["llvm.di_label", "name"],
  ["llvm.di_local_variable", "name"],
]);

/** The family of DWARF constants that each kind of parameter takes the name of. */
export const dwarfParameters: ReadonlyMap<string, string> = new Map([
  ["LLVM_DICallingConventionParameter", "CC"],
  ["LLVM_DIEncodingParameter", "ATE"],
  ["LLVM_DILanguageParameter", "LANG"],
  ["LLVM_DITagParameter", "TAG"],
]);

/** Types that only C++ defines, by the call that builds them. */
export const builtTypes: readonly (readonly [call: string, type: string])[] = [
  ["gpu::SparseDnTensorHandleType::get", "!gpu.sparse.dntensor_handle"],
  ["gpu::SparseSpGEMMOpHandleType::get", "!gpu.sparse.spgemmop_handle"],
  ["gpu::SparseSpMatHandleType::get", "!gpu.sparse.spmat_handle"],
  ["LLVM::LLVMPointerType>(0)", "!llvm.ptr"],
  ["LLVM::LLVMTokenType::get", "!llvm.token"],
];

/** Records for the ops and pipelines that are written in C++ alone. */
export const missingRecords = String.raw`
include "mlir/Dialect/Affine/IR/AffineOps.td"
include "mlir/Pass/PassBase.td"

def AffineDmaStartOp : Affine_Op<"dma_start"> {
  let summary = "start a transfer between memrefs, without waiting for it";
  let description = [{
    The operands are the source, the destination and the tag, each followed by the inputs of its
    map; then the number of elements; then, optionally, a stride and the elements per stride.
  }];
  let arguments = (ins Variadic<AnyType>:$operands,
    AffineMapAttr:$src_map, AffineMapAttr:$dst_map, AffineMapAttr:$tag_map);
}

def AffineDmaWaitOp : Affine_Op<"dma_wait"> {
  let summary = "wait for the transfer that has this tag";
  let description = [{
    The operands are the tag, the inputs of its map, and the number of elements.
  }];
  let arguments = (ins Variadic<AnyType>:$operands, AffineMapAttr:$tag_map);
}

class Pipeline<string name, string text, list<Option> settings> : Pass<name> {
  let summary = text;
  let options = settings;
}
class Switch<string flag, string text> : Option<"", flag, "bool", "", text>;
class Number<string flag, string text> : Option<"", flag, "unsigned", "", text>;
class Text<string flag, string text> : Option<"", flag, "std::string", "", text>;
class Choice<string flag, string text, list<string> choices> : Option<"", flag, "enum", "", text,
  !interleave(!foreach(choice, choices, "clEnumValN(_, \"" # choice # "\")"), ",")>;

def : Pipeline<"buffer-deallocation-pipeline", "Free the buffers of bufferized IR", [
  Switch<"private-function-dynamic-ownership", "Let private functions return ownership flags, not copies">]>;

defvar barePointers = [
  Switch<"host-bare-ptr-calling-convention", "Pass memrefs to host functions as bare pointers">,
  Switch<"kernel-bare-ptr-calling-convention", "Pass memrefs to kernels as bare pointers">];

def : Pipeline<"gpu-lower-to-nvvm-pipeline", "Lower kernels to NVVM, and host code to LLVM", barePointers # [
  Switch<"allow-pattern-rollback", "Let dialect conversion undo patterns">,
  Text<"cubin-chip", "The target chip">,
  Text<"cubin-features", "The target's features">,
  Text<"cubin-format", "The format of the compiled kernels">,
  Text<"cubin-triple", "The target triple">,
  Number<"index-bitwidth", "The width of the host's index type">,
  Number<"opt-level", "The optimization level of kernels">,
  Text<"ptxas-cmd-options", "Arguments for ptxas">]>;

def : Pipeline<"gpu-lower-to-xevm-pipeline", "Lower kernels to XeVM, and host code to LLVM", barePointers # [
  Text<"binary-format", "The format of the compiled kernels">,
  Text<"igc-cmd-options", "Arguments for Intel's compiler">,
  Number<"opt-level", "The optimization level of kernels">,
  Switch<"use-64bit-index", "Make the index type 64 bits wide">,
  Choice<"xegpu-op-level", "The level of the input's XeGPU ops", ["workgroup", "subgroup", "lane"]>,
  Text<"xevm-module-matcher", "A regular expression for the GPU modules to compile">,
  Text<"zebin-chip", "The target chip">,
  Text<"zebin-triple", "The target triple">]>;

def : Pipeline<"sparsifier", "Lower IR on sparse tensors to LLVM", [
  Switch<"create-sparse-deallocs", "Free temporary buffers, when the runtime library is off">,
  Switch<"enable-amx", "Lower vectors through the amx dialect">,
  Switch<"enable-arm-neon", "Lower vectors through the arm_neon dialect">,
  Switch<"enable-arm-sve", "Lower vectors through the arm_sve dialect">,
  Switch<"enable-buffer-initialization", "Fill new buffers with zeros">,
  Switch<"enable-gpu-libgen", "Call GPU libraries such as cuSPARSE">,
  Switch<"enable-index-optimizations", "Assume that indices fit in 32 bits">,
  Switch<"enable-runtime-library", "Keep sparse tensors in MLIR's runtime library">,
  Switch<"enable-x86vector", "Lower vectors through the x86vector dialect">,
  Text<"gpu-chip", "The GPU's chip">,
  Text<"gpu-features", "The GPU's features">,
  Text<"gpu-format", "The format of the compiled kernels">,
  Text<"gpu-triple", "The GPU's target triple">,
  Choice<"parallelization-strategy", "Which loops become parallel",
    ["none", "dense-outer-loop", "any-storage-outer-loop", "dense-any-loop", "any-storage-any-loop"]>,
  Switch<"reassociate-fp-reductions", "Let LLVM reorder floating-point reductions">,
  Choice<"sparse-emit-strategy", "How sparse loops are written",
    ["functional", "sparse-iterator", "debug-interface"]>,
  Switch<"test-bufferization-analysis-only", "Stop after the bufferization analysis">,
  Number<"vl", "The vector length, or 0 for no vectors">]>;

def : Pipeline<"tosa-to-linalg-pipeline", "Lower TOSA to linalg on tensors", []>;
`;
