/** Rows of one key and start that disagree. No rule can tell which is right, so a person picks one by its mark. */
import type { Column } from "../../../warehouse/catalog/table.ts";
import { queryRows } from "../../../warehouse/query-rows.ts";
import { ident, qualified } from "../../../warehouse/sql.ts";
import type { Connection, Rows } from "../../../warehouse/warehouse.ts";
import { shapeOfHistory } from "../../load/resolve-load.ts";
import { fieldOf } from "../../patch/change-set.ts";
import { beginReading, comparedColumns } from "../../read/read-history.ts";
import { comparable, comparableList, named, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, periodLiteral, startOf } from "../../table/periods.ts";
import type { History } from "../../table/target.ts";

/** Every column of the row `t`, as text that gives its value back. It tells apart any two rows that differ at all. */
export function wholeRow({ table }: History): string {
  return `ARRAY[${table.columns.map(({ name }) => `t.${ident(name)}::text COLLATE "C"`).join(", ")}]`;
}

/** A short name for a `wholeRow`. */
export function markOf(whole: string): string {
  return `left(encode(sha256(convert_to((${whole})::text, 'UTF8')), 'hex'), 10)`;
}

/** The start of the row `t`. One that has none comes before all others. */
export function startOrEarliest(history: History): string {
  return `coalesce(${startOf(history, "t")}, ${periodLiteral(history, "-infinity")})`;
}

/** What the row `t` says in `columns`, to sort by. All tombstones say the same. */
export function valuesSaid(history: History, columns: readonly Column[]): string[] {
  const live = history.roles.is_deleted && isLive(history, "t");
  const values = columns.map((column, index) => {
    const value = named("t")(column, index);
    // As for a load, a month is not 30 days.
    return column.holdsInterval ? `${value}::text COLLATE "C"` : comparable(column, value);
  });
  return live ? [live, ...values.map((value) => `CASE WHEN ${live} THEN ${value} END`)] : values;
}

/** Numbers the rows `t` of a partition so that those which say the same in `columns` share a number. */
export function variantOf(history: History, columns: readonly Column[], partition: string): string {
  const order = valuesSaid(history, columns);
  return `dense_rank() OVER (PARTITION BY ${partition}${order.length > 0 ? ` ORDER BY ${order.join(", ")}` : ""})`;
}

export interface Disputes {
  readonly count: number;
  readonly keyColumns: readonly string[];
  /** One for each side: the number of its dispute, its mark, then every column of the table. */
  readonly rows: Rows;
}

export async function readDisputes(db: Connection, history: History): Promise<Disputes> {
  const { keyColumns, table } = history;
  const { valueColumns } = shapeOfHistory(history, await comparedColumns(db, history));
  const [relation, start, end] = [qualified(history.name), startOrEarliest(history), endOf(history, "t")];
  const group = `${comparableList(keyColumns, named("t"))}, ${start}`;
  const counted = `SELECT t.*, count(*) OVER (PARTITION BY ${group}) AS yore_twins FROM ${relation} t WHERE ${end} > ${start}`;
  const sides = `SELECT DISTINCT ON (twins, variant) *, max(variant) OVER (PARTITION BY twins) AS variants FROM (
      SELECT dense_rank() OVER (ORDER BY ${group}) AS twins, ${variantOf(history, valueColumns, group)} AS variant,
        ${markOf(wholeRow(history))} AS mark, ${end} AS stop, ${stageAs(table.columns, named("t"), "v").join(", ")}
      FROM (${counted}) t WHERE yore_twins > 1
    ) r ORDER BY twins, variant, stop DESC, mark`;
  const sql = `SELECT dense_rank() OVER (ORDER BY twins) AS dispute, mark, ${table.columns.map(staged("s", "v")).join(", ")}
    FROM (${sides}) s WHERE variants > 1 ORDER BY twins, variant`;
  const fields = [{ name: "dispute", numeric: true }, { name: "keep", numeric: false }, ...table.columns.map(fieldOf)];
  return {
    count: await db.count(`SELECT max(dispute) FROM (${sql}) d`),
    keyColumns: keyColumns.map(({ name }) => name),
    rows: queryRows({ lane: "read", begin: beginReading(history), fields, sql }),
  };
}
