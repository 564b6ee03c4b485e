import { parseDefinitions } from "../../src/definition/parse.ts";
import { beginHistory } from "../../src/history/table/settings.ts";
import { openSource } from "../../src/source/open-source.ts";
import type { SourceRequest } from "../../src/source/source.ts";
import { findTable } from "../../src/warehouse/catalog/describe-table.ts";
import { Scratch } from "../../src/warehouse/scratch.ts";
import type { Warehouse } from "../../src/warehouse/warehouse.ts";
import { neverAborted } from "../support/database.ts";

/** Opens the source of a definition, given as its options, and reads it whole. */
export function readSource(
  warehouse: Warehouse,
  options: object,
  given: Partial<SourceRequest> = {},
  open = openSource,
) {
  const [definition] = parseDefinitions(JSON.stringify({ target: "h", ...options }), { path: "d.yaml" }).definitions;
  if (!definition) throw new Error("No definition");
  const target = given.target ?? { schema: "public", name: "h" };
  const scratch = new Scratch();
  return warehouse.use("plan", neverAborted, (db) =>
    db.transaction(
      async () => {
        const targetColumns = (await findTable(db, target))?.columns ?? [];
        const request = { target, targetColumns, keyColumns: definition.keyColumns, atFilename: false, scratch };
        const source = await open(db, definition, { ...request, progress() {}, ...given });
        const rows = source.skipped ? [] : (await db.query(`SELECT * FROM ${source.relation} s`)).rows;
        const sparedRows = source.spared ? (await db.query(`SELECT * FROM ${source.spared} s ORDER BY s`)).rows : [];
        await scratch.drop(db);
        return { ...source, rows, sparedRows, types: source.columns.map(({ name, type }) => `${name} ${type}`) };
      },
      beginHistory(definition.timeZone ?? "UTC"),
    ),
  );
}
