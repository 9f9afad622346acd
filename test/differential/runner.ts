// Has a tester judge a range of seeds, and traces each crash or hang to its seed.
import { Death, Judge } from "./judge.js";
import type { Verdict } from "./tester.js";

export type Finding = Exclude<Verdict, { kind: "right" }> & { seed: number };

export interface Report {
  counts: Record<Verdict["kind"], number>;
  /** Wrong results, crashes and hangs. */
  failures: Finding[];
  refusals: Finding[];
}

export interface RunOptions {
  first?: number;
  count: number;
  /** The processor time after which a batch counts as hung. */
  processorSeconds?: number;
  onFinding?: (finding: Finding) => void;
}

/** `tester` is a module whose default export is a `Tester`. */
export async function runSeeds(tester: URL, options: RunOptions): Promise<Report> {
  const { first = 1, count, processorSeconds = 90, onFinding } = options;
  const counts = { right: 0, refused: 0, wrong: 0, crashed: 0, hung: 0 };
  const report: Report = { counts, failures: [], refusals: [] };
  using judge = new Judge(tester, processorSeconds);
  const batchSize = await judge.start();
  for (let done = 0; done < count; done += batchSize) {
    const seeds = Array.from(
      { length: Math.min(batchSize, count - done) },
      (_, i) => first + done + i,
    );
    for (const [i, verdict] of (await verdictsOf(judge, seeds)).entries()) {
      counts[verdict.kind]++;
      if (verdict.kind === "right") continue;
      const finding = { ...verdict, seed: seeds[i]! };
      (verdict.kind === "refused" ? report.refusals : report.failures).push(finding);
      onFinding?.(finding);
    }
  }
  return report;
}

/** A batch that kills the child is tried again in halves. */
async function verdictsOf(judge: Judge, seeds: readonly number[]): Promise<Verdict[]> {
  const answer = await judge.judge(seeds);
  if (!(answer instanceof Death)) return answer;
  const { kind, message } = answer;
  if (seeds.length === 1) return [{ kind, detail: message }];
  const middle = Math.ceil(seeds.length / 2);
  const verdicts = [
    ...(await verdictsOf(judge, seeds.slice(0, middle))),
    ...(await verdictsOf(judge, seeds.slice(middle))),
  ];
  if (verdicts.some((verdict) => verdict.kind !== "right" && verdict.kind !== "refused"))
    return verdicts;
  return verdicts.with(0, {
    kind,
    detail: `only with the seeds up to ${seeds.at(-1)}: ${message}`,
  });
}
