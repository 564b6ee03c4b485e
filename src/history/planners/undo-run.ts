/** Which run an undo reverses. */

import { Refusal } from "../../refusal.ts";
import { displayName, isoTime, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { RowCounts, RunDetails, RunKind } from "../ledger/entries.ts";
import { stands } from "../ledger/find-ledger.ts";
import type { UndoRecord } from "../patch/undo-data.ts";
import type { StoredShape } from "../table/stored-shape.ts";
import type { Target } from "../table/target.ts";

export interface UndoRequest {
  /** The run that is meant. Any other is refused. */
  readonly run?: number;
  readonly note?: string;
  /** The run that was next in line before any wait for the lock; 0 if there was none. */
  readonly seen?: number;
}

export interface RunToUndo {
  readonly run: number;
  readonly kind: RunKind;
  readonly details: RunDetails;
  readonly at: string;
  readonly until: string | null;
  /** The earliest time that it changed. */
  readonly since: string;
  readonly keyColumns: readonly string[];
  readonly shape: StoredShape;
  /** `stamped` are the columns that its fingerprints leave to a trigger. */
  readonly undo: UndoRecord & { readonly stamped?: readonly string[] };
  /** What undoing it does, which is the reverse of what it did. */
  readonly rows: RowCounts;
  /** The first erase after it, which stands for good. */
  readonly erasedBy: number | null;
}

export const NOTHING_WRITTEN: UndoRecord = { wasEmpty: false, steps: [], fingerprinted: [], addedColumns: [] };

/** The latest run that wrote anything. A mend counts even if it changed only the ledger. */
export async function nextInLine(db: Connection, { ledger }: Target): Promise<RunToUndo | undefined> {
  if (!ledger.readable || !ledger.lastLoad) return undefined;
  const runs = qualified(ledger.runs);
  const [found] = await db.records<RunToUndo>(
    `SELECT run, kind, coalesce(shape -> 'details', '{}') AS details, ${isoTime("at")} AS at, ${isoTime("until")} AS until,
       key_columns AS "keyColumns", shape - 'details' AS shape, undo,
       ${isoTime("least(at, (shape #>> '{details,dated,from}')::timestamptz)")} AS since,
       json_build_object('added', rows_removed, 'altered', rows_altered, 'removed', rows_added) AS rows,
       (SELECT min(run) FROM ${runs} l WHERE ${stands(ledger, "l")} AND l.run > r.run AND l.kind = 'erase') AS "erasedBy"
     FROM ${runs} r WHERE ${stands(ledger, "r")} AND (undo IS NOT NULL OR kind NOT IN ('load', 'erase'))
     ORDER BY run DESC LIMIT 1`,
  );
  return found && { ...found, undo: found.undo ?? NOTHING_WRITTEN };
}

export async function runToUndo(db: Connection, target: Target, { run, seen }: UndoRequest): Promise<RunToUndo> {
  const { ledger } = target;
  const name = displayName(target.name);
  if (ledger.runsExist && !ledger.readable) {
    throw new Refusal({
      code: "ledger_unreadable",
      cause: `This role cannot read ${displayName(ledger.runs)}.`,
      fix: "Have the owner run what `yore ddl DEF --grant ROLE` prints.",
    });
  }
  const next = await nextInLine(db, target);
  if (!next) {
    const cause = `No run that still stands has written to ${name}.`;
    throw new Refusal({ code: "nothing_to_undo", cause, fix: "`yore runs` lists its runs." });
  }
  const byNumber = `yore undo ${name} ${next.run}`;
  const meant = run ?? seen ?? next.run;
  if (meant !== next.run) {
    const why =
      run === undefined ? "Another run landed while this undo waited, and" : `Run ${run} is not the next to undo:`;
    throw new Refusal({
      code: "not_next_run",
      cause: `${why} the latest run that wrote to ${name} and still stands is run ${next.run}. Nothing was written.`,
      fix: `See \`yore runs\`. Runs are undone newest first: ${byNumber}. \`yore retract\` takes back an older load alone.`,
    });
  }
  if (next.erasedBy !== null && (run === undefined || next.undo.wasEmpty)) {
    throw new Refusal({
      code: "nothing_to_undo",
      cause: `Run ${next.erasedBy} erased a key, which cannot be undone.`,
      fix: next.undo.wasEmpty
        ? `Nor can run ${next.run}, the first load, after that. To start afresh, empty the table.`
        : `To undo run ${next.run} for all other keys, name it: ${byNumber}.`,
    });
  }
  return next;
}

/** A run and those after it, which changed nothing or are lost too. */
export async function runsFrom(db: Connection, { ledger }: Target, run: number): Promise<number[]> {
  const { rows } = await db.query(
    `SELECT run FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")} AND run >= ${run} AND kind <> 'erase' ORDER BY run`,
  );
  return rows.map(Number);
}
