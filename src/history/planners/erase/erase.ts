/** Removes a key, or some of its columns, for good. */
import type { HistoryOptions } from "../../../definition/definition.ts";
import { Refusal } from "../../../refusal.ts";
import { displayKey } from "../../../text/cell.ts";
import { scrubberOf, type Telling } from "../../../text/scrub.ts";
import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { alterColumn } from "../../../warehouse/catalog/printed-name.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { displayIdent, displayName, qualified } from "../../../warehouse/sql.ts";
import { isValueError } from "../../../warehouse/sql-error.ts";
import type { Cell } from "../../../warehouse/warehouse.ts";
import { ledgerEditBlockers } from "../../ledger/edit-ledger.ts";
import { type Patch, type StagingOptions, titled } from "../../patch/patch.ts";
import type { Stage } from "../../patch/stage.ts";
import { changeList, nullOf } from "../../patch/staged-changes.ts";
import { keyMatchFor, keyNames, type PatchStep } from "../../patch/steps.ts";
import { badKey } from "../../read/keys.ts";
import { plainColumn } from "../../read/read-history.ts";
import { keyIs, named, type Side } from "../../table/comparing.ts";
import { startOf } from "../../table/periods.ts";
import type { History } from "../../table/target.ts";
import { assemblePatch } from "../assemble.ts";
import { type Mending, openMending } from "../mending.ts";
import { startOrEarliest } from "../repair/disputes.ts";
import { type Stamp, storedValues } from "../row-values.ts";
import {
  forgetSql,
  hasTraces,
  isCommonplace,
  type Subject,
  scrubLedgerSql,
  scrubUndoSql,
  tellingValues,
} from "./traces.ts";

export interface EraseOptions {
  readonly key: readonly Cell[];
  /** Set these to NULL, and keep the key. */
  readonly columns?: readonly string[];
  readonly note?: string;
  /** What is known of the source. */
  readonly notices?: readonly string[];
  /** The text outside the warehouse that is to be scrubbed too. */
  readonly texts?: readonly string[];
  /** Hears of the values to take out of text outside the warehouse, each time that it is planned. */
  onValues?(telling: Telling): void;
}

const OUT_OF_REACH =
  "Out of reach are backups, server logs, exports, saved plans, other tables and histories, and other people's session files. The old rows stay on the server's disk until it reuses their room, or until VACUUM FULL.";

const KEEP_ROWS = "Where other tables refer to its rows, --columns keeps the rows and empties those columns.";

export async function stageErase(
  stage: Stage,
  options: HistoryOptions,
  staging: StagingOptions,
  erase: EraseOptions,
): Promise<Patch> {
  const { db } = stage;
  const work = await openMending(stage, options, staging, true);
  const { history, shape, clock } = work;
  const { ledger } = history;
  const columns = erase.columns?.map((name) => erasable(history, name));
  const subject = { history, key: erase.key, columns };
  const rows = await stageRows(work, subject);
  stage.progress("Looking for every trace");
  const telling = await tellingValues(db, subject, [...(erase.texts ?? []), erase.note ?? ""]);
  const withKey = { ...telling, values: [...telling.values, ...erase.key.flatMap((value) => value ?? [])] };
  erase.onValues?.(withKey);
  const rewriting = await scrubLedgerSql(db, history, telling);
  // A short key that is mistyped stands in many a text by chance.
  const isWritten = rewriting.length > 0 && !telling.values.some(isCommonplace);
  if (rows.count === 0 && !isWritten && !(await hasTraces(db, subject))) {
    const cause = `${displayName(history.name)} has no trace of the key ${displayKey(namesOf(history.keyColumns), erase.key)}.`;
    throw new Refusal({
      code: "unknown_key",
      cause,
      fix: "To find a key by any value that it ever had, use `yore timeline --find TEXT`.",
    });
  }
  const names = keyNames(history.keyColumns).join(", ");
  const { name: keys } = await stage.table("keys", `SELECT key_id, ${names} FROM ${rows.name} LIMIT 1`);
  const key = await keyMatchFor(db, history.keyColumns, keys);
  // The server's statistics hold samples of each table's values.
  const sampled = [
    history.name,
    ledger.undoExists && ledger.undo,
    ledger.memoryExists && ledger.memory,
    rewriting.length > 0 && ledger.runs,
  ];
  const scrubbing = [
    ...scrubUndoSql(subject),
    ...forgetSql(subject, telling.values),
    ...rewriting,
    `ANALYZE ${sampled.flatMap((table) => (table ? qualified(table) : [])).join(", ")}`,
  ];
  const what = columns ? `${namesOf(columns).map(displayIdent).join(", ")} of a key` : "a key";
  // The key is no secret where it stays, but this entry is not to tell whose it was.
  const note = erase.note && scrubberOf(withKey, [erase.note], true)(erase.note);
  const patch = await assemblePatch(
    work,
    {
      key,
      keys,
      changes: rows.name,
      values: rows.name,
      steps: (stamp) => [eraseStep(work, stamp, rows.name, columns)],
    },
    {
      clock,
      mendsFaults: true,
      entry: { undoable: false, ...(ledger.lastLoad && { shape: ledger.lastLoad.shape }) },
      ddl: { after: titled("Removing every trace", scrubbing) },
      about: {
        kind: "erase",
        source: what,
        at: clock.exact,
        writes: true,
        whole: "An erase is of one key.",
        details: { note, barrier: true },
        blockers:
          rewriting.length > 0
            ? await ledgerEditBlockers(db, ledger, "The ledger's own text holds some of those values")
            : [],
        guards: [
          {
            code: "irreversible",
            cause: `Erasing ${what} is final.`,
            fix: "Leave out --yes to be asked for the table's name, or add --force.",
          },
        ],
        notices: [...(erase.notices ?? []), ...(history.table.referenced && !columns ? [KEEP_ROWS] : []), OUT_OF_REACH],
      },
    },
  );
  return { ...patch, changes: { ...patch.changes, valueColumns: shape.valueColumns, isCompared: () => true } };
}

