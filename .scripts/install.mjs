// Installs the dependencies unless they are in place, so that a fresh clone needs no other command.
// With --to-build, only as far as the build needs them.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";

const root = new URL("..", import.meta.url);

function packagesIn(lockFile) {
  const file = new URL(lockFile, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {};
}

function isInstalled() {
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/** False after a change of Node, or an install that ran no scripts. */
function sqliteLoads() {
  const name = Number(process.versions.napi) >= 10 ? "better-sqlite3-napi" : "better-sqlite3";
  try {
    return Boolean(new (createRequire(root)(name))(":memory:").close());
  } catch {
    return false;
  }
}

function npm(...args) {
  // A global install from a git URL hands its --global down to this one.
  const flags = ["--global=false", "--location=project", "--include=dev", "--no-save", "--no-audit", "--no-fund"];
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args, ...flags], {
    cwd: root,
    env: { ...process.env, npm_config_allow_scripts: undefined },
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (status !== 0) process.exit(status ?? 1);
}

if (process.argv.includes("--to-build")) {
  if (!existsSync(new URL("node_modules/esbuild", root))) npm("install", "--ignore-scripts");
} else if (!isInstalled() || !sqliteLoads()) {
  console.error("Installing dependencies. Where SQLite has to be compiled, this takes about two minutes.");
  npm("install");
  if (!sqliteLoads()) npm("rebuild", "better-sqlite3");
}
