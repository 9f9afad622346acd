import fc from "fast-check";
import {
  CallSiteLocation,
  Context,
  FileLocation,
  FusedLocation,
  LimitError,
  Location,
  NameLocation,
  UnknownLocation,
} from "mlir-ts";
import { expect, test } from "vitest";
import { locations, seeded } from "../support/builtins.js";
import { rebuildLocation } from "../support/rebuild.js";

const context = new Context();
const here = Location.file(context, "main.ts", 3, 7);
const unknown = Location.unknown(context);

test("any location is the one that MLIR parses, prints and takes apart", () => {
  fc.assert(
    fc.property(locations(context), ({ made, text }) => {
      expect(context.attribute(`loc(${text})`).value).toBe(made);
      expect(context.attribute(made.toString()).value).toBe(made);
      expect(rebuildLocation(made)).toBe(made);
    }),
    seeded,
  );
});

test.each([
  ["unknown", UnknownLocation, undefined],
  ['"a":1:2 to 3:4', FileLocation, { file: "a", line: 1, column: 2 }],
  ['"name"', NameLocation, undefined],
  ['"name"("a":1:2)', NameLocation, { file: "a", line: 1, column: 2 }],
  ['callsite("a":1:2 at "b":3:4)', CallSiteLocation, { file: "a", line: 1, column: 2 }],
  ['fused["name", "b":3:4]', FusedLocation, { file: "b", line: 3, column: 4 }],
])("loc(%s) has its class and position", (text, kind, position) => {
  const location = context.attribute(`loc(${text})`).value as Location;
  expect(location).toBeInstanceOf(kind);
  expect(location.position).toEqual(position);
});

test("fusing drops what says nothing", () => {
  expect(Location.fused(context, [])).toBe(unknown);
  expect(Location.fused(context, [here, unknown, here])).toBe(here);
  expect(FusedLocation.get(context, [here, unknown]).locations).toHaveLength(2);
});

test("misuse throws", () => {
  const other = new Context();
  expect(() => Location.file(context, "a", -1, 0)).toThrow(/line must be/);
  expect(() => Location.file(context, "a", 1, 1, { column: 2 ** 32 })).toThrow(/end.column/);
  expect(() => Location.file(context, null as any, 1, 1)).toThrow(/name must be a string/);
  expect(() => Location.named(other, "a", here)).toThrow(/child belongs to another context/);
  expect(() => Location.callSite(here, Location.unknown(other))).toThrow(/caller belongs/);
  expect(() => Location.fused(context, [here, "a" as any])).toThrow(/locations\[1\]/);
});

test.each<[string, (inner: Location) => Location]>([
  ["names", (inner) => Location.named(context, "a", inner)],
  ["calls", (inner) => Location.callSite(here, inner)],
  ["calls that double", (inner) => Location.callSite(inner, inner)],
])("nesting %s without end is refused, and the last one still has a position", (_, wrap) => {
  let location: Location = here;
  expect(() => {
    for (let level = 0; level < 2000; level++) location = wrap(location);
  }).toThrow(LimitError);
  expect(location.position).toEqual(here.position);
});
