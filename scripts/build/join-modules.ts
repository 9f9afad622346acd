// Node takes about a millisecond to load a module, however small, and src/ has hundreds. So the
// modules of each folder of dist/ are joined into one, and each is left as a re-export of its part.
import { filesIn, inRoot } from "./paths.js";

/**
 * A folder at a time, because generated dialects stand between the folders: they import `ods`, and
 * `jit` imports them. Dialects and subcommands stay apart, to be loaded only when they are used.
 */
const joinedFolders = ["generator", "native", "ir", "ods", "transform", "custom", "jit", "graph"];

const keptApart = [
  // Loading these runs them.
  "dist/generator/main.js",
  "dist/transform/isolated-child.js",
  // `doctor` needs these where the addon does not load.
  "dist/native/load.js",
  "dist/jit/replace-file.js",
  // `mlir-ts/passes` needs only these, and so does not load MLIR.
  "dist/ir/arguments.js",
  "dist/ods/passes.js",
];

/** Only `mlir-ts gen` reads TableGen and emits code, so no other program should load these. */
const onlyForGen =
  /^dist\/generator\/(emit\/|model\/(?!format)|records|supplements|tablegen|registration\/(tablegen|predicates|cpp-functions|translator|defaults))/;

/** A folder's index comes first, and so decides the order in which its modules are evaluated. */
function modulesOf(folder: string): string[] {
  const files = filesIn(`dist/${folder}`, ".js").filter(
    (file) => !keptApart.includes(file) && !onlyForGen.test(file),
  );
  return [...files.filter((file) => file === `dist/${folder}/index.js`), ...files];
}

/** Rewrites dist/ in place. */
export async function joinModules(): Promise<void> {
  const { build } = await import("rolldown");
  const modules = joinedFolders.flatMap(modulesOf);
  const paths = new Set(modules.map((file) => inRoot(file)));
  await build({
    cwd: inRoot("dist"),
    input: Object.fromEntries(
      modules.map((file) => [file.replaceAll(/^dist\/|\.js$/g, ""), inRoot(file)]),
    ),
    external: (id, _importer, isResolved) => (isResolved ? !paths.has(id) : /^[^./]/.test(id)),
    makeAbsoluteExternalsRelative: true,
    platform: "node",
    treeshake: false,
    preserveEntrySignatures: "allow-extension",
    output: {
      dir: inRoot("dist"),
      chunkFileNames: "[name].js",
      keepNames: true,
      comments: false,
      minifyInternalExports: false,
      codeSplitting: {
        includeDependenciesRecursively: false,
        // Directly in the folder, so that `import.meta.url` leads to the same places.
        groups: joinedFolders.map((folder) => ({
          name: `${folder}/joined`,
          test: (id) => id.startsWith(`${inRoot("dist", folder)}/`),
        })),
      },
    },
  });
}
