/** Columns that say something about their row: when it last changed, that it is deleted, when it was copied. */
import { isTime, layouts, named, namedLike } from "../../history/index.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayIdent, literal } from "../../warehouse/sql.ts";
import type { SourceRows } from "./examine-source.ts";
import type { Suggestion } from "./suggestion.ts";

/** Neither a stand-in for "never" nor a plan for the future. */
const isRealTime = (value: string): string => `${value} BETWEEN '1971-01-01' AND now() + '1 day'`;

export async function suggestUpdatedAt(rows: SourceRows, columns: readonly Column[]): Promise<Suggestion | undefined> {
  const [column, rival] = namedLike("updated", columns).filter(isTime);
  if (!column) return undefined;
  const facts = await rows.db.one<{ real: boolean | null }>(
    `SELECT bool_and(${isRealTime(named("s")(column, 0))}) AS real FROM ${rows.relation} s`,
  );
  const doubt = rival ? `${rival.name} may too` : facts.real === false && "some of its times are far past or ahead";
  const why = `${column.name} ${doubt ? `may say when each row last changed, but ${doubt}` : "says when each row last changed, so versions start then"}.`;
  return { options: { updated_at: column.name }, why, sure: !doubt };
}

/** In lower case: the false value, then the true one. */
const flagWords: readonly (readonly [string, string])[] = [
  ["false", "true"],
  ["0", "1"],
  ["n", "y"],
  ["f", "t"],
  ["no", "yes"],
  ["n", "j"],
];

/** A column's values as text, or none where it has more than a few. */
export async function fewValues({ db, relation }: Omit<SourceRows, "file">, column: Column): Promise<string[]> {
  const value = named("s")(column, 0);
  const { rows } = await db.query(
    `SELECT DISTINCT ${value}::text FROM ${relation} s WHERE ${value} IS NOT NULL LIMIT 9`,
  );
  return rows.length > 8 ? [] : rows.map(([text]) => text as string).sort();
}

/** One of a family of words, as the data spells it, or as it would. */
export function spelledLike(word: string, values: readonly string[]): string {
  const [sample = word] = values;
  const seen = values.find((value) => value.toLowerCase() === word);
  if (seen || sample === sample.toLowerCase()) return seen ?? word;
  return sample === sample.toUpperCase() ? word.toUpperCase() : word.charAt(0).toUpperCase() + word.slice(1);
}

/** A column's true and false value, if all its values are of one such pair. */
export async function flagValues(
  rows: Omit<SourceRows, "file">,
  column: Column,
): Promise<[string, string] | undefined> {
  const values = await fewValues(rows, column);
  const pair = flagWords.find((words) => values.every((value) => words.includes(value.toLowerCase())));
  if (!pair || values.length === 0 || values.length > new Set(values.map((value) => value.toLowerCase())).size)
    return undefined;
  return [spelledLike(pair[1], values), spelledLike(pair[0], values)];
}

export async function suggestSoftDelete(rows: SourceRows, columns: readonly Column[]): Promise<Suggestion | undefined> {
  const marks = namedLike("deleted", columns);
  const column = marks.find((mark) => !isTime(mark)) ?? marks[0];
  if (!column) return undefined;
  const name = displayIdent(column.name);
  let condition = isTime(column) ? `${name} IS NOT NULL` : name;
  if (!isTime(column) && column.category !== "B") {
    const [yes] = (await flagValues(rows, column)) ?? [];
    if (yes === undefined) return undefined;
    condition = `${name} = ${column.category === "N" ? yes : literal(yes)}`;
  }
  const facts = await rows.db.one<{ plausible: boolean }>(
    `SELECT count(*) FILTER (WHERE ${condition}) * 2 <= count(*)
       AND ${isTime(column) ? `bool_and(${isRealTime(name)}) IS NOT FALSE` : "true"} AS plausible FROM ${rows.relation} s`,
  );
  const why = facts.plausible
    ? `${column.name} marks deleted rows, so they end their key's history.`
    : `${column.name} may mark deleted rows, but it marks most of them, or at times that cannot be.`;
  return { options: { deleted_when: condition }, why, sure: facts.plausible };
}

export function suggestIgnored(columns: readonly Column[]): Suggestion | undefined {
  const stamps = namesOf(namedLike("stamp", columns));
  if (stamps.length === 0) return undefined;
  const why = `The loader writes ${stamps.join(", ")}, so a change there alone opens no version.`;
  return { options: { ignore_columns: stamps }, why, sure: true };
}

/** A source may bring a valid_from of its own, which is data like any other. */
export function suggestRoleNames(columns: readonly Column[]): Suggestion | undefined {
  const clashes = Object.values(layouts.standard.columns).flatMap(({ name }) =>
    matchColumn(columns, name) ? name : [],
  );
  if (clashes.length === 0) return undefined;
  const roles = clashes.some((name) => name.startsWith("valid_")) ? ["valid_from", "valid_to", ...clashes] : clashes;
  const renamed = Object.fromEntries(roles.map((role) => [role, `history_${role.replace("valid_", "")}`]));
  const why = `The source has ${clashes.join(", ")} of its own, so the history's columns get other names.`;
  return { options: { columns: renamed }, why, sure: true };
}
