import { expect, onTestFinished, test, vi } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import { execAt, postgresBin, startServer, useDatabase } from "../../support/database.ts";

const db = useDatabase();

test.runIf(postgresBin)(
  "a standby's table gives the history of the same table here",
  async () => {
    const primary = await startServer();
    onTestFinished(() => primary.stop());
    const days = `CREATE TYPE tier AS ENUM ('gold', 'silver');
      CREATE TABLE day_1 (id int PRIMARY KEY, tier tier, note text);
      INSERT INTO day_1 SELECT n, 'silver', nullif(repeat(E'é\\t\\\\', n % 3), '') FROM generate_series(1, 50) n;
      CREATE TABLE day_2 (LIKE day_1 INCLUDING ALL);
      INSERT INTO day_2 SELECT id + 1, CASE WHEN id % 10 = 0 THEN 'gold' ELSE tier END, (SELECT note FROM day_1 WHERE id = d.id + 1) FROM day_1 d`;
    await Promise.all([execAt(primary.url, days), db.exec(days)]);
    const standby = await startServer({ standbyOf: primary });
    onTestFinished(() => standby.stop());

    for (const [target, more] of Object.entries({ near: {}, far: { source_db: standby.url } })) {
      const loads = [
        ["day_1", { at: "2024-01-01" }],
        ["day_2", { at: "2024-01-02", where: "id <= 25" }],
        ["day_2", { at: "2024-01-03" }],
      ] as const;
      for (const [source, options] of loads) {
        const [definition] = parseDefinitions(JSON.stringify({ target, source, ...more })).definitions;
        await applyUnattended(db.context(), definition, options, { force: false });
      }
      // From here on, only the standby can give these rows.
      await db.exec("TRUNCATE day_1, day_2");
    }
    const history = (target: string) =>
      db.rows(`SELECT id, tier::text, note, valid_from, valid_to FROM ${target} ORDER BY 1, 4`);
    expect(await history("far")).toHaveLength(55);
    expect(await history("far")).toEqual(await history("near"));
  },
  60_000,
);

test.runIf(postgresBin)("a query there gives the same whatever this shell's PGTZ", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const query = "SELECT 1 AS id, timestamptz '2024-01-31 12:00Z'::date AS day";
  const [definition] = parseDefinitions(
    JSON.stringify({ target: "zoned", query, key_columns: ["id"], source_db: db.url }),
  ).definitions;
  for (const zone of ["Pacific/Kiritimati", "Pacific/Honolulu"]) {
    vi.stubEnv("PGTZ", zone);
    await applyUnattended(db.context(), definition);
  }
  expect(await db.rows("SELECT count(*) FROM zoned")).toEqual([["1"]]);
});
