import { expect, test } from "vitest";
import { yore } from "../support/cli.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();

test("PGTZ is the zone in which define examines a view", async () => {
  const schema = await db.schema();
  // One day in UTC, and two in Tokyo.
  await db.exec(`CREATE VIEW ${schema}.daily AS SELECT t::date AS day, 1 AS total
    FROM unnest('{2024-01-01 10:00Z, 2024-01-01 20:00Z}'::timestamptz[]) t`);
  const define = (PGTZ: string) =>
    yore(["define", `${schema}.daily`, "--key", "day", "--db", db.url], { env: { PGTZ } });
  expect((await define("Asia/Tokyo")).code).toBe(0);
  expect((await define("UTC")).code).toBe(1);
});
