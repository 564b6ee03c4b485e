import { Refusal } from "../refusal.ts";
import type { Access } from "../warehouse/warehouse.ts";

const format = "1";

/**
 * Builds the practice shop unless it is there. The mark that says so is written last, so a build that was
 * interrupted starts over.
 */
export async function ensureDemo(access: Access, now: Date = new Date()): Promise<void> {
  const { warehouse, signal } = access;
  const { rows } = await warehouse.use("browse", signal, (db) =>
    db.query("SELECT obj_description(to_regnamespace('practice'), 'pg_namespace')"),
  );
  const mark = `yore practice shop, format ${format}`;
  const found = rows[0]?.[0];
  if (found === mark) return;
  if (found) {
    throw new Refusal({
      code: "demo_format",
      cause: "The practice warehouse was made by another version of yore.",
      fix: "Start it afresh with: yore demo --reset",
    });
  }
  const { buildDemo } = await import("./build-demo.ts");
  await buildDemo(access, now);
  await warehouse.use("plan", signal, (db) => db.script(`COMMENT ON SCHEMA practice IS '${mark}'`));
}
