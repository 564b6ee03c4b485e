import { statSync } from "node:fs";
import type { Definition } from "../../definition/definition.ts";
import { knownKey, locateTarget } from "../../history/index.ts";
import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { ExaminedSource } from "./examine-source.ts";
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

/** The key of the existing target, else of a constraint, else the likeliest that is unique in the data. */
export async function suggestSourceKey(
  db: Connection,
  source: ExaminedSource,
  definition: Definition,
  scanLarge: boolean,
): Promise<KeySuggestion | undefined> {
  const { label, uniqueKeys } = source.described;
  const columns = source.described.columns.filter(
    (column) => !definition.excludeColumns.some((name) => matchColumn([column], name)),
  );
  const declared = [
    { names: await targetKey(db, definition), basis: "the target's key" },
    ...uniqueKeys.map((key) => ({
      names: key.columns,
      basis: key.primary ? "primary key" : `unique index ${key.name}`,
    })),
  ].flatMap(({ names, basis }) => {
    const key = names.flatMap((name) => matchColumn(columns, name) ?? []);
    return key.length > 0 && key.length === names.length ? [{ key, basis }] : [];
  });
  const suggest = (key: readonly Column[] | undefined, basis: string, verified: boolean): KeySuggestion | undefined =>
    key && { columns: namesOf(key), basis: declared.find((one) => one.key === key)?.basis ?? basis, verified };

  const candidates = [...declared.map(({ key }) => key), ...keyCandidates(columns, label)];
  const [likeliest] = candidates;
  if (!likeliest) return undefined;
  if (isProven(source, likeliest)) return suggest(likeliest, "", true);
  if (!scanLarge && isLargeFile(definition)) return suggest(likeliest, "its name", false);
  return source.read(namesOf(likeliest), async (relation) => {
    if (scanLarge || (await estimateRows(db, relation)) <= LARGE_ROWS) {
      return suggest(await firstUnique(db, relation, candidates), "unique in the data", true);
    }
    return suggest((await uniqueInSample(db, relation, candidates))[0], "unique in the first rows", false);
  });
}

export async function checkSourceKey(
  db: Connection,
  source: ExaminedSource,
  names: readonly string[],
): Promise<KeyCheck> {
  const { label, columns } = source.described;
  if (names.length === 0) throw new Refusal({ code: "no_key", cause: "The key is empty.", fix: "Choose a column." });
  const key = names.map((name): Column => {
    const column = matchColumn(columns, name);
    if (column) return column;
    const fix = suggestNearest(name, namesOf(columns));
    throw new Refusal({ code: "unknown_column", cause: `${label} has no column ${name}.`, fix });
  });
  if (isProven(source, key)) return { duplicates: 0, examples: [] };
  return source.read(names, (relation) => findDuplicates(db, relation, key));
}

function isProven({ described }: ExaminedSource, key: readonly Column[]): boolean {
  const names = namesOf(key);
  return described.uniqueKeys.some(({ proven, columns }) => proven && columns.every((name) => names.includes(name)));
}

function isLargeFile({ source }: Definition): boolean {
  return source.kind === "files" && source.paths.reduce((sum, path) => sum + statSync(path).size, 0) > LARGE_BYTES;
}

/** A draft's target may not be a history at all; the plan says so, and a key can be suggested all the same. */
async function targetKey(db: Connection, definition: Definition): Promise<readonly string[]> {
  try {
    return knownKey(await locateTarget(db, definition), {}) ?? [];
  } catch (error) {
    if (error instanceof Refusal && error.status === "refused") return [];
    throw error;
  }
}
