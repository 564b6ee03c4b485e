// Runs one TypeScript file, which Node 20 cannot do by itself: node .scripts/run.mjs FILE [ARGUMENT…]
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { bundle, root, workerEntry } from "./bundle.mjs";

const [file, ...args] = process.argv.slice(2);
// Inside node_modules, so that the bundle finds the packages it leaves out.
const cache = join(root, "node_modules", ".cache");
mkdirSync(cache, { recursive: true });
const outdir = mkdtempSync(join(cache, "yore-run-"));
// The script takes Ctrl-C; this process stays to tidy up.
process.on("SIGINT", () => {});
try {
  await bundle({ script: resolve(file), ...workerEntry }, outdir);
  const { status } = spawnSync(process.execPath, [join(outdir, "script.mjs"), ...args], { stdio: "inherit" });
  process.exitCode = status ?? 1;
} finally {
  rmSync(outdir, { recursive: true, force: true });
}
