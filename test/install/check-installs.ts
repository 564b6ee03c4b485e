// Installs this checkout in each way that the README gives, with the node and npm on the PATH, and uses the result.
// Run by .ci/run: node .scripts/run.mjs test/install/check-installs.ts [WAY…]
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startServer } from "../support/server.ts";

const work = mkdtempSync(join(tmpdir(), "yore-install-"));
const repository = join(work, "repository");
const gitUrl = `git+${pathToFileURL(repository)}`;

function run(cwd: string, program: string, ...args: string[]) {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

/** The working tree as a repository of its own, with nothing installed or built. */
function makeRepository() {
  const files = run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter(existsSync)) cpSync(file, join(repository, file));
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", ".");
  run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Test");
}

/** Each installs into an empty folder, which is also npm's global prefix, and gives the program's path. */
const ways: Record<string, (folder: string) => string> = {
  tarball(folder) {
    const clone = join(folder, "clone");
    run(folder, "git", "clone", "--quiet", repository, clone);
    const tarball = run(clone, "npm", "pack", "--silent", "--pack-destination", folder).trim();
    rmSync(clone, { recursive: true });
    run(folder, "npm", "install", "--global", `./${tarball}`);
    return join(folder, "bin", "yore");
  },
  "git-dependency"(folder) {
    writeFileSync(join(folder, "package.json"), "{}");
    run(folder, "npm", "install", gitUrl);
    return join(folder, "node_modules", ".bin", "yore");
  },
  "git-global"(folder) {
    run(folder, "npm", "install", "--global", "--install-links", "--allow-git=all", gitUrl);
    return join(folder, "bin", "yore");
  },
};

/** `script` gives the workbench a terminal. */
async function opensDemo(yore: string, folder: string) {
  const command = `stty rows 30 cols 100; exec '${yore}' demo`;
  const child = spawn("script", ["-qfec", command, "/dev/null"], { cwd: folder, timeout: 120_000 });
  let screen = "";
  child.stdout.on("data", (bytes) => {
    screen += bytes;
    if (screen.includes("customer_history")) child.kill();
  });
  await once(child, "close");
  assert.match(screen, /customer_history/);
}

function appliesLoad(yore: string, folder: string, url: string, target: string) {
  writeFileSync(join(folder, "people.csv"), "id,name\n1,Ana\n2,Jan\n");
  writeFileSync(join(folder, "people.yaml"), `target: ${target}\nfile: people.csv\nkey_columns: [id]\n`);
  const receipt = JSON.parse(run(folder, yore, "apply", "people.yaml", "--yes", "--json", "--db", url));
  assert.deepEqual([receipt.status, receipt.inserted], ["applied", 2]);
  assert.match(run(folder, yore, "sessions"), /apply people\.yaml/);
}

const chosen = process.argv.slice(2);
const server = await startServer();
try {
  makeRepository();
  for (const [name, install] of Object.entries(ways)) {
    if (chosen.length > 0 && !chosen.includes(name)) continue;
    const folder = join(work, name);
    mkdirSync(folder);
    Object.assign(process.env, { npm_config_prefix: folder, YORE_HOME: join(folder, "home"), TERM: "xterm-256color" });
    const yore = install(folder);
    await opensDemo(yore, folder);
    appliesLoad(yore, folder, server.url, `history.${name.replace("-", "_")}`);
    console.log(`ok: ${name} on Node ${process.version}`);
  }
} finally {
  await server.stop();
  rmSync(work, { recursive: true, force: true });
}
