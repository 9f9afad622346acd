// What `checked` adds: upstream's checks of memref and linalg ops, and ours of what those leave out.
import * as memref from "#generated/dialects/memref";
import * as vector from "#generated/dialects/vector";
import { live } from "../../ir/handles/objects.js";
import { Builder, type Operation, StringAttribute } from "../../ir/index.js";
import { operationsWithin } from "../../ir/operations/walk.js";
import { irAddon } from "../../native/ir.js";
import type { Lowering } from "../lowering.js";
import { placeOf } from "../marks.js";
import { allocationFits } from "./allocations.js";
import { assert } from "./assertions.js";
import { checkDivision } from "./divisions.js";
import { checkSubscripts } from "./subscripts.js";
import { checkSubview } from "./subviews.js";
import { vectorBounds } from "./vector-accesses.js";
import { checkCollapse, viewFits } from "./views.js";

export function insertChecks(lowering: Lowering): void {
  // Before a pipeline of the caller's, these may still be there, and cannot be checked as they are.
  lowering.run("func.func(lower-vector-mask)", "lower-affine", "convert-elementwise-to-linalg");
  const ops = operationsWithin(lowering.module);
  for (const op of ops) {
    // The region of a `vector.mask` holds one op and no more.
    if (!op.parent || op.parent instanceof vector.MaskOperation) continue;
    const b = Builder.before(op, op.location);
    checkDivision(b, op);
    assert(b, op, op.name !== "ub.unreachable", "a path that must not be taken ends");
    assert(b, op, allocationFits(b, op), "out of memory, or a negative size");
    assert(b, op, viewFits(b, op), "sizes that do not fit the source");
    if (op instanceof memref.SubViewOperation) checkSubview(b, op);
    if (op instanceof memref.CollapseShapeOperation) checkCollapse(op);
    checkSubscripts(b, op);
    for (const holds of vectorBounds(b, op)) assert(b, op, holds, "out-of-bounds access");
  }
  const { forest, slot } = live(lowering.module);
  irAddon.insertRuntimeChecks(forest.id, slot);
  const original = new Set(ops);
  for (const assertion of lowering.find("cf.assert"))
    if (!original.has(assertion)) prefixWithLocation(assertion);
}

function prefixWithLocation(assertion: Operation): void {
  const { attributes, context } = assertion;
  const reason = (attributes.get("msg") as StringAttribute).value;
  attributes.set("msg", StringAttribute.get(context, `${placeOf(assertion)}: ${reason}`));
}
