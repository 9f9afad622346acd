// MLIR text that is past a limit.

export const nest = (open: string, core: string, close: string, depth: number): string =>
  open.repeat(depth) + core + close.repeat(depth);
export const withAttribute = (text: string): string => `module attributes {my.a = ${text}} {}`;
const aliasChain = (count: number, next: (previous: string) => string): string =>
  ["#a0 = 1", ...Array.from({ length: count }, (_, i) => `#a${i + 1} = ${next(`#a${i}`)}`)].join(
    "\n",
  ) + `\n${withAttribute(`#a${count}`)}`;

export const oversizedTexts: [name: string, text: string][] = [
  ["regions, just", nest("module {", "", "}", 1001)],
  ["regions", nest("module {", "", "}", 100_000)],
  ["generic regions", nest('"builtin.module"() ({', "", "}) : () -> ()", 100_000)],
  ["brackets that never close", "module {".repeat(100_000)],
  ["types", withAttribute(nest("tuple<", "i1", ">", 100_000))],
  ["function types", withAttribute(nest("() -> (", "i1", ")", 100_000))],
  ["arrays", withAttribute(nest("[", "", "]", 100_000))],
  ["affine sums", withAttribute(`affine_map<(d0, d1) -> (d0${" + d1 mod 3".repeat(100_000)})>`)],
  ["affine negations", withAttribute(`affine_map<(d0) -> (${"- ".repeat(100_000)}d0)>`)],
  ["aliases", aliasChain(100_000, (previous) => `[${previous}]`)],
  ["aliases that double", aliasChain(64, (previous) => `[${previous}, ${previous}]`)],
];
