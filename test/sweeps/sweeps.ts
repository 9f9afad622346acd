// Runs `compile`, or each of upstream's passes, on many chunks, in a child process that may die.
import { catalogue } from "#generated/passes";
import { type Finding, type Report, runSeeds } from "../differential/runner.js";
import { chunksOf, compileVariants, type Selection, testerUrl } from "./chunks.js";

/** `variant` is the pass, or how the chunk was compiled. */
export type Listener = (finding: Finding, chunk: string, variant: string) => void;

function sweep(
  tester: string,
  settings: Selection,
  variants: readonly string[],
  processorSeconds: number,
  listener?: Listener,
): Promise<Report> {
  const chunks = chunksOf(settings);
  const { length } = variants;
  const onFinding = (finding: Finding): void =>
    listener?.(
      finding,
      chunks[Math.floor(finding.seed / length)]!.name,
      variants[finding.seed % length]!,
    );
  const options = { first: 0, count: chunks.length * length, processorSeconds, onFinding };
  return runSeeds(testerUrl(tester, settings), options);
}

export function sweepCompile(selection: Selection, listener?: Listener): Promise<Report> {
  return sweep("compile-tester.ts", selection, Object.keys(compileVariants), 15, listener);
}

/** It leaves a file in the temporary folder at each run. */
const littering = "snapshot-op-locations";

export function sweepPasses(
  selection: Selection,
  pattern: RegExp,
  listener?: Listener,
): Promise<Report> {
  const passes = catalogue
    .map(({ name }) => name)
    .filter((name) => pattern.test(name) && name !== littering);
  const settings = { ...selection, passes };
  return sweep("pass-tester.ts", settings, passes, 3, listener);
}
