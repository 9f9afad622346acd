include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Demo_Dialect : Dialect {
  let name = "demo";
  let cppNamespace = "::demo";
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

class Demo_Op<string mnemonic, list<Trait> traits = []> : Op<Demo_Dialect, mnemonic, traits>;

def Demo_Order : I32EnumAttr<"Order", "order", [
  I32EnumAttrCase<"Less", 0, "lt">, I32EnumAttrCase<"Same", 1, "eq">]> {
  let cppNamespace = "::demo";
}
def Demo_Flags : I32BitEnumAttr<"Flags", "flags", [
  I32BitEnumAttrCaseNone<"none">, I32BitEnumAttrCaseBit<"quick", 0>,
  I32BitEnumAttrCaseBit<"dirty", 1>]> {
  let cppNamespace = "::demo";
  let separator = ", ";
  let genSpecializedAttr = 0;
}
def Demo_FlagsAttr : EnumAttr<Demo_Dialect, Demo_Flags, "flags"> {
  let assemblyFormat = "`<` $value `>`";
}

def Demo_Token : TypeDef<Demo_Dialect, "Token"> { let mnemonic = "token"; }
def Demo_Ref : TypeDef<Demo_Dialect, "Ref"> {
  let mnemonic = "ref";
  let parameters = (ins "::mlir::Type":$element, DefaultValuedParameter<"unsigned", "0">:$space);
  let assemblyFormat = "`<` $element (`,` $space^)? `>`";
}
def Demo_Tile : AttrDef<Demo_Dialect, "Tile"> {
  let mnemonic = "tile";
  let parameters = (ins "int64_t":$rows, StringRefParameter<>:$label,
                        OptionalParameter<"::mlir::IntegerAttr">:$depth);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Demo_ConstantOp : Demo_Op<"constant", [Pure, ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
}
def Demo_AddOp : Demo_Op<"add", [Pure, Commutative, SameOperandsAndResultType]> {
  let summary = "Adds two integers";
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs,
                       DefaultValuedAttr<Demo_FlagsAttr, "::demo::Flags::none">:$flags);
  let results = (outs AnyInteger:$result);
  let assemblyFormat = "$lhs `,` $rhs (`flags` `` $flags^)? attr-dict `:` type($result)";
}
def Demo_NegateOp : Demo_Op<"negate", [Pure, SameOperandsAndResultType, Involution]> {
  let arguments = (ins AnyInteger:$input);
  let results = (outs AnyInteger:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}
def Demo_CompareOp : Demo_Op<"compare", [Pure, SameTypeOperands]> {
  let arguments = (ins Demo_Order:$order, AnyType:$lhs, AnyType:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$order `,` $lhs `,` $rhs attr-dict `:` type($lhs)";
}
def Demo_RandomOp : Demo_Op<"random"> {
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}
def Demo_LoadOp : Demo_Op<"load"> {
  let arguments = (ins Arg<Demo_Ref, "", [MemRead]>:$from, UnitAttr:$aligned);
  let results = (outs AnyType:$result);
  let assemblyFormat = "(`aligned` $aligned^)? $from attr-dict `:` type($from) `->` type($result)";
}
def Demo_StoreOp : Demo_Op<"store"> {
  let arguments = (ins AnyType:$value, Arg<Demo_Ref, "", [MemWrite]>:$to);
  let assemblyFormat = "$value `,` $to attr-dict `:` type($value) `,` qualified(type($to))";
}
def Demo_ExtractOp : Demo_Op<"extract", [Pure, TypesMatchWith<"result is an element of source",
    "source", "result", "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let arguments = (ins TensorRankOf<[F32, F64], [1, 2]>:$source,
                       ConfinedAttr<DenseI64ArrayAttr, [DenseArrayMinCt<1>]>:$position,
                       OptionalAttr<ConfinedAttr<I32Attr, [IntPositive]>>:$stride);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$source `` $position (`by` $stride^)? attr-dict `:` type($source)";
}
def Demo_CallOp : Demo_Op<"call"> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, results)";
}
def Demo_LaunchOp : Demo_Op<"launch", [AttrSizedOperandSegments]> {
  let arguments = (ins Optional<Demo_Token>:$after, Variadic<Index>:$sizes,
                       OptionalAttr<Demo_Tile>:$tile);
  let assemblyFormat = "(`after` $after^)? `[` $sizes `]` (`tile` $tile^):(`whole`)? attr-dict";
}
def Demo_PairOp : Demo_Op<"pair"> {
  let arguments = (ins AnyType:$first, Variadic<AnyType>:$rest);
  let results = (outs AnyType:$one, AnyType:$two);
  let assemblyFormat = "operands attr-dict `:` type(operands) `to` type(results)";
}
def Demo_YieldOp : Demo_Op<"yield", [Pure, Terminator, ParentOneOf<["ScopeOp", "KernelOp"]>]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
def Demo_JumpOp : Demo_Op<"jump", [Terminator]> {
  let successors = (successor AnySuccessor:$to);
  let assemblyFormat = "$to attr-dict";
}
def Demo_ScopeOp : Demo_Op<"scope", [RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]> {
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$body, AnyRegion:$cleanup);
  let assemblyFormat = "(`->` type($outputs)^)? $body (`finally` $cleanup^)? attr-dict";
}
def Demo_KernelOp : Demo_Op<"kernel", [Symbol, IsolatedFromAbove]> {
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$sym_visibility);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "($sym_visibility^)? $sym_name attr-dict-with-keyword $body";
}
def Demo_LibraryOp : Demo_Op<"library", [SymbolTable] # GraphRegionNoTerminator.traits> {
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "$body attr-dict";
}
