import { stageAs } from "../layout/compare-sql.ts";
import { nullOf } from "./compare/source-side.ts";
import type { Planned, Planning } from "./planner.ts";

/** A skipped load still has the one form, so that nothing downstream needs a case of its own. */
export async function planNothing({ stage, load, rowType }: Planning, purpose: string): Promise<Planned> {
  const columns = [
    `0::bigint AS id, 0::bigint AS key_id, now() AS at, ''::text AS kind, NULL::${rowType} AS old`,
    ...stageAs(load.keyColumns, nullOf, "k"),
    ...stageAs(load.storedColumns, nullOf, "v"),
  ];
  const { name } = await stage.table(purpose, `SELECT ${columns.join(", ")} LIMIT 0`);
  const key = { columns: load.keyColumns, nullable: [] };
  return { key, changes: name, keys: name, values: name, sourceRows: [], blockers: [], steps: () => [] };
}
