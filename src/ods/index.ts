/** What generated dialects stand on. Programs import a dialect instead. */

export type {
  PassDefinition,
  PassDescription,
  PassOptionDefinition,
  PassOptionValue,
} from "./passes.js";
