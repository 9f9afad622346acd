// Makes a type, attribute or location again from its accessors alone. Nothing is lost if the result
// is the same object. What belongs to another dialect, or is new at each `get`, is left as it is.
import * as ir from "mlir-ts";

const optional = (attribute: ir.Attribute | undefined) => attribute && rebuildAttribute(attribute);

export function rebuildType(type: ir.Type): ir.Type {
  const { context } = type;
  if (type instanceof ir.IntegerType)
    return ir.IntegerType.get(context, type.width, type.signedness);
  if (type instanceof ir.FloatType) return ir.FloatType.get(context, type.format);
  if (type instanceof ir.IndexType) return ir.IndexType.get(context);
  if (type instanceof ir.NoneType) return ir.NoneType.get(context);
  if (type instanceof ir.ComplexType) return ir.ComplexType.get(rebuildType(type.elementType));
  if (type instanceof ir.TupleType) return ir.TupleType.get(context, type.types.map(rebuildType));
  if (type instanceof ir.OpaqueType) return ir.OpaqueType.get(context, type.dialect, type.data);
  if (type instanceof ir.FunctionType || type instanceof ir.GraphType) {
    const kind = type instanceof ir.GraphType ? ir.GraphType : ir.FunctionType;
    return kind.get(context, type.inputs.map(rebuildType), type.results.map(rebuildType));
  }
  return type instanceof ir.ShapedType ? rebuildShaped(type) : type;
}

function rebuildShaped(type: ir.ShapedType): ir.Type {
  const element = rebuildType(type.elementType);
  if (type instanceof ir.VectorType)
    return ir.VectorType.get(type.exactShape, element, { scalable: type.scalable });
  if (type instanceof ir.RankedTensorType)
    return ir.RankedTensorType.get(type.exactShape, element, { encoding: optional(type.encoding) });
  if (type instanceof ir.MemRefType) {
    return ir.MemRefType.get(type.exactShape, element, {
      layout: optional(type.layout),
      memorySpace: optional(type.memorySpace),
    });
  }
  if (type instanceof ir.UnrankedMemRefType)
    return ir.UnrankedMemRefType.get(element, { memorySpace: optional(type.memorySpace) });
  return ir.UnrankedTensorType.get(element);
}

export function rebuildLocation(location: ir.Location): ir.Location {
  const { context } = location;
  if (location instanceof ir.FileLocation) {
    const end = { line: location.endLine, column: location.endColumn };
    return ir.FileLocation.get(context, location.file, location.line, location.column, end);
  }
  if (location instanceof ir.NameLocation)
    return ir.NameLocation.get(context, location.name, rebuildLocation(location.child));
  if (location instanceof ir.CallSiteLocation)
    return ir.CallSiteLocation.get(
      rebuildLocation(location.callee),
      rebuildLocation(location.caller),
    );
  if (location instanceof ir.FusedLocation)
    return ir.FusedLocation.get(
      context,
      location.locations.map(rebuildLocation),
      optional(location.metadata),
    );
  return location instanceof ir.UnknownLocation ? ir.UnknownLocation.get(context) : location;
}

function rebuildElements(it: ir.ElementsAttribute): ir.Attribute {
  const type = rebuildType(it.type);
  if (it instanceof ir.DenseElementsAttribute)
    return ir.DenseElementsAttribute.fromBytes(type, it.bytes);
  if (it instanceof ir.SparseElementsAttribute)
    return ir.SparseElementsAttribute.get(type, it.indices, it.values);
  if (!(it instanceof ir.DenseStringElementsAttribute)) return it;
  if (it.isSplat) return ir.DenseStringElementsAttribute.splat(type, it.bytes[0]!);
  return ir.DenseStringElementsAttribute.get(type, it.bytes);
}

export function rebuildAttribute(it: ir.Attribute): ir.Attribute {
  const { context } = it;
  if (it instanceof ir.UnitAttribute) return ir.UnitAttribute.get(context);
  if (it instanceof ir.BoolAttribute) return ir.BoolAttribute.get(context, it.value);
  if (it instanceof ir.IntegerAttribute) return ir.IntegerAttribute.get(it.type, it.value);
  if (it instanceof ir.FloatAttribute) return ir.FloatAttribute.fromBits(it.type, it.bits);
  if (it instanceof ir.StringAttribute) return ir.StringAttribute.get(context, it.bytes, it.type);
  if (it instanceof ir.SymbolRefAttribute)
    return ir.SymbolRefAttribute.get(context, it.names[0]!, it.names.slice(1));
  if (it instanceof ir.ArrayAttribute)
    return ir.ArrayAttribute.get(context, it.value.map(rebuildAttribute));
  if (it instanceof ir.DictionaryAttribute) {
    return ir.DictionaryAttribute.get(
      context,
      it.entries.map(([name, value]) => [name, rebuildAttribute(value)] as const),
    );
  }
  if (it instanceof ir.TypeAttribute) return ir.TypeAttribute.get(rebuildType(it.value));
  if (it instanceof ir.LocationAttribute)
    return ir.LocationAttribute.get(rebuildLocation(it.value));
  if (it instanceof ir.OpaqueAttribute)
    return ir.OpaqueAttribute.get(context, it.dialect, it.data, it.type);
  if (it instanceof ir.StridedLayoutAttribute)
    return ir.StridedLayoutAttribute.get(context, it.exactStrides, it.exactOffset);
  if (it instanceof ir.DenseArrayAttribute)
    return ir.DenseArrayAttribute.fromBytes(it.elementType, it.bytes);
  if (it instanceof ir.AffineMapAttribute) {
    const { dimensionCount, symbolCount, results } = it.value;
    return ir.AffineMapAttribute.get(
      ir.AffineMap.get(context, dimensionCount, symbolCount, results),
    );
  }
  if (it instanceof ir.IntegerSetAttribute) {
    const { dimensionCount, symbolCount, constraints } = it.value;
    return ir.IntegerSetAttribute.get(
      ir.IntegerSet.get(context, dimensionCount, symbolCount, constraints),
    );
  }
  return it instanceof ir.ElementsAttribute ? rebuildElements(it) : it;
}
