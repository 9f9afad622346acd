// Draws the results of the benchmarks: a bar for each ratio, and a tick for its target.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Result, resultsFolder, rounded } from "./report.js";

const rowHeight = 20;
const top = 56;
const [left, right, width] = [500, 920, 980];
const ticks = [0.01, 0.1, 1, 10, 100];

/** On a logarithmic scale, from the first tick to the last. */
function xOf(ratio: number): number {
  const share = Math.min(Math.max((Math.log10(ratio) + 2) / 4, 0), 1);
  return Math.round(left + share * (right - left));
}

function text(x: number, y: number, anchor: string, content: string): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped}</text>`;
}

function row({ job, peer, ratio, atMost }: Result, index: number): string {
  const y = top + index * rowHeight;
  const [from, to] = [Math.min(xOf(1), xOf(ratio)), Math.max(xOf(1), xOf(ratio))];
  const colour = ratio <= atMost ? "#2b7bba" : "#d9730d";
  return [
    text(left - 10, y + 13, "end", `${job} ÷ ${peer}`),
    `<rect x="${from}" y="${y + 3}" width="${Math.max(to - from, 1)}" height="13" fill="${colour}"/>`,
    `<rect x="${xOf(atMost) - 1}" y="${y + 1}" width="2" height="17"/>`,
    text(width - 8, y + 13, "end", rounded(ratio)),
  ].join("");
}

export function drawChart(file: string): void {
  const results = readdirSync(resultsFolder).flatMap(
    (name) => JSON.parse(readFileSync(join(resultsFolder, name), "utf8")) as Result[],
  );
  const bottom = top + results.length * rowHeight;
  const legend =
    "Our cost divided by the peer's: less is better. A black tick is the target; orange misses it.";
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 8}" font-family="sans-serif" font-size="12">`,
    `<rect width="100%" height="100%" fill="white"/>`,
    text(width / 2, 20, "middle", legend),
    ...ticks.map(
      (tick) =>
        `<path d="M${xOf(tick)} ${top - 4}V${bottom}" stroke="#ccc"/>${text(xOf(tick), top - 10, "middle", String(tick))}`,
    ),
    ...results.map(row),
    "</svg>\n",
  ];
  writeFileSync(file, lines.join("\n"));
}
