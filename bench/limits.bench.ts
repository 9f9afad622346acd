// How quickly input past each limit is refused, in a process that may use 1 GB of memory.
import { truncateSync } from "node:fs";
import { fileURLToPath } from "node:url";
import {
  AffineExpression,
  ArrayAttribute,
  type Attribute,
  Builder,
  Context,
  LimitError,
  Module,
  TupleType,
  type Type,
} from "mlir-ts";
import { runCommand, temporaryFolder } from "../test/support/child.js";
import { oversizedTexts } from "../test/support/oversized.js";
import { nanoseconds, rounded } from "./support/report.js";

function refusal(name: string, action: (context: Context) => unknown): void {
  using context = new Context();
  let thrown: unknown;
  const elapsed = nanoseconds(() => {
    try {
      action(context);
    } catch (error) {
      thrown = error;
    }
  });
  if (!(thrown instanceof LimitError)) throw new Error(`${name}: no LimitError`, { cause: thrown });
  console.log(`${name.padEnd(36)}${rounded(elapsed / 1e6)} ms`);
}

function forever<Item>(start: Item, next: (item: Item) => Item): never {
  for (let item = start; ;) item = next(item);
}

function measure(): void {
  for (const [name, text] of oversizedTexts) {
    refusal(`text: ${name}`, (context) => Module.parse(context, text));
  }
  using folder = temporaryFolder();
  const path = folder.write("huge.mlir", "");
  truncateSync(path, 2 ** 33);
  refusal("a file of 8 GiB", (context) => Module.read(context, path));
  refusal("built: regions", (context) =>
    forever(
      Module.empty(context).body,
      (block) => Builder.atEnd(block).insert(Module.empty(context)).body,
    ),
  );
  refusal("built: types", (context) =>
    forever<Type>(context.type("i1"), (type) => TupleType.get(context, [type])),
  );
  refusal("built: attributes that double", (context) =>
    forever<Attribute>(context.attribute("1"), (item) => ArrayAttribute.get(context, [item, item])),
  );
  refusal("built: affine expressions", (context) => {
    const symbol = AffineExpression.symbol(context, 0);
    forever<AffineExpression>(AffineExpression.dimension(context, 0), (inner) =>
      inner.floorDiv(symbol),
    );
  });
}

if (process.argv.includes("--capped")) {
  measure();
} else {
  const node = [process.execPath, ...process.execArgv, fileURLToPath(import.meta.url), "--capped"];
  const outcome = runCommand("sh", ["-c", 'ulimit -d 1048576 && exec "$@"', "sh", ...node]);
  process.stdout.write(outcome.stdout + outcome.stderr);
  process.exitCode = outcome.status ?? 1;
}
