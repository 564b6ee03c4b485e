import type { Definition, HistoryOptions } from "../definition/definition.ts";
import {
  grantsSql,
  historySettings,
  joinSql,
  loadOf,
  locateTarget,
  readHistory,
  setUpSql,
  sourceRequest,
  stateTableSql,
  viewsSql,
} from "../history/index.ts";
import { describeSource } from "../source/open-source.ts";
import { databaseDefaults } from "../warehouse/catalog/database-defaults.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import { Scratch } from "../warehouse/scratch.ts";
import { displayName } from "../warehouse/sql.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";

export interface DdlOptions {
  /** The source's BIS hash columns, in place of the target and ledger. */
  readonly state?: boolean;
  /** A role that is to load the target too. */
  readonly grant?: string;
}

/** The SQL that makes what the target and its ledger still lack, for a DBA to run. */
export function ddl(context: Context, definition: Definition, { state, grant }: DdlOptions = {}): Promise<string> {
  const write = async (db: Connection): Promise<string> => {
    const target = await locateTarget(db, definition);
    const defaults = await databaseDefaults(db);
    await db.script(historySettings(target.timeZone));
    const scratch = new Scratch();
    const source = await describeSource(
      db,
      definition,
      sourceRequest(definition, {}, target, scratch, context.progress),
    );
    const load = loadOf(definition, {}, target, source);
    const statements = [
      ...(state ? stateTableSql(load, defaults) : await setUpSql(db, load)),
      ...(grant === undefined ? [] : await grantsSql(db, load, parseTableName(grant).name)),
    ];
    await scratch.drop(db);
    return (
      statements.map((sql) => `${sql};\n`).join("") ||
      `-- ${displayName(target.name)} and its ledger exist, and lack nothing.\n`
    );
  };
  return context.warehouse.use("read", context.signal, (db) => db.transaction(() => write(db)));
}

/** The SQL that makes `<target>_current` and `<target>_asof`. It needs no source. */
export async function viewsDdl(context: Context, options: HistoryOptions): Promise<string> {
  const statements = await readHistory(context, "read", { ...options, keyless: true }, viewsSql);
  return statements.map((sql) => `${sql};\n`).join("\n");
}

/** A point-in-time join with this history, ready to run and to edit. */
export function joinExample(context: Context, options: HistoryOptions): Promise<string> {
  return readHistory(context, "read", options, joinSql);
}
