/** A correction as claims, each with its own bound. */

import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { allOf, anyOf, embedded, ident, qualified } from "../../../warehouse/sql.ts";
import { SqlError } from "../../../warehouse/sql-error.ts";
import { type KeyMatch, keyMatchFor, keyNames, matchKey } from "../../patch/steps.ts";
import { comparableList, differs, keyIs, named, type Side, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import type { Moment } from "../../table/moments.ts";
import { endOf, forever, periodIso, periodLiteral, startOf } from "../../table/periods.ts";
import type { History } from "../../table/target.ts";
import type { Claims } from "../claims.ts";
import type { Correction } from "../correct.ts";
import type { Mending } from "../mending.ts";
import { type Assigned, asTypeOf, badCorrection, refuseMisfits } from "./correction-values.ts";

export interface Interval {
  /** Undefined before all versions. */
  readonly from: Moment | undefined;
  /** Undefined up to the present. */
  readonly to: Moment | undefined;
  /** The time of the version that gives all values, as SQL. */
  readonly like: string | undefined;
}

export interface CorrectionClaims {
  readonly claims: Claims;
  /** How many versions it applies to, changed or not. */
  readonly picked: number;
  /** The start of the first of them. */
  readonly earliest: string | null;
}

/** The rows of the keys that a correction names, which an index finds; all rows if it names none. */
export function namedRows(history: History, { keys = [] }: Correction): string {
  const isNamed = keys.length > 0 && anyOf(keys.map((key) => keyIs(history.keyColumns, named("t"), key)));
  return `(SELECT * FROM ${qualified(history.name)} t WHERE ${allOf([isNamed])})`;
}

export async function correctionClaims(
  mending: Mending,
  correction: Correction,
  interval: Interval,
  assigned: readonly Assigned[],
): Promise<CorrectionClaims> {
  const { stage, history, shape } = mending;
  const names = keyNames(shape.keyColumns);
  const bounds = {
    from: interval.from?.sql ?? periodLiteral(history, "-infinity"),
    to: interval.to?.sql ?? forever(history),
    like: interval.like,
  };
  const { name: picked, count } = await stage
    .table("picked", pickedSql(mending, correction, bounds, assigned), ["key_id", ...names])
    .catch((error: unknown) => {
      const isUsers = error instanceof SqlError && /^(2[12]|42(?!501)|0A)/.test(error.sqlState);
      if (!isUsers) throw error;
      const fix = `--where and --set-sql are SQL over one version's columns, such as "price = round(price * 1.1, 2)".`;
      throw badCorrection(`The correction's SQL cannot be used: ${error.serverMessage}.`, fix);
    });
  await refuseMisfits(mending, assigned, picked);
  const key = await keyMatchFor(stage.db, shape.keyColumns, picked);
  const parts = [
    statedSql(mending, correction, bounds, assigned, picked),
    ...(correction.move === undefined ? [] : givenUpSql(mending, bounds, key, picked)),
  ];
  const { name: relation } = await stage.table(
    "corrected",
    `SELECT row_number() OVER (ORDER BY key_id, start) AS id, * FROM (${parts.join("\nUNION ALL ")}) c`,
    ["key_id"],
  );
  const { name: keys } = await stage.table(
    "keys",
    `SELECT DISTINCT ON (key_id) key_id, ${names.join(", ")} FROM ${relation} ORDER BY key_id, start DESC`,
    ["key_id", ...names],
  );
  const { earliest } = await stage.db.one<Pick<CorrectionClaims, "earliest">>(
    `SELECT ${periodIso("min(start)")} AS earliest FROM ${picked} WHERE isfinite(start)`,
  );
  return { claims: { key, keys, relation, reach: "stated" }, picked: count, earliest };
}

/** The interval as SQL. */
interface Bounds {
  readonly from: string;
  readonly to: string;
  readonly like: string | undefined;
}

/** The versions that it starts from, with the new values as the texts n1 …. A user's SQL knows the row by its table's name. */
function pickedSql(
  { history, shape }: Mending,
  correction: Correction,
  { from, to, like }: Bounds,
  assigned: readonly Assigned[],
): string {
  const row = ident(history.name.name);
  const [start, stop] = [startOf(history, "t"), endOf(history, "t")];
  const inTime = like ? `${start} <= ${like} AND ${stop} > ${like}` : `${start} < ${to} AND ${stop} > ${from}`;
  const versions = `SELECT * FROM ${namedRows(history, correction)} t WHERE ${isLive(history, "t")} AND ${inTime}`;
  const columns = [
    `${startOf(history, row)} AS start, ${endOf(history, row)} AS stop`,
    ...stageAs(shape.keyColumns, named(row), "k"),
    ...stageAs(shape.storedColumns, named(row), "v"),
    ...assigned.map(({ text }, index) => `${text} AS n${index + 1}`),
  ];
  return `SELECT dense_rank() OVER (ORDER BY ${comparableList(shape.keyColumns, staged("p", "k"))}) AS key_id, * FROM (
  SELECT ${columns.join(", ")}
  FROM (${versions}) ${row} WHERE ${correction.where === undefined ? "true" : embedded(correction.where)}
) p`;
}

function claimList({ shape }: Mending, live: string, start: string, bound: string, value: Side): string {
  const own = [...keyNames(shape.keyColumns, "p"), ...stageAs(shape.storedColumns, value, "v")];
  return `p.key_id, ${live} AS live, ${start} AS start, ${bound} AS bound, ${own.join(", ")}`;
}

/** What holds inside the interval. A version that has the values already is not claimed, so that it costs no more. */
function statedSql(
  mending: Mending,
  correction: Correction,
  { from, to, like }: Bounds,
  assigned: readonly Assigned[],
  picked: string,
): string {
  const { history, shape } = mending;
  const old = staged("p", "v");
  const given = new Map(assigned.map(({ column }, index) => [column.name, asTypeOf(column, `p.n${index + 1}`).cast]));
  const rehashes = namesOf(shape.hashedColumns).some((name) => given.has(name));
  const value: Side = (column, index) =>
    rehashes && column.name === history.roles.hash_data?.name
      ? `NULL::${column.baseType}`
      : (given.get(column.name) ?? old(column, index));
  if (like) return `SELECT ${claimList(mending, "true", from, to, value)} FROM ${picked} p`;
  const changes = shape.valueColumns.map(
    (column, index) => given.has(column.name) && differs(column, value(column, index), old(column, index)),
  );
  const live = String(!correction.delete);
  return `SELECT ${claimList(mending, live, `greatest(p.start, ${from})`, `least(p.stop, ${to})`, value)}
FROM ${picked} p WHERE ${correction.delete ? "true" : anyOf(changes)}`;
}

/** What a moved version gives up goes to the version that touches it on that side. Where none does, the key is absent. */
function givenUpSql(mending: Mending, { from, to }: Bounds, key: KeyMatch, picked: string): string[] {
  const { history } = mending;
  const side = (touches: string, start: string, bound: string): string =>
    `SELECT ${claimList(mending, `${startOf(history, "t")} IS NOT NULL`, start, bound, named("t"))}
FROM ${picked} p LEFT JOIN ${qualified(history.name)} t
  ON ${allOf([matchKey(key, staged("p", "k"), named("t")), isLive(history, "t"), touches])}
WHERE ${start} < ${bound}`;
  return [
    side(`${endOf(history, "t")} = p.start`, "p.start", `least(p.stop, ${from})`),
    side(`${startOf(history, "t")} = p.stop`, `greatest(p.start, ${to})`, "p.stop"),
  ];
}
