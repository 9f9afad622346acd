import { readFileSync } from "node:fs";
import {
  Attribute,
  Context,
  DenseElementsAttribute,
  LocationAttribute,
  Module,
  ParseError,
  Type,
} from "mlir-ts";
import { expect, test } from "vitest";
import { rebuildAttribute, rebuildType } from "../../support/rebuild.js";
import { corpusFiles, corpusFolder } from "../../support/upstream.js";

const newContext = () => new Context({ allowUnregisteredDialects: true, threads: false });

/** Chunks share a context, which is far quicker, until one redefines a named struct. */
function* corpusModules(): Generator<Module> {
  let context = newContext();
  for (const file of corpusFiles("valid")) {
    for (const chunk of readFileSync(file, "utf8").split(/^\/\/ -----$/m)) {
      let module: Module;
      try {
        module = Module.parse(context, chunk);
      } catch (error) {
        if (!(error instanceof ParseError)) throw error;
        context = newContext();
        module = Module.parse(context, chunk);
      }
      yield module;
      module.dispose();
    }
  }
}

test.skipIf(!corpusFolder)(
  "the corpus's types, attributes and locations are rebuilt from their accessors",
  () => {
    const types = new Set<Type>();
    const attributes = new Set<Attribute>();
    const changed: string[] = [];
    for (const module of corpusModules()) {
      module.walk((op) => {
        for (const value of [...op.operands, ...op.results]) types.add(value.type);
        for (const attribute of op.attributes.values()) attributes.add(attribute);
        attributes.add(LocationAttribute.get(op.location));
      });
    }

    for (const type of types) if (rebuildType(type) !== type) changed.push(type.toString());
    for (const attribute of attributes) {
      const rebuilt = rebuildAttribute(attribute);
      if (rebuilt === attribute) continue;
      // MLIR keeps loc("file":1) apart from loc("file":1:0), but no accessor or text tells them apart.
      const text = attribute.toString();
      if (!/":\d+:0\b/.test(text) || rebuilt.toString() !== text) changed.push(text);
    }
    expect(changed).toEqual([]);
    expect(attributes.size).toBeGreaterThan(1000);

    const classless = [...types, ...attributes].filter(
      ({ constructor }) => constructor === Type || constructor === Attribute,
    );
    expect(classless.map(String).filter((text) => !/^[!#]/.test(text))).toEqual([]);

    for (const dense of attributes) {
      if (!(dense instanceof DenseElementsAttribute) || dense.isSplat) continue;
      const values = dense.toArray();
      expect(DenseElementsAttribute.get(dense.type, values).toArray()).toEqual(values);
    }
  },
);
