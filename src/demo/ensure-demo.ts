import { Refusal } from "../refusal.ts";
import type { Access } from "../warehouse/warehouse.ts";

const markOf = (format: number): string => `yore practice shop, format ${format}`;

/**
 * Builds the practice shop unless it is there. The mark that says so is written last, so a build that was
 * interrupted starts over.
 */
export async function ensureDemo(access: Access, now: Date = new Date()): Promise<void> {
  const { warehouse, signal } = access;
  const { rows } = await warehouse.use("browse", signal, (db) =>
    db.query("SELECT obj_description(to_regnamespace('practice'), 'pg_namespace')"),
  );
  const found = rows[0]?.[0];
  if (found === markOf(2)) return;
  if (found && found !== markOf(1)) {
    throw new Refusal({
      code: "demo_format",
      cause: "The practice warehouse was made by another version of yore.",
      fix: "Start it afresh with: yore demo --reset",
    });
  }
  if (!found) await (await import("./build-demo.ts")).buildDemo(access, now);
  // Format 1 lacks only these tables.
  const { createFeedsSql } = await import("./feeds.ts");
  const { createStaffSql } = await import("./staff.ts");
  const finish = `${createFeedsSql(now)}; ${createStaffSql(now)}; COMMENT ON SCHEMA practice IS '${markOf(2)}'`;
  await warehouse.use("plan", signal, (db) => db.script(finish));
}