function erasable(history: History, name: string): Column {
  const column = plainColumn(history, name);
  const isKey = history.keyColumns.includes(column);
  if (!isKey && !column.generated && !column.identity) {
    if (!column.notNull) return column;
    throw new Refusal({
      code: "not_null",
      cause: `${displayIdent(column.name)} is NOT NULL in ${displayName(history.name)}.`,
      fix: `Allow NULL with: ${alterColumn(history.name, column.name)} DROP NOT NULL;`,
    });
  }
  throw new Refusal({
    code: "bad_erase",
    cause: `${displayIdent(column.name)} is ${isKey ? "part of the key" : "filled by the server"}, so it cannot be set to NULL.`,
    fix: `Leave out --columns to erase the key's rows${column.generated ? ", or name the columns that it is computed from" : ""}.`,
  });
}

/** One change for each of the key's rows, with its `start`. */
async function stageRows(
  { stage, history, shape, previewed }: Mending,
  { key, columns }: Subject,
): Promise<{ name: string; count: number }> {
  // A hash of the values would let anyone test a guess, so it is computed anew.
  const gone = [...namesOf(columns ?? shape.storedColumns), history.roles.hash_data?.name];
  const after: Side = (column, index) => (gone.includes(column.name) ? nullOf(column) : named("t")(column, index));
  const list = changeList(shape, {
    at: startOrEarliest(history),
    kind: columns ? "'inplace'" : "'deleted'",
    key: named("t"),
    new: after,
    old: named("t"),
    shown: previewed,
  });
  const select = `SELECT row_number() OVER () AS id, 1::bigint AS key_id, ${startOf(history, "t")} AS start, ${list}
FROM ${qualified(history.name)} t WHERE ${keyIs(history.keyColumns, named("t"), key)}`;
  return stage
    .attempt(() => stage.table("rows", select, keyNames(history.keyColumns)))
    .catch((error: unknown) => {
      throw isValueError(error) ? badKey(history.keyColumns, `That cannot be a key: ${error.serverMessage}.`) : error;
    });
}

function eraseStep(
  { history, shape }: Mending,
  stamp: Stamp,
  rows: string,
  columns: readonly Column[] | undefined,
): PatchStep {
  const picks = `ARRAY[${startOf(history, "t")}] = ARRAY[c.start]`;
  if (!columns) return { op: "remove", title: "Removing the key's rows", rows, picks, values: new Map() };
  const hash = storedValues(shape, stamp, ({ name }) => name === history.roles.hash_data?.name);
  const values = new Map([...columns.map((column) => [column.name, nullOf(column)] as const), ...hash]);
  return { op: "alter", title: "Emptying the columns", rows, picks, values };
}
