import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CliOptions, yore } from "../support/cli.ts";
import type { TestDatabase } from "../support/database.ts";

/** A folder with the definition `customer`, its source of three rows in a fresh schema, and a session store of its own. */
export async function newProject(db: TestDatabase) {
  const env = { DATABASE_URL: db.url, NO_COLOR: undefined, FORCE_COLOR: undefined };
  const schema = await db.schema();
  const [source, target] = [`${schema}.customer`, `${schema}.history`];
  await db.exec(`
    CREATE TABLE ${source} (id int PRIMARY KEY, name text, tier text);
    INSERT INTO ${source} VALUES (1, 'Mari Tamm', 'silver'), (2, 'Jan Weber', NULL), (3, 'Li Wei', '')`);
  const cwd = mkdtempSync(join(process.env.YORE_HOME as string, "project-"));
  const write = (name: string, yaml: string) => writeFileSync(join(cwd, "histories", `${name}.yaml`), yaml);
  mkdirSync(join(cwd, "histories"));
  write("customer", `target: ${target}\nsource: ${source}\n`);
  const home = join(cwd, "home");
  const options = { cwd, env: { ...env, YORE_HOME: home } };

  /** The command line is split at spaces. */
  async function run(line: string | string[], more: CliOptions = {}) {
    const args = typeof line === "string" ? line.split(" ") : line;
    const result = await yore(args, { ...options, ...more, env: { ...options.env, ...more.env } });
    const json = args.includes("--json")
      ? result.stdout
          .split("\n")
          .slice(0, -1)
          .map((text) => JSON.parse(text))
      : [];
    return { ...result, json };
  }

  /** One insert, one update and one delete. */
  const change = () =>
    db.exec(`
      UPDATE ${source} SET tier = 'gold' WHERE id = 1;
      DELETE FROM ${source} WHERE id = 2;
      INSERT INTO ${source} VALUES (-4, E'=cmd\\x1b[2J', NULL)`);

  return { schema, source, target, cwd, home, options, write, run, change };
}

export type Project = Awaited<ReturnType<typeof newProject>>;
