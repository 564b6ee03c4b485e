/** The fates of a repair's rows as steps, and as changes for its preview. */

import type { Column } from "../../../warehouse/catalog/table.ts";
import { ident } from "../../../warehouse/sql.ts";
import { isUsedAs } from "../../load/load.ts";
import { readFirst } from "../../patch/stage.ts";
import { changeKey, changeList, type StagedChanges } from "../../patch/staged-changes.ts";
import type { PatchStep } from "../../patch/steps.ts";
import { fromText } from "../../patch/undo-data.ts";
import { judgedRoles } from "../../read/check-sql.ts";
import { anyDiffers, named, type Side, stageAs, staged } from "../../table/comparing.ts";
import { periodLiteral } from "../../table/periods.ts";
import type { History } from "../../table/target.ts";
import type { Mending } from "../mending.ts";
import { newRow, type RowState, roleColumns, type Stamp, stateRoles } from "../row-values.ts";
import { wholeRow } from "./disputes.ts";

const STATE: RowState = {
  stop: "c.stop",
  deleted: "NOT c.live",
  latest: "c.latest",
  reasonStart: "c.reason_start",
  reasonEnd: "c.reason_end",
};

function textOf({ table }: History, name: string, whole: string = "c.whole"): string {
  return `${whole}[${table.columns.findIndex((column) => column.name === name) + 1}]`;
}

function valueIn(history: History, whole?: string): Side {
  return (column) => fromText(column, `(${textOf(history, column.name, whole)})`);
}

/** What a mended row `c` gets. `held` is a column's value as it is. */
function mendedValues({ history, shape }: Mending, stamp: Stamp, held: (name: string) => string): Map<string, string> {
  const state = stateRoles(shape, stamp, STATE);
  const ifEndMoves = (role: "valid_to" | "run_end"): string | undefined => {
    const column = history.roles[role];
    return (
      column && `CASE WHEN c.stop = c.old_stop THEN ${held(column.name)} ELSE (${state[role]})::${column.baseType} END`
    );
  };
  const inplace = shape.valueColumns.filter(isUsedAs("inplace")).map((column, index) => {
    const latest = valueIn(history, "(coalesce(c.last_whole, c.whole))")(column, index);
    return [column.name, latest] as const;
  });
  const roles = {
    ...state,
    is_deleted: STATE.deleted,
    valid_to: ifEndMoves("valid_to"),
    run_end: ifEndMoves("run_end"),
  };
  return new Map([...roleColumns(shape, roles), ...inplace]);
}

/** Every column of the row `c` as it is to be. */
function rowAfter(work: Mending, stamp: Stamp): Map<string, string> {
  const { history } = work;
  const old = new Map(history.table.columns.map((column, index) => [column.name, valueIn(history)(column, index)]));
  const mended = mendedValues(work, stamp, (name) => String(old.get(name))).set(
    history.roles.valid_from.name,
    "c.start",
  );
  return new Map(
    [...old].map(([name, value]) => [
      name,
      mended.has(name) ? `CASE WHEN c.why IS NULL THEN ${value} ELSE ${mended.get(name)} END` : value,
    ]),
  );
}

/** The later parts of versions, with their values as v1 …. */
export function resumedSql({ history, shape }: Mending, fates: string): string {
  const values = stageAs(shape.storedColumns, valueIn(history), "v");
  return `(SELECT ${["c.*", ...values].join(", ")} FROM ${fates} c WHERE why = 'resumed')`;
}

/**
 * Rows go, then change, then come, and a key's last row changes after its others. So each start is unique by the time
 * that a row is found by it, also in an undo, and no two rows are ever current because of the repair.
 */
export function repairSteps(work: Mending, stamp: Stamp, fates: string): PatchStep[] {
  const { history, shape } = work;
  const { columns } = history.table;
  const start = history.roles.valid_from.name;
  const which = (condition: string): string => `(SELECT * FROM ${fates} WHERE ${condition})`;
  const before = new Map(columns.map(({ name }) => [name, textOf(history, name)]));
  // Citus lets no write turn a row into text, so there the staged text is turned into values instead.
  const exactly = (condition: string): Pick<PatchStep, "rows" | "picks" | "before"> =>
    history.cluster
      ? {
          rows: readFirst(
            `SELECT c.*, ${stageAs(columns, valueIn(history), "v").join(", ")} FROM ${which(condition)} c`,
          ),
          picks: `NOT ${anyDiffers(columns, named("t"), staged("c", "v"))}`,
          before,
        }
      : { rows: which(condition), picks: `${wholeRow(history)} = c.whole`, before };
  const [goes, stays] = ["(stop IS NULL OR rewritten)", "stop IS NOT NULL AND why <> 'resumed' AND NOT rewritten"];
  const remove = { op: "remove", title: "Removing rows", values: new Map<string, string>() } as const;
  const alter = {
    op: "alter",
    title: "Mending rows",
    values: mendedValues(work, stamp, (name) => `t.${ident(name)}`),
  } as const;
  const stored = [...rowAfter(work, stamp)].filter((_, index) => !columns[index]?.generated);
  return [
    { ...remove, rows: which(`${goes} AND NOT twin`), before },
    { ...remove, ...exactly(`${goes} AND twin`) },
    {
      ...exactly(`${stays} AND old_start IS NULL`),
      op: "alter",
      title: "Giving rows a start",
      values: new Map([[start, periodLiteral(history, "-infinity")]]),
      firstTouch: "false",
    },
    { ...alter, rows: which(`${stays} AND NOT latest`) },
    { ...alter, rows: which(`${stays} AND latest`) },
    { op: "add", title: "Putting rows back", rows: which("rewritten"), values: new Map(stored) },
    { op: "add", title: "Adding versions", rows: resumedSql(work, fates), values: newRow(shape, stamp, STATE, true) },
  ];
}

/** One change for each row, with its period, flags and reasons among its values. */
export async function stageRepairChanges(work: Mending, stamp: Stamp, fates: string): Promise<StagedChanges> {
  const { stage, history, shape, previewed } = work;
  const technical = (["valid_from", "valid_to", ...judgedRoles(history)] as const).flatMap((role) =>
    history.table.columns.filter(({ name }) => name === history.roles[role]?.name),
  );
  const valueColumns: Column[] = [
    ...technical,
    ...shape.valueColumns.filter((column) => previewed || column.use === "inplace"),
  ];
  const after = rowAfter(work, stamp);
  const columns = { keyColumns: history.keyColumns, valueColumns };
  const list = changeList(columns, {
    at: "c.start",
    kind: "CASE WHEN c.stop IS NULL THEN 'deleted' WHEN c.why = 'resumed' THEN 'inserted' ELSE 'updated' END",
    key: changeKey,
    new: ({ name }) => `CASE WHEN c.stop IS NOT NULL THEN ${after.get(name)} END`,
    old: valueIn(history),
    shown: previewed,
  });
  const { name } = await stage.table(
    "changes",
    `SELECT c.id, c.key_id, ${list} FROM ${fates} c WHERE c.why IS NOT NULL`,
  );
  return { ...columns, relation: name, isCompared: () => true };
}
