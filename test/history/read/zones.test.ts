import { expect, test } from "vitest";
import { viewsDdl } from "../../../src/commands/ddl.ts";
import { realServer, useDatabase } from "../../support/database.ts";
import { workshop } from "../engine/workshop.ts";

const db = useDatabase();

test.skipIf(!realServer)("a point-in-time join in CET keeps summer time", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id", { layout: "datasqill", time_zone: "CET" });
  await shop.apply({ at: "2024-07-01 12:00" });
  await db.exec(await viewsDdl(db.context(), shop.definition()));
  const liveAt = (time) => shop.lines(`SELECT id FROM $s.hist_asof('2024-07-01 ${time}Z')`);
  expect([await liveAt("09:59"), await liveAt("10:00")]).toEqual([[], ["1"]]);
});
