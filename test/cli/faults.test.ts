import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { loadSqlite } from "../../src/sqlite.ts";
import { cliPath, startYore } from "../support/cli.ts";
import { useDatabase } from "../support/database.ts";
import { newProject, type Project } from "./project.ts";

const db = useDatabase();
const oneWarning = (cause: string) => expect.stringMatching(new RegExp(`^! The session history at \\S+ ${cause}.*\n$`));
const applied = expect.stringContaining("Run 1 applied");

function shell({ options }: Project, script: string) {
  const env = { ...process.env, ...options.env };
  return promisify(execFile)("sh", ["-c", script, "sh", process.execPath, cliPath()], { cwd: options.cwd, env });
}

test("a load works while another process holds the session store's lock", async () => {
  const { run, home } = await newProject(db);
  await run("tables");
  const holder = new (loadSqlite())(join(home, "sessions.db"));
  holder.exec("BEGIN EXCLUSIVE");
  expect(await run("apply customer --yes")).toMatchObject({
    code: 0,
    stdout: applied,
    stderr: oneWarning("is locked"),
  });
  holder.close();
});

test("a load works when the session store cannot grow", async () => {
  const result = await shell(await newProject(db), 'ulimit -f 0; "$@" apply customer --yes');
  expect(result).toEqual({ stdout: applied, stderr: oneWarning("is full") });
});

test("a load works with a damaged session store, which --clear replaces", async () => {
  const { run, home } = await newProject(db);
  mkdirSync(home);
  writeFileSync(join(home, "sessions.db"), "not a database ".repeat(500));
  expect(await run("apply customer --yes")).toMatchObject({
    code: 0,
    stdout: applied,
    stderr: oneWarning("is damaged"),
  });
  expect(await run("sessions --clear")).toMatchObject({ code: 0, stderr: "" });
  expect(await run("runs customer")).toMatchObject({ code: 0, stderr: "" });
});

test("several processes make and share one session store", async () => {
  const { run } = await newProject(db);
  const results = await Promise.all([1, 2, 3, 4].map((number) => run(`tables t${number}`)));
  expect(results.map(({ stderr }) => stderr).join("")).toBe("");
  const commands = (await run("sessions --json")).json.map((session) => session.first_command);
  expect(commands.sort()).toEqual([1, 2, 3, 4].map((number) => `yore tables t${number}`));
});

test("a closed pipe ends an endless result quietly", async () => {
  const script = `echo 'SELECT generate_series(1, 1000000000000) AS n;' | { "$@" repl --csv; echo $? >&2; } | head -2`;
  expect(await shell(await newProject(db), script)).toEqual({ stdout: "n\n1\n", stderr: "0\n" });
});

test("a closed pipe does not stop a list half way", async () => {
  const project = await newProject(db);
  const { schema, source } = project;
  project.write("job", ["a", "b", "c"].map((name) => `- {target: ${schema}.${name}, source: ${source}}\n`).join(""));
  expect(await shell(project, '"$@" apply job --yes | true')).toEqual({ stdout: "", stderr: "" });
  expect(await db.rows(`SELECT count(*) FROM ${schema}.c`)).toEqual([["3"]]);
});

test.each(["SIGINT", "SIGTERM"] as const)("%s cancels on the server, and says so", async (signal) => {
  const { options, write, target } = await newProject(db);
  write("slow", `target: ${target}\nquery: SELECT 1 AS id FROM pg_sleep(600)\nkey_columns: [id]\n`);
  const sleeping = async () =>
    (await db.rows("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"))
      .length;
  const { child, done } = startYore(["apply", "slow", "--yes", "--json"], options);
  await expect.poll(sleeping, { timeout: 20_000 }).toBe(1);
  child.kill(signal);
  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout).errors[0].code, await sleeping()]).toEqual([1, "cancelled", 0]);
  expect(await db.rows(`SELECT to_regclass('${target}')`)).toEqual([[null]]);
});
