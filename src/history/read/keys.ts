/** Keys as people give them: by their values, or by any text that they ever held. */
import { Refusal } from "../../refusal.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { exactText, textArray } from "../patch/staged-changes.ts";
import { comparableList, named, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { endOf, isOpen, periodIso, startOf } from "../table/periods.ts";
import type { History } from "../table/target.ts";

/** A key from its values in key order, or from `column=value` in any order. `\N` stands for NULL. */
export function keyFromWords(keyColumns: readonly Column[], words: readonly string[]): Cell[] {
  const byName = new Map<Column, string>();
  const inOrder: string[] = [];
  for (const word of words) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    const column = name === undefined ? undefined : matchColumn(keyColumns, name.trim());
    if (column && byName.has(column)) throw badKey(keyColumns, `${column.name} is given twice.`);
    if (column) byName.set(column, value);
    else inOrder.push(word);
  }
  if (words.length !== keyColumns.length) {
    throw badKey(keyColumns, `The key is ${namesOf(keyColumns).join(", ")}, but ${given(words.length)}.`);
  }
  return keyColumns.map((column) => cellOf(column, byName.get(column) ?? String(inOrder.shift())));
}

/** In a text column, the word NULL may be a value. */
export function cellOf(column: Column, word: string): Cell {
  return word === "\\N" || (word === "NULL" && column.category !== "S") ? null : word;
}

function given(count: number): string {
  return count === 0 ? "no value is given" : count === 1 ? "1 value is given" : `${count} values are given`;
}

export function badKey(keyColumns: readonly Column[], cause: string): Refusal {
  const example = keyColumns.map(({ name }) => `${name}=…`).join(" ");
  return new Refusal({
    code: "bad_key",
    cause,
    fix: `Give the values in key order, or as ${example}; \\N stands for NULL. To search all values, use --find TEXT.`,
  });
}

/** A key, and the latest version of it that holds the text. */
export interface FoundKey {
  readonly key: readonly Cell[];
  readonly column: string;
  readonly value: string;
  readonly from: string;
  /** Null while open. */
  readonly to: string | null;
}

export interface FoundKeys {
  readonly keyColumns: readonly string[];
  readonly timeZone: string;
  /** Whole values before parts of values, and key columns before the others. */
  readonly matches: readonly FoundKey[];
  /** Other keys may match too. */
  readonly more: boolean;
}

const MAX_KEYS = 100;
/** The scan stops after this many versions, so that a common word is found at once. */
const MAX_VERSIONS = 2000;
/** PostgreSQL's limit for one function call. */
const MAX_ARGUMENTS = 100;

/** The characters that values of a type category can be written with, where those are few. */
const ALPHABETS: Readonly<Record<string, RegExp>> = {
  N: /^([-+.\de]+|nan|-?infinity)$/i,
  D: /^([-+.:\d ]+( bc)?|-?infinity)$/i,
  B: /^[tf]$/i,
};

/** Keys by text that any of their versions holds in any column, whatever its case. */
export async function searchKeys(db: Connection, history: History, text: string): Promise<FoundKeys> {
  const columns = [...history.keyColumns, ...history.valueColumns].filter(
    (column) => column.baseType === "money" || (ALPHABETS[column.category]?.test(text) ?? true),
  );
  const pattern = anyCase(text);
  const search = (wanted: string): Promise<(FoundKey & { versions: number })[]> =>
    db.records(matchesSql(history, columns, wanted, text));
  const parts = await search(pattern);
  const stoppedEarly = parts[0]?.versions === MAX_VERSIONS;
  const wholes = stoppedEarly ? await search(`^${pattern}$`) : [];
  const matches = new Map<string, FoundKey>();
  for (const { versions: _, ...match } of [...wholes, ...parts]) {
    if (!matches.has(JSON.stringify(match.key))) matches.set(JSON.stringify(match.key), match);
  }
  return {
    keyColumns: namesOf(history.keyColumns),
    timeZone: history.timeZone,
    matches: [...matches.values()].slice(0, MAX_KEYS),
    more: stoppedEarly || matches.size > MAX_KEYS,
  };
}

/** A regular expression for the text in any case. ILIKE is slower, and folds only what the server's locale knows. */
function anyCase(text: string): string {
  return [...text]
    .map((character) => {
      const cases = new Set([character, character.toLowerCase(), character.toUpperCase()]);
      const letters = [...cases].filter((letter) => [...letter].length === 1);
      return letters.length > 1 ? `[${letters.join("")}]` : character.replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
    })
    .join("");
}

/**
 * A test that passes every matching row, at a quarter of the regular expression's cost: the row's values together
 * hold the longest part of the text whose case the C collation can fold.
 */
export function mayHold(columns: readonly Column[], text: string): string {
  const [part = ""] = text.split(/(?![A-Za-z])\p{Cased}/u).sort((a, b) => b.length - a.length);
  const groups = Array.from({ length: Math.ceil(columns.length / MAX_ARGUMENTS) }, (_, index) =>
    columns.slice(index * MAX_ARGUMENTS, (index + 1) * MAX_ARGUMENTS).map(named("t")),
  );
  return anyOf(
    groups.map(
      (values) => `strpos(lower(concat(${values.join(", ")}) COLLATE "C"), ${literal(part.toLowerCase())}) > 0`,
    ),
  );
}

function matchesSql(history: History, columns: readonly Column[], wanted: string, text: string): string {
  const { keyColumns } = history;
  const holds = (column: Column): string => `${exactText(`t.${ident(column.name)}`)} ~ ${literal(wanted)}`;
  const key = staged("h", "k");
  const keyOrder = comparableList(keyColumns, key);
  const keys = keyColumns.map(key).join(", ");
  return `
    WITH hits AS MATERIALIZED (
      SELECT ${stageAs(keyColumns, named("t"), "k").join(", ")}, ${textArray(columns, named("t"))} AS texts,
        ${startOf(history, "t")} AS start, CASE WHEN NOT ${isOpen(history, "t")} THEN ${endOf(history, "t")} END AS stop
      FROM ${qualified(history.name)} t WHERE ${isLive(history, "t")}
        AND CASE WHEN ${mayHold(columns, text)} THEN ${anyOf(columns.map(holds))} END
      LIMIT ${MAX_VERSIONS}
    ), best AS (
      SELECT DISTINCT ON (${keyOrder}) ${keys}, h.start, h.stop, c.name, c.value,
        c.value ~ ${literal(`^${anyCase(text)}$`)} AS whole, c.n <= ${columns.filter((column) => keyColumns.includes(column)).length} AS in_key
      FROM hits h, unnest(ARRAY[${namesOf(columns).map(literal).join(", ")}]::text[], h.texts) WITH ORDINALITY c (name, value, n)
      WHERE c.value ~ ${literal(wanted)}
      ORDER BY ${keyOrder}, whole DESC, h.start DESC, c.n
    )
    SELECT ${textArray(keyColumns, key)} AS key, h.name AS "column", h.value, ${periodIso("h.start")} AS "from",
      ${periodIso("h.stop")} AS "to", (SELECT count(*) FROM hits) AS versions
    FROM best h ORDER BY h.whole DESC, h.in_key DESC, ${keyOrder} LIMIT ${MAX_KEYS + 1}`;
}
