import type { Column } from "../../warehouse/catalog/table.ts";
import { displayName, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Target } from "../table/target.ts";
import {
  type Asking,
  keptDataAccess,
  newDataAccess,
  newLedgerAccess,
  newTargetAccess,
  olderLedgerAccess,
  readPrivileges,
  tooWide,
} from "./access.ts";
import { createRunsSql, createShapesSql, createUndoSql } from "./ledger-ddl.ts";
import { createMemorySql, memoryFits } from "./memory.ts";

/** The statements that make yore's own tables, or bring them up to date. */
export interface Storage {
  /** For the ledger, which other targets share. */
  readonly shared: readonly string[];
  /** For the undo data and the memory. */
  readonly own: readonly string[];
  /** For the target, once it exists. */
  readonly target: readonly string[];
  /** Those that lack a replica identity, which this role cannot give them. */
  readonly nameless: readonly TableName[];
  /** What only another role can put right. */
  readonly notices: readonly string[];
}

export interface StorageNeeds extends Asking {
  readonly key: readonly Column[];
  readonly remembers: boolean;
}

export async function planStorage(db: Connection, target: Target, needs: StorageNeeds): Promise<Storage> {
  const { name, ledger } = target;
  const { schema } = ledger.runs;
  const privileges = await readPrivileges(db, target, needs);
  const { runs, undo, memory } = privileges.tables;
  const isOlder = runs?.owned && privileges.lacksShapes && privileges.mayCreate;
  const shared = runs
    ? isOlder
      ? [...olderLedgerAccess(target, privileges), ...createShapesSql(schema)]
      : []
    : [
        ...createRunsSql(schema),
        ...newLedgerAccess(target, privileges, needs.startsPrivate),
        ...createShapesSql(schema),
      ];

  // A target that starts afresh may have another key than before.
  const afresh = memory !== undefined && ledger.firstRun > ledger.lastRun && needs.key.length > 0;
  const outgrown = afresh && !(await memoryFits(db, ledger, needs.key));
  const kept = { undo, memory: outgrown ? undefined : memory };
  const own = undo ? [] : [...createUndoSql(schema, name), ...newDataAccess(target, privileges, "undo")];
  if (outgrown) own.push(`DROP TABLE ${qualified(ledger.memory)}`);
  else if (afresh && !needs.printed) own.push(`DELETE FROM ${qualified(ledger.memory)}`);
  if (needs.remembers && !kept.memory)
    own.push(...createMemorySql(target, needs.key), ...newDataAccess(target, privileges, "memory"));

  const notices: string[] = [];
  for (const which of ["undo", "memory"] as const) {
    const table = kept[which];
    if (table?.owned) own.push(...keptDataAccess(target, privileges, which, table));
    if (!table || table.owned || table.hasPolicy) continue;
    if (privileges.targetHasPolicy || tooWide(privileges, which).some(({ right }) => right === "SELECT")) {
      notices.push(
        `${displayName(ledger[which])} is open to more roles than ${displayName(name)} is. Have ${table.owner} run what \`yore ddl DEF\` prints.`,
      );
    }
  }
  return {
    shared,
    own,
    notices,
    nameless: undo && !undo.owned && !undo.hasIdentity ? [ledger.undo] : [],
    target: target.table ? [] : newTargetAccess(target, privileges, needs.startsPrivate),
  };
}
