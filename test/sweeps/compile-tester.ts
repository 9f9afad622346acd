// Compiles each chunk in each way. The seeds of one chunk follow one another.
import { type CompileOptions, compile, MlirError } from "mlir-ts";
import type { Tester, Verdict } from "../differential/tester.js";
import {
  type Chunk,
  chunksOf,
  compileVariants,
  newContext,
  parse,
  settingsIn,
  unreadable,
} from "./chunks.js";

const chunks = chunksOf(settingsIn(import.meta.url));
const variants = Object.values(compileVariants);
const chunkOf = (seed: number) => chunks[Math.floor(seed / variants.length)]!;

function verdictOn(chunk: Chunk, options: CompileOptions): Verdict {
  using context = newContext();
  const module = parse(context, chunk);
  if (!module) return { kind: "refused", detail: unreadable };
  try {
    compile(module, options).dispose();
    return { kind: "right" };
  } catch (error) {
    if (!(error instanceof MlirError)) return { kind: "wrong", detail: String(error) };
    const { message } = error;
    let [namesOperation, lacksPosition] = [false, false];
    module.walk((op) => {
      namesOperation ||= op !== module && message.includes(`'${op.name}'`);
      lacksPosition ||= op !== module && !op.location.position?.line;
    });
    const namesPlace = lacksPosition || /:[1-9]\d*:\d+/.test(message);
    const isClear = namesOperation && namesPlace && !message.includes("gave no reason");
    return { kind: isClear ? "refused" : "wrong", detail: message };
  }
}

const tester: Tester = {
  batchSize: 1,
  judge: (seeds) =>
    seeds.map((seed) => verdictOn(chunkOf(seed), variants[seed % variants.length]!)),
  show: (seed) => chunkOf(seed).text,
};
export default tester;
