/** Telling a history that someone made by hand from a table that merely has periods, and reading its habits. */
import type { OptionValues } from "../../definition/options.ts";
import {
  comparableList,
  isNamedLike,
  isTime,
  layouts,
  named,
  namedLike,
  recogniseLayout,
  technicalNames,
} from "../../history/index.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column, Table } from "../../warehouse/catalog/table.ts";
import { displayName, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { keyCandidates } from "./key-candidates.ts";
import { flagValues } from "./suggest-marks.ts";
import type { Suggestion } from "./suggestion.ts";
import { uniqueInSample } from "./unique-in-data.ts";

/** From the catalog alone. */
export function periodColumns({ columns }: Pick<Table, "columns">): [Column, Column] | undefined {
  const layout = recogniseLayout(namesOf(columns));
  const times = columns.filter(isTime);
  const own = (role: "valid_from" | "valid_to"): Column[] =>
    times.filter(({ name }) => layout && name.toLowerCase() === layouts[layout].columns[role].name);
  // A dimension of contracts has their start_date beside its own effective_from.
  const ranked = (kind: "start" | "end"): Column[] =>
    namedLike(kind, times).sort((a, b) => Number(isBare(a)) - Number(isBare(b)));
  const [[from], [to]] = layout ? [own("valid_from"), own("valid_to")] : [ranked("start"), ranked("end")];
  return from && to && from.baseType === to.baseType ? [from, to] : undefined;
}

function isBare({ name }: Column): boolean {
  return /^(start|begin|from|end|to|date)/i.test(name);
}

interface Periods {
  readonly overlaps: number;
  /** Versions that end where the next starts, and just before it. */
  readonly exclusive: number;
  readonly inclusive: number;
  readonly later: number;
  readonly open: number;
}

const MAX_TRIES = 5;

/** The options that read a table as a history. It is `sure` where versions follow each other as a history's do. */
export async function suggestRoles(
  db: Connection,
  table: Table,
  key?: readonly Column[],
): Promise<Suggestion | undefined> {
  const [from, to] = periodColumns(table) ?? [];
  if (!from || !to) return undefined;
  const relation = qualified(table);
  const [start, end] = [from, to].map(named("s"));
  const { rows } = await db.query(`SELECT max(${end})::text FROM ${relation} s WHERE ${end} > now() + '30 years'`);
  const farEnd = rows[0]?.[0];
  const [flag] = namedLike("current", table.columns);
  const isRowId = ({ name }: Column): boolean =>
    isNamedLike("surrogate", name) ||
    technicalNames.has(name) ||
    table.uniqueKeys.some(({ columns, partial }) => !partial && columns.join() === name);
  const plain = table.columns.filter((column) => ![from, to, flag].includes(column) && !isRowId(column));
  const indexed = table.uniqueKeys.map(({ columns }) => plain.filter(({ name }) => columns.includes(name)));
  const candidates = [...indexed.filter(({ length }) => length > 0), ...keyCandidates(plain, table.name)];
  const dated = key
    ? [[...key, from]]
    : await uniqueInSample(
        db,
        relation,
        candidates.map((one) => [...one, from]),
      );
  const isOpen = `(${end} IS NULL OR ${end} > now() + '30 years')`;
  const gap =
    from.baseType === "date"
      ? "next - ends = 1"
      : "next - ends IN ('1 day', '1 second', '1 millisecond', '1 microsecond')";
  let best: { key: readonly Column[]; periods: Periods } | undefined;
  for (const tried of dated.slice(0, MAX_TRIES).map((one) => one.slice(0, -1))) {
    const periods = await db.one<Periods>(
      `SELECT count(*) FILTER (WHERE next < ends OR (open AND next IS NOT NULL)) AS "overlaps", count(next) AS later,
         count(*) FILTER (WHERE next = ends) AS exclusive, count(*) FILTER (WHERE ${gap}) AS inclusive,
         count(*) FILTER (WHERE open) AS open
       FROM (SELECT CASE WHEN NOT ${isOpen} THEN ${end} END AS ends, ${isOpen} AS open,
         lead(${start}) OVER (PARTITION BY ${comparableList(tried, named("s"))} ORDER BY ${start}, ${end}) AS next
       FROM ${relation} s) s`,
    );
    // Hand-made histories have their faults, which check then lists.
    if (!key && periods.overlaps > periods.later / 20) continue;
    if (!best || periods.later > 0) best = { key: tried, periods };
    if (periods.later > 0) break;
  }
  const layout = recogniseLayout(namesOf(table.columns));
  const { exclusive = 0, inclusive = 0, later = 0, open = 0 } = best?.periods ?? {};
  const values = flag && (await flagValues({ db, relation }, flag));
  const hasFlag = flag && values && (await marksOpenRows(db, relation, flag, values[0], isOpen));
  const columns = {
    ...(!layout && { valid_from: from.name, valid_to: to.name }),
    ...(hasFlag && flag.name !== layouts[layout ?? "standard"].columns.is_current?.name && { is_current: flag.name }),
  };
  const options: OptionValues = {
    ...(best && { key_columns: namesOf(best.key) }),
    ...(Object.keys(columns).length > 0 && { columns }),
    ...(hasFlag && flag.category === "S" && values[0] !== "Y" && { flags: { is_current: values } }),
    ...(farEnd && !/^(9999|infinity)/.test(farEnd) && { end_of_time: farEnd }),
    ...(inclusive > exclusive && { period_end: "inclusive" }),
  };
  const sure = open > 0 && (Boolean(hasFlag) || (later > 0 && (exclusive + inclusive) * 2 >= later));
  const of = best ? ` of each ${namesOf(best.key).join(", ")}` : "";
  const ends = inclusive > exclusive ? ", each ending just before the next" : "";
  const why = `${displayName(table)} ${sure ? "holds" : "may hold"} versions${of}, from ${from.name} to ${to.name}${ends}.`;
  return { options, why, sure };
}

async function marksOpenRows(
  db: Connection,
  relation: string,
  flag: Column,
  yes: string,
  isOpen: string,
): Promise<boolean> {
  const { rows } = await db.query(
    `SELECT avg(((${named("s")(flag, 0)}::text = $1) IS TRUE = ${isOpen})::int) > 0.5 FROM ${relation} s`,
    [yes],
  );
  return rows[0]?.[0] === "t";
}
