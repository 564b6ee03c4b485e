// Builds yore into dist/, or into the folder given.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { bundle, bundleAsFunction, root, workerEntry } from "./bundle.mjs";
import { bundledLicences } from "./licences.mjs";

/** Compiles every function now, which takes a third off the time of a small load. */
function bytecodeOf(source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  // V8 only accepts a cache that was saved under the flags it runs with.
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

const outdir = resolve(process.argv[2] ?? join(root, "dist"));
rmSync(outdir, { recursive: true, force: true });
await bundle(workerEntry, outdir);
const inputs = await bundleAsFunction("src/cli/main.ts", outdir);
const source = readFileSync(join(outdir, "main.cjs"), "utf8");
writeFileSync(join(outdir, `main-${process.version}-${process.arch}.cache`), bytecodeOf(source));
writeFileSync(join(outdir, "yore.mjs"), readFileSync(join(root, ".scripts/launcher.mjs")), { mode: 0o755 });
writeFileSync(join(outdir, "LICENCES.txt"), bundledLicences(root, inputs));
