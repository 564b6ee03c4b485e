import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { readSource } from "./read-source.ts";

const db = useDatabase();

test("row-level security is found inside a function, and only where a policy applies", async () => {
  const role = await db.role();
  const body = "RETURNS TABLE (id int) STABLE";
  await db.exec(`CREATE TABLE s AS SELECT generate_series(1, 5) AS id; GRANT SELECT ON s TO ${role.name};
    CREATE FUNCTION feed() ${body} LANGUAGE sql AS 'TABLE s';
    CREATE FUNCTION as_owner() ${body} SECURITY DEFINER LANGUAGE sql AS 'TABLE s';
    CREATE FUNCTION quiet() ${body} LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE s; EXCEPTION WHEN OTHERS THEN END'`);
  const warehouse = await db.connect(role.url);
  const isGuarded = async (options: object) => (await readSource(warehouse, options)).rowSecurity;
  expect(await isGuarded({ query: "select * from feed()" })).toBe(false);
  await db.exec("ALTER TABLE s ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON s USING (id > 3)");
  expect(await isGuarded({ query: "select * from feed()" })).toBe(true);
  expect(await isGuarded({ query: "select * from quiet()" })).toBe(true);
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a loop's variable
  expect(await isGuarded({ loop_query: "table s", query: "select ${id} as id" })).toBe(true);
  expect(await isGuarded({ query: "select * from as_owner()" })).toBe(false);
});

test("a foreign table that is being refilled has the read start again", async ({ skip }) => {
  const { hostname, port, username, password } = new URL(db.url);
  if ((await db.rows("SELECT FROM pg_available_extensions WHERE name = 'postgres_fdw'")).length === 0) skip();
  await db.exec(`CREATE EXTENSION postgres_fdw; CREATE TABLE region (name) AS VALUES ('north');
    CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '${hostname}', port '${port}', dbname '${db.name}');
    CREATE USER MAPPING FOR CURRENT_USER SERVER self OPTIONS (user '${username}', password '${password}');
    CREATE FOREIGN TABLE far (name text) SERVER self OPTIONS (table_name 'region')`);
  const query = "select 1 as id, name from (select) one left join far on true";
  const read = () => readSource(db.warehouse, { query }, { mayStartAgain: true });
  const job = await db.connect();
  let reading: Promise<unknown> | undefined;
  await job.use("plan", new AbortController().signal, (connection) =>
    connection.transaction(async () => {
      await connection.script("TRUNCATE region; INSERT INTO region VALUES ('north')");
      reading = read().catch((error) => error.problems[0].code);
      const waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'region'::regclass";
      await expect.poll(async () => (await db.rows(waiting)).length, { timeout: 20_000 }).toBe(1);
    }),
  );
  expect(await reading).toBe("table_replaced");
  expect((await read()).rows).toEqual([["1", "north"]]);
});
