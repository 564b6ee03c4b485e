// Adds a ready-made practice warehouse to dist/, or to the folder given. Without one, yore makes it at the first start.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "./bundle.mjs";

const outdir = resolve(process.argv[2] ?? join(root, "dist"));
// It takes seconds to make, so it is kept for as long as the program and the day stay the same.
const program = createHash("sha256");
for (const file of [join(outdir, "main.cjs"), join(root, "package.json")]) program.update(readFileSync(file));
const cache = join(root, "node_modules", ".cache", "yore-seed");
const seed = join(cache, `${new Date().toISOString().slice(0, 10)}-${program.digest("hex")}`);

if (!existsSync(seed)) {
  rmSync(cache, { recursive: true, force: true });
  mkdirSync(cache, { recursive: true });
  const make = [join(root, ".scripts/run.mjs"), join(root, "src/demo/make-seed.ts"), `${seed}.part`];
  execFileSync(process.execPath, make, { env: { ...process.env, TZ: "UTC" }, stdio: "inherit" });
  renameSync(`${seed}.part`, seed);
}
copyFileSync(seed, join(outdir, "practice.seed"));
