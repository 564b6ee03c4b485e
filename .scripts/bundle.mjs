import { isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const workerEntry = { "embedded-worker": "src/warehouse/embedded/worker.ts" };

/** Ink measures and segments every row of every frame, which would take most of the frame's time. */
const quickerForInk = { "string-width": "views/draw/width.ts", "@alcalzone/ansi-tokenize": "views/draw/ink-tokens.ts" };

const substitutes = {
  name: "substitutes",
  setup(bundler) {
    bundler.onResolve({ filter: /^(string-width|@alcalzone\/ansi-tokenize)$/ }, ({ path, importer }) =>
      importer.includes("node_modules", root.length) ? { path: join(root, quickerForInk[path]) } : undefined,
    );
    // Optional parts of Ink and pg that yore never uses.
    bundler.onResolve({ filter: /^(react-devtools-core|ws|pg-native|pg-cloudflare)$/ }, ({ path }) => ({
      path,
      namespace: "unused",
    }));
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {};" }));
  },
};

/** Turns each import of one of Node's own modules into a require at the place of first use. */
const requireBuiltins = {
  name: "require-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "require-call" ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

const common = {
  absWorkingDir: root,
  bundle: true,
  // The only format with top-level await, which Ink needs.
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  define: {
    "process.env.NODE_ENV": '"production"',
    // Without a navigator, pg looks for Cloudflare by making a Response, which loads all of fetch.
    "navigator.userAgent": '"Node.js"',
    navigator: "{}",
  },
  logLevel: "warning",
};

/** Writes each entry point as one ES module. */
export function bundle(entryPoints, outdir) {
  return build({
    ...common,
    entryPoints,
    outdir,
    outExtension: { ".js": ".mjs" },
    // PGlite finds its WebAssembly beside its own files.
    external: ["@electric-sql/pglite"],
    // The CommonJS packages in the bundle require Node's own modules.
    banner: { js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);' },
    plugins: [substitutes],
  });
}

/**
 * The source of one function of `require` and `import.meta`: V8 can cache the code of that, but not of a module.
 * What is imported dynamically, such as Ink, still runs only when it is asked for.
 */
export async function bundleAsFunction(entryPoint) {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: [entryPoint],
    define: { ...common.define, "import.meta": "importMeta" },
    banner: { js: '(async function(require,importMeta){"use strict";' },
    footer: { js: "})" },
    plugins: [substitutes, requireBuiltins],
    metafile: true,
    write: false,
  });
  return { source: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}
