import { statSync } from "node:fs";
import type { Definition } from "../../definition/definition.ts";
import { comparableList, isNamedLike, named } from "../../history/index.ts";
import { Refusal } from "../../refusal.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { columnsNamed, type ExaminedSource } from "./examine-source.ts";
import { keyCandidates } from "./key-candidates.ts";
import { estimateRows, findDuplicates, firstUnique, type KeyCheck, uniqueInSample } from "./unique-in-data.ts";

export interface KeySuggestion {
  readonly columns: string[];
  /** Where it comes from, for people: `primary key`. */
  readonly basis: string;
  /** A constraint, or a reading of all rows, shows that it is unique. */
  readonly verified: boolean;
}

const LARGE_ROWS = 1_000_000;
const LARGE_BYTES = 50_000_000;

/** Too large to be read whole unasked. */
export async function isLarge(source: ExaminedSource, { source: origin }: Definition): Promise<boolean> {
  if (origin.kind === "files") return origin.paths.reduce((sum, path) => sum + statSync(path).size, 0) > LARGE_BYTES;
  return (await source.read(({ db, relation }) => estimateRows(db, relation))) > LARGE_ROWS;
}

/** Those that say something of a row. A loader's own id for it is unique, and new at each load. */
export function tellingColumns({ described }: ExaminedSource, { excludeColumns }: Definition): Column[] {
  return described.columns.filter(
    (column) => !isNamedLike("stamp", column.name) && !excludeColumns.some((name) => matchColumn([column], name)),
  );
}

/** The key of the existing target, else of a constraint, else the likeliest that is unique in the data. */
export async function suggestSourceKey(
  source: ExaminedSource,
  definition: Definition,
  targetKey: readonly string[],
  large: boolean,
): Promise<KeySuggestion | undefined> {
  const { label, uniqueKeys } = source.described;
  const columns = tellingColumns(source, definition);
  const declared = [
    { names: targetKey, basis: "the target's key" },
    ...uniqueKeys.map((key) => ({
      names: key.columns,
      basis: key.primary ? "primary key" : `unique index ${key.name}`,
    })),
  ].flatMap(({ names, basis }) => {
    const key = names.flatMap((name) => matchColumn(columns, name) ?? []);
    return key.length > 0 && key.length === names.length ? [{ key, basis }] : [];
  });
  const candidates = [...declared.map(({ key }) => key), ...keyCandidates(columns, label)];
  const suggest = (key: readonly Column[] | undefined, basis: string, verified: boolean): KeySuggestion | undefined =>
    key && { columns: namesOf(key), basis: declared.find((one) => one.key === key)?.basis ?? basis, verified };

  const [likeliest] = candidates;
  if (!likeliest) return undefined;
  if (isProven(source, likeliest)) return suggest(likeliest, "", true);
  if (large && definition.source.kind === "files") return suggest(likeliest, "its name", false);
  return source.read(async ({ db, relation, file }) => {
    if (large) return suggest((await uniqueInSample(db, relation, candidates))[0], "unique in the first rows", false);
    if (declared.length === 0 && (await db.query(`SELECT FROM ${relation} s LIMIT 1`)).rowCount === 0)
      return suggest(likeliest, "its name", false);
    const inEachFile = candidates.map((key) => [...key, ...file]);
    const found = await firstUnique(db, relation, inEachFile);
    const basis = file.length > 0 ? "unique in every file" : "unique in the data";
    return suggest(found && candidates[inEachFile.indexOf(found as Column[])], basis, true);
  });
}

/** A key need only be unique within each snapshot, and in a log at each time and order. */
export async function checkSourceKey(
  source: ExaminedSource,
  { atColumn, eventTime, eventOrder }: Definition,
  names: readonly string[],
): Promise<KeyCheck> {
  if (names.length === 0) throw new Refusal({ code: "no_key", cause: "The key is empty.", fix: "Choose a column." });
  const key = columnsNamed(source, [...names, atColumn, eventTime, ...eventOrder]);
  if (isProven(source, key)) return { duplicates: 0, examples: [] };
  return source.read(({ db, relation, file }) => {
    if (!eventTime) return findDuplicates(db, relation, [...key, ...file]);
    const whole = comparableList(source.described.columns, named("s"));
    return findDuplicates(db, `(SELECT DISTINCT ON (${whole}) * FROM ${relation} s)`, key);
  });
}

function isProven({ described }: ExaminedSource, key: readonly Column[]): boolean {
  const names = namesOf(key);
  return described.uniqueKeys.some(({ proven, columns }) => proven && columns.every((name) => names.includes(name)));
}
