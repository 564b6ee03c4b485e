import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const workerEntry = { "embedded-worker": "src/warehouse/embedded/worker.ts" };

const substitutes = {
  name: "substitutes",
  setup(bundler) {
    // Ink measures every row of every frame, and string-width would take half the frame's time.
    bundler.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer.startsWith(join(root, "node_modules")) ? { path: join(root, "views/draw/width.ts") } : undefined,
    );
    // Optional parts of Ink and pg that yore never uses.
    bundler.onResolve({ filter: /^(react-devtools-core|ws|pg-native|pg-cloudflare)$/ }, ({ path }) => ({
      path,
      namespace: "unused",
    }));
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {};" }));
  },
};

/** ES modules split at each dynamic import, so that a command loads only what it uses. */
export function bundle(entryPoints, outdir) {
  return build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    // PGlite finds its WebAssembly beside its own files.
    external: ["@electric-sql/pglite"],
    define: {
      "process.env.NODE_ENV": '"production"',
      // Without a navigator, pg looks for Cloudflare by making a Response, which loads all of fetch.
      "navigator.userAgent": '"Node.js"',
      navigator: "{}",
    },
    // The CommonJS packages in the bundle require Node's own modules.
    banner: { js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);' },
    plugins: [substitutes],
    metafile: true,
    logLevel: "warning",
  });
}
