import type { Lowering } from "./lowering.js";
import { booleansLike, insertText, splat } from "./templates.js";

/** Upstream lowers `math.expm1` to `exp(x) - 1`, which loses every digit near 0, where it is meant to be used. */
export function expandExpm1(lowering: Lowering): void {
  for (const op of lowering.find("math.expm1")) {
    const x = op.operands[0]!;
    const type = x.type.toString();
    const mask = booleansLike(x.type);
    // Kahan's correction: the rounding errors of `u - 1` and `log(u)` cancel.
    const precise = insertText(
      op,
      { x },
      `%one = arith.constant ${splat(x.type, "1.0")}
      %u = math.exp %x : ${type}
      %plain = arith.subf %u, %one : ${type}
      %log = math.log %u : ${type}
      %ratio = arith.divf %x, %log : ${type}
      %corrected = arith.mulf %plain, %ratio : ${type}
      %size = math.absf %x : ${type}
      %isSmall = arith.cmpf olt, %size, %one : ${type}
      %isTiny = arith.cmpf oeq, %u, %one : ${type}
      %chosen = arith.select %isSmall, %corrected, %plain : ${mask}, ${type}
      %result = arith.select %isTiny, %x, %chosen : ${mask}, ${type}`,
    );
    op.replaceAllUsesWith(precise);
    op.erase();
  }
}
