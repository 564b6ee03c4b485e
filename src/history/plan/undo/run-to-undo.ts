import { Refusal } from "../../../refusal.ts";
import { displayName, isoTime, qualified } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import type { Target } from "../../layout/history.ts";
import { type StoredShape, stands } from "../../ledger/find-ledger.ts";
import { UNDO_DEPTH, type UndoRecord } from "../../ledger/undo-record.ts";
import type { RowCounts } from "../plan.ts";

export interface RunToUndo {
  readonly run: number;
  readonly at: string;
  readonly until: string | null;
  readonly keyColumns: readonly string[];
  readonly shape: StoredShape;
  readonly undo: UndoRecord;
  /** What undoing it does, which is the reverse of what it did. */
  readonly rows: RowCounts;
  /** The no-change runs after it. */
  readonly later: readonly number[];
}

export async function runToUndo(db: Connection, { name, ledger }: Target): Promise<RunToUndo> {
  if (ledger.runsExist && !ledger.readable) {
    throw new Refusal({
      code: "ledger_unreadable",
      cause: `This role cannot read ${displayName(ledger.runs)}.`,
      fix: "Have the owner run what `yore ddl --grant ROLE` prints.",
    });
  }
  const runs = qualified(ledger.runs);
  const [found] = ledger.lastLoad
    ? await db.records<RunToUndo>(
        `SELECT run, ${isoTime("at")} AS at, ${isoTime("until")} AS until, key_columns AS "keyColumns", shape, undo,
           json_build_object('added', rows_removed, 'altered', rows_altered, 'removed', rows_added) AS rows,
           ARRAY(SELECT run FROM ${runs} l WHERE ${stands(ledger, "l")} AND l.run > r.run ORDER BY run) AS later
         FROM ${runs} r WHERE ${stands(ledger, "r")} AND undo IS NOT NULL ORDER BY run DESC LIMIT 1`,
      )
    : [];
  if (found) return found;
  throw new Refusal({
    code: "nothing_to_undo",
    cause: `No run that still stands has written to ${displayName(name)}.`,
    fix: "`yore runs` lists its runs.",
  });
}

export function undoDataGone(run: number): Refusal {
  return new Refusal({
    code: "undo_data_gone",
    cause: `The undo data of run ${run} is gone: it is kept for a target's latest ${UNDO_DEPTH} writing runs.`,
    fix: `To correct that load, run it again from a mended source with --restate ${run}.`,
  });
}
