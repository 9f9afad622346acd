export { dominates, postDominates } from "./dominance.js";
export { type MemoryEffect, memoryEffects } from "./effects.js";
export { type EquivalenceOptions, isEquivalent } from "./equivalence.js";
export { type SymbolPath, SymbolTable, type SymbolUse } from "./symbols.js";
