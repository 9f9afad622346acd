import { readFileSync } from "node:fs";
import { inRoot } from "../../scripts/build/paths.js";

/** A fenced block of a page. */
export interface CodeBlock {
  language: string;
  /** The name that `file=NAME` on the fence gives it. */
  file: string | undefined;
  line: number;
  code: string;
}

/** The fenced blocks of a Markdown file of the checkout, in order. */
export function codeBlocks(page: string): CodeBlock[] {
  const text = readFileSync(inRoot(page), "utf8");
  return [...text.matchAll(/^( *)```(\w*)(.*)\n([^]*?)^\1```$/gm)].map((match) => ({
    language: match[2]!,
    file: /\bfile=(\S+)/.exec(match[3]!)?.[1],
    line: text.slice(0, match.index).split("\n").length,
    code: match[4]!.replaceAll(new RegExp(`^${match[1]}`, "gm"), ""),
  }));
}
