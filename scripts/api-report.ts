// Usage: npm run api-report [-- --check]
// Writes api-report.txt, every public declaration without its comments, or compares it with the
// committed one. Generated modules are too long to list, so each is represented by a digest.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import ts from "typescript";
import { BuildError, runVisibly, script } from "./build/commands.js";
import { filesIn, inRoot } from "./build/paths.js";
import { fingerprint } from "./build/store.js";

/** The declaration file of each hand-written entry point, by the name that users import. */
function handWrittenEntryPoints(): Map<string, string> {
  const manifest = readFileSync(inRoot("package.json"), "utf8");
  const { exports } = JSON.parse(manifest) as { exports: Record<string, string> };
  return new Map(
    Object.entries(exports)
      .filter(([, file]) => file.startsWith("./dist/"))
      .map(([subpath, file]) => [join("mlir-ts", subpath), join(file.replace(/js$/, "d.ts"))]),
  );
}

const reportFile = "api-report.txt";
const entryPoints = handWrittenEntryPoints();
const program = ts.createProgram(
  [...entryPoints.values()].map((file) => inRoot(file)),
  { module: ts.ModuleKind.NodeNext, types: [] },
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

function original(symbol: ts.Symbol): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** The top-level statements of our own code that declare `symbol`. */
function statementsOf(symbol: ts.Symbol): ts.Node[] {
  return (symbol.declarations ?? [])
    .map((node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node))
    .filter((node) => node.parent && ts.isSourceFile(node.parent))
    .filter((node) => node.getSourceFile().fileName.startsWith(inRoot("dist")));
}

function print(symbol: ts.Symbol): string {
  return statementsOf(symbol)
    .map((node) => printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()))
    .join("\n")
    .replaceAll(/^(export )?(declare )?|import\(".*?"\)\.| *#private;\n/gm, "");
}

/** Adds to `symbols` whatever their declarations mention, however indirectly. */
function closeOver(symbols: Set<ts.Symbol>): void {
  const visit = (node: ts.Node): void => {
    const found = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    if (found && statementsOf(original(found)).length > 0) symbols.add(original(found));
    ts.forEachChild(node, visit);
  };
  for (const symbol of symbols) statementsOf(symbol).forEach(visit);
}

function section(title: string, items: readonly string[]): string {
  return `## ${title}\n\n${items.toSorted().join("\n")}\n`;
}

function digestOf(file: string): string {
  const source = ts.createSourceFile(
    file,
    readFileSync(inRoot(file), "utf8"),
    ts.ScriptTarget.Latest,
  );
  return `${fingerprint([printer.printFile(source)])} ${file}`;
}

function report(): string {
  const exported = new Set<ts.Symbol>();
  const sections = [...entryPoints].map(([name, file]) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(inRoot(file))!)!;
    const ours = checker
      .getExportsOfModule(module)
      .filter((each) => statementsOf(original(each)).length > 0);
    const items = ours.map((each) => {
      const symbol = original(each);
      const repeated = exported.has(symbol);
      exported.add(symbol);
      const alias = `export { ${symbol.name} as ${each.name} };`;
      return repeated
        ? alias
        : [print(symbol), ...(symbol.name === each.name ? [] : [alias])].join("\n");
    });
    return section(name, items);
  });
  const mentioned = new Set(exported);
  closeOver(mentioned);
  return [
    "# The public API of mlir-ts. Regenerate with: npm run api-report\n",
    ...sections,
    section("Mentioned above, but not exported", [...mentioned].slice(exported.size).map(print)),
    `## Generated\n\n${filesIn("generated", ".d.ts").map(digestOf).join("\n")}\n`,
  ].join("\n");
}

const { values } = parseArgs({ options: { check: { type: "boolean" } } });

await script(async () => {
  const target = values.check ? `build/${reportFile}` : reportFile;
  writeFileSync(inRoot(target), report());
  if (values.check && !runVisibly("diff", ["-u", reportFile, target])) {
    throw new BuildError(
      'The public API has changed. If that is intended, run "npm run api-report" and commit the result.',
    );
  }
});
