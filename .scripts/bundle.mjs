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

/** Every start reads the whole bundle. These serve only some kinds of file, so each gets a file of its own. */
const LATE_PACKAGES = /^(hyparquet(-\w+)?|encoding-sniffer|iconv-lite|fflate|yauzl|saxen|@streamparser\/json)(\/|$)/;

/** Adds to `late` the name of each such file in the build, with its package. */
function requireLate(late) {
  return {
    name: "require-late",
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\/packages\/.*\.cjs$/, namespace: "late-file" }, () => ({ external: true }));
      bundler.onResolve({ filter: LATE_PACKAGES }, ({ path, namespace }) => ({
        path,
        namespace: namespace === "late" ? "late-file" : "late",
      }));
      // By way of an ES module, so that `default` is what it would have been in the bundle.
      bundler.onLoad({ filter: /./, namespace: "late" }, ({ path }) => ({
        contents: `export * from "${path}"; export { default } from "${path}";`,
      }));
      bundler.onLoad({ filter: /./, namespace: "late-file" }, ({ path }) => {
        const name = `packages/${path.replace(/\W+/g, "-")}`;
        late[name] = path;
        return { contents: `module.exports = require("./${name}.cjs");` };
      });
    },
  };
}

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
 * Writes main.cjs, whose value and export is one function of `require` and `import.meta`: V8 can cache the code of
 * that, but not of a module. What is imported dynamically, such as Ink, still runs only when it is asked for.
 * Gives the files that went into it and into the late packages.
 */
export async function bundleAsFunction(entryPoint, outdir) {
  const late = {};
  const output = { ...common, outdir, outExtension: { ".js": ".cjs" }, metafile: true };
  const main = await build({
    ...output,
    entryPoints: { main: entryPoint },
    define: { ...common.define, "import.meta": "importMeta" },
    banner: { js: '(typeof module=="object"?module:{}).exports=(async function(require,importMeta){"use strict";' },
    footer: { js: "})" },
    plugins: [substitutes, requireBuiltins, requireLate(late)],
  });
  const packages = await build({ ...output, entryPoints: late, format: "cjs" });
  return [main, packages].flatMap(({ metafile }) => Object.keys(metafile.inputs));
}
