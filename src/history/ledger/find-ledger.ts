import type { HistoryOptions } from "../../definition/definition.ts";
import type { Problem } from "../../refusal.ts";
import { Refusal } from "../../refusal.ts";
import { printedIdent, printedName } from "../../warehouse/catalog/printed-name.ts";
import type { Table } from "../../warehouse/catalog/table.ts";
import { parseTableName } from "../../warehouse/catalog/table-name.ts";
import { allOf, displayIdent, displayName, literal, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { StoredShape } from "../table/stored-shape.ts";
import type { Ledger, Target } from "../table/target.ts";
import { LEDGER_FORMAT, memoryTable, runsTable, shapesView, undoTable } from "./ledger-ddl.ts";

export type { StoredShape };

interface Place {
  readonly schema: string;
  readonly runsExist: boolean;
  readonly undoExists: boolean;
  readonly memoryExists: boolean;
  readonly readable: boolean;
  readonly shapesReadable: boolean;
}

type Head = Pick<Ledger, "lastRun" | "firstRun" | "leftRows" | "lastAltered"> & {
  format: number;
  lastLoad: Ledger["lastLoad"] | null;
};

export async function findLedger(
  db: Connection,
  target: TableName,
  table: Table | undefined,
  options: HistoryOptions,
): Promise<Ledger> {
  const { schema, shapesReadable, ...place } = await findPlace(db, target, table, options);
  const unread: Ledger = {
    ...place,
    target,
    runs: runsTable(schema),
    undo: undoTable(schema, target),
    memory: memoryTable(schema, target),
    lastRun: 0,
    firstRun: 0,
    leftRows: false,
    lastAltered: 0,
  };
  const [head] = place.readable || shapesReadable ? await db.records<Head>(headSql(asShown(unread))) : [];
  if (!head) return unread;
  const { format, lastLoad, ...numbers } = head;
  if (format > LEDGER_FORMAT) {
    throw new Refusal({
      code: "newer_format",
      cause: `A newer yore wrote the ledger of ${displayName(target)} (format ${format}; this one reads ${LEDGER_FORMAT}).`,
      fix: "Upgrade yore.",
    });
  }
  const ledger = { ...unread, ...numbers, lastLoad: lastLoad ?? undefined };
  return table ? ledger : startedAfresh(ledger);
}

/** Of a table that yore created and someone renamed by hand: the zone that it was loaded in. Its index has the old name. */
export async function formerZone(
  db: Connection,
  ledger: Ledger,
  table: Table | undefined,
): Promise<string | undefined> {
  const names = table?.uniqueKeys.flatMap(({ name }) => /^ix_(.+)_4_(?:open_)?key$/.exec(name)?.[1] ?? []);
  const name = names?.find((each) => each !== ledger.target.name);
  if (name === undefined) return undefined;
  const former = { ...ledger.target, name };
  const shape = (await findLedger(db, former, table, { target: displayName(former) })).lastLoad?.shape;
  return shape?.timeZone;
}

/** The ledger of a target that is missing, or was emptied: its entries stay, but none of them stands. */
export function startedAfresh(ledger: Ledger): Ledger {
  return { ...ledger, firstRun: ledger.lastRun + 1, lastLoad: undefined };
}

/** A table of the right name marks the ledger's schema only if its owner may read the target. */
async function findPlace(
  db: Connection,
  target: TableName,
  table: Table | undefined,
  options: HistoryOptions,
): Promise<Place> {
  const stated = options.ledgerSchema === undefined ? undefined : parseTableName(options.ledgerSchema).name;
  const [place] = await db.records<Place>(
    `WITH marked AS (
       SELECT n.nspname::text AS schema FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
       WHERE c.relname = $2 AND c.relpersistence <> 't'
         AND (n.nspname = $1 OR has_table_privilege(c.relowner, $3::oid, 'SELECT'))
       ORDER BY n.nspname = $1 DESC, c.oid DESC LIMIT 1
     )
     SELECT p.schema, EXISTS (SELECT FROM marked) AS "undoExists", c.oid IS NOT NULL AS "runsExist",
       EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = $4) AS "memoryExists",
       coalesce(has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'), false) AS readable,
       EXISTS (SELECT FROM pg_class v WHERE v.relnamespace = n.oid AND v.relname = 'yore_shapes' AND v.relkind = 'v'
         AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(v.oid, 'SELECT')
         AND has_table_privilege(v.relowner, c.oid, 'SELECT')) AS "shapesReadable"
     FROM (SELECT coalesce((SELECT schema FROM marked), $1::text) AS schema) p
     LEFT JOIN pg_namespace n ON n.nspname = p.schema
     LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'yore_runs'`,
    [stated ?? target.schema, undoTable("", target).name, table?.oid ?? null, memoryTable("", target).name],
  );
  if (place && (stated === undefined || place.schema === stated)) return place;
  throw new Refusal({
    code: "ledger_moved",
    cause: `The ledger of ${displayName(target)} is in schema ${displayIdent(String(place?.schema))}, not ${stated}.`,
    fix: "ledger_schema is set once: remove it from the definition, or give that schema.",
  });
}

/** Which rows of the ledger, under the alias `row`, are this target's. */
export function ofTarget(ledger: Ledger, row: string): string {
  const { schema, name } = ledger.target;
  return `${row}.target_schema = ${literal(schema)} AND ${row}.target_table = ${literal(name)}`;
}

export function isUndone(ledger: Ledger, row: string): string {
  return `${row}.run IN (SELECT unnest(u.undoes) FROM ${qualified(ledger.runs)} u WHERE ${ofTarget(ledger, "u")} AND u.kind = 'undo')`;
}

/** The runs that account for the target's rows: since it last started afresh, and neither skipped nor undone. */
export function stands(ledger: Ledger, row: string, firstRun: string = String(ledger.firstRun)): string {
  return allOf([
    ofTarget(ledger, row),
    `${row}.run >= ${firstRun}`,
    `${row}.kind <> 'undo' AND ${row}.status = 'applied'`,
    `NOT ${isUndone(ledger, row)}`,
  ]);
}

/** The ledger itself, or as much of it as its view shows to this role. */
function asShown(ledger: Ledger): Ledger {
  return ledger.readable ? ledger : { ...ledger, runs: shapesView(ledger.runs.schema) };
}

/** Of a ledger with a `lastLoad`: the `shape` of each run that stands, and the count of live `keys` that it saw. */
export function standingShapes(ledger: Ledger): string {
  const shown = asShown(ledger);
  const keys = ledger.readable ? "inserted + updated + inplace + unchanged" : "keys";
  return `(SELECT run, shape, ${keys} AS keys FROM ${qualified(shown.runs)} r WHERE ${stands(shown, "r")})`;
}

/** An erase outlives the undoing of earlier runs, so its copy of their shape does not count. */
function headSql(ledger: Ledger): string {
  const runs = qualified(ledger.runs);
  return `
    SELECT r.format, r.run AS "lastRun", r.leaves_rows AS "leftRows", f.run AS "firstRun",
      ${ledger.readable ? "r.rows_altered" : "0"} AS "lastAltered",
      (SELECT json_build_object('keyColumns', l.key_columns, 'shape', l.shape - 'details') FROM ${runs} l
       WHERE ${stands(ledger, "l", "f.run")} ORDER BY l.kind = 'erase', l.run DESC LIMIT 1) AS "lastLoad"
    FROM (SELECT * FROM ${runs} r WHERE ${ofTarget(ledger, "r")} ORDER BY run DESC LIMIT 1) r,
      (SELECT coalesce(max(run), 0) AS run FROM ${runs} f WHERE ${ofTarget(ledger, "f")} AND starts_afresh) f`;
}

export function unreadableLedger(target: Target): Problem {
  return {
    code: "ledger_unreadable",
    cause: `This role cannot read ${displayName(target.ledger.runs)}, which tells what was loaded after that time.`,
    fix: "Have the owner run what `yore ddl DEF --grant ROLE` prints.",
  };
}

/** The SQL that lets a role read the ledger. */
export function ledgerGrants({ runs }: Ledger, user: string): string {
  const role = printedIdent(user);
  return `GRANT USAGE ON SCHEMA ${printedIdent(runs.schema)} TO ${role}; GRANT SELECT ON ${printedName(runs)} TO ${role};`;
}
