/** What yore itself keeps of a key: undo data, remembered events and the ledger's text. */
import { occurring, scrubberOf, type Telling, wordsOf } from "../../../text/scrub.ts";
import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { allOf, arrayLiteral, ident, literal, qualified } from "../../../warehouse/sql.ts";
import type { Cell, Connection } from "../../../warehouse/warehouse.ts";
import { ofTarget } from "../../ledger/find-ledger.ts";
import { exactText } from "../../patch/staged-changes.ts";
import { FINGERPRINT_STEP, fromText } from "../../patch/undo-data.ts";
import { mayHold } from "../../read/keys.ts";
import { keyIs, named } from "../../table/comparing.ts";
import type { History } from "../../table/target.ts";

/** What is erased. */
export interface Subject {
  readonly history: History;
  readonly key: readonly Cell[];
  /** Undefined for the whole key. */
  readonly columns: readonly Column[] | undefined;
}

/** The places in the batch `u` of undo data that hold the key. A batch of counts has too few lines to hold any. */
function placesSql({ history, key }: Subject): string {
  const { keyColumns, ledger } = history;
  const lines = keyColumns.map((_, index) => `u.entries[${index + 1}:${index + 1}]`);
  const isKey = keyIs(keyColumns, (column, index) => fromText(column, `e.k${index + 1}`), key);
  const names = keyColumns.map((_, index) => `k${index + 1}`);
  return `CASE WHEN u.run >= ${ledger.firstRun} AND array_length(u.entries, 1) > ${keyColumns.length}
  THEN ARRAY(SELECT place FROM unnest(${lines.join(", ")}) WITH ORDINALITY e(${names.join(", ")}, place) WHERE ${isKey}) END`;
}

/** The cells of the batch `u`, each with its `line` and `place`. Asking the array for its `width` would fetch it for each cell. */
const CELLS = `(SELECT value, (n - 1) / u.width + 1 AS line, (n - 1) % u.width + 1 AS place
  FROM unnest(u.entries) WITH ORDINALITY e(value, n)) cell`;

/** Takes the key out of every run's undo data, and notes under step -1 - n how many entries step n has lost. */
export function scrubUndoSql(subject: Subject): string[] {
  const { ledger } = subject.history;
  if (!ledger.undoExists) return [];
  const undo = qualified(ledger.undo);
  return [
    // That of an earlier table of this name may have another key, and no undo can use it. A first load keeps one
    // fingerprint of all its rows, which no longer holds.
    `DELETE FROM ${undo} WHERE run < ${ledger.firstRun} OR step = ${FINGERPRINT_STEP} AND array_length(entries, 1) = 1`,
    `WITH hit AS (DELETE FROM ${undo} u WHERE cardinality(${placesSql(subject)}) > 0
  RETURNING *, array_length(entries, 2) AS width, ${placesSql(subject)} AS places)
INSERT INTO ${undo} (run, step, entries)
SELECT run, step, (SELECT array_agg(values ORDER BY line) FROM (
    SELECT line, array_agg(value ORDER BY place) AS values FROM ${CELLS} WHERE place <> ALL (u.places) GROUP BY line) l)
  FROM hit u WHERE cardinality(places) < width
UNION ALL SELECT run, -1 - step, ARRAY[[cardinality(places)::text]] FROM hit`,
  ];
}

/** With `columns`, only digests, and the events that were ordered by one of the erased `values`, are forgotten. */
export function forgetSql({ history, key, columns }: Subject, values: readonly string[]): string[] {
  if (!history.ledger.memoryExists) return [];
  const isKey = keyIs(history.keyColumns, (_, index) => `m.k${index + 1}`, key);
  const which = allOf([isKey, columns && `(m.kind = 'corrected' OR m.rank && ${arrayLiteral(values)}::text[])`]);
  return [`DELETE FROM ${qualified(history.ledger.memory)} m WHERE ${which}`];
}

/** Whether anything but its rows knows of the key. */
export async function hasTraces(db: Connection, subject: Subject): Promise<boolean> {
  const { history, key } = subject;
  const { ledger, keyColumns } = history;
  const traces = [
    ledger.undoExists && `SELECT FROM ${qualified(ledger.undo)} u WHERE cardinality(${placesSql(subject)}) > 0`,
    ledger.memoryExists &&
      `SELECT FROM ${qualified(ledger.memory)} m WHERE ${keyIs(keyColumns, (_, index) => `m.k${index + 1}`, key)}`,
  ].filter(Boolean);
  return traces.length > 0 && (await db.query(`${traces.join(" UNION ALL ")} LIMIT 1`)).rowCount > 0;
}

/** The values that undo data holds of the key, by column. */
function undoneValuesSql(subject: Subject): string[] {
  const { ledger, keyColumns } = subject.history;
  if (!ledger.undoExists || !ledger.readable) return [];
  return [
    `SELECT r.undo #>> ARRAY['steps', (u.step - 1)::text, 'columns', (cell.line - ${keyColumns.length + 2})::text], cell.value
     FROM (SELECT *, array_length(entries, 2) AS width, ${placesSql(subject)} AS places FROM ${qualified(ledger.undo)} u WHERE step > 0 OFFSET 0) u
     JOIN ${qualified(ledger.runs)} r ON ${ofTarget(ledger, "r")} AND r.run = u.run, LATERAL ${CELLS}
     WHERE cardinality(u.places) > 0 AND cell.place = ANY (u.places) AND cell.line > ${keyColumns.length + 1}`,
  ];
}

/** Too short to name anyone, and too common in other text: a flag, a count, an amount, a day. */
export function isCommonplace(value: string): boolean {
  return /^(.{0,2}|true|false|-?\d{1,4}(\.\d+)?)$/s.test(value);
}

/**
 * The erased values by which free text could name the person: the key, and the values and words that no other key has.
 * To learn that may take a scan, so it is asked only of those that stand in the ledger or in one of `outside`.
 */
export async function tellingValues(db: Connection, subject: Subject, outside: readonly string[]): Promise<Telling> {
  const { history, key } = subject;
  const { keyColumns } = history;
  const columns = subject.columns ?? [...keyColumns, ...history.valueColumns];
  const [table, isKey] = [qualified(history.name), keyIs(keyColumns, named("t"), key)];
  const text = (column: Column): string => exactText(`t.${ident(column.name)}`);
  const stored = `SELECT v.* FROM ${table} t,
    unnest(${arrayLiteral(namesOf(columns))}::text[], ARRAY[${columns.map(text).join(", ")}]) v WHERE ${isKey}`;
  const { rows } = await db.query(
    `SELECT DISTINCT name, value FROM (${[stored, ...undoneValuesSql(subject)].map((sql) => `SELECT name, value COLLATE "C" FROM (${sql}) v(name, value)`).join(" UNION ALL ")}) v`,
  );
  // Undo data knows a column by its name of that time, so what it has under a name that is gone may be any column's.
  const names = namesOf(history.table.columns);
  const held = columns.map(({ name }) =>
    rows.flatMap(([of, value]) =>
      (of === name || !names.includes(of ?? name)) && value && !isCommonplace(value) ? value : [],
    ),
  );
  const texts = [...outside, ...(await ledgerTexts(db, history)).map(({ text }) => text)];
  const shared = async (candidates: readonly string[], isIn: (value: string) => string): Promise<string[]> => {
    const found: string[] = [];
    for (const value of occurring(candidates, texts)) {
      const other = `SELECT 1 FROM ${table} t WHERE ${isKey} IS NOT TRUE AND ${isIn(value)} LIMIT 1`;
      if ((await db.query(other)).rowCount > 0) found.push(value);
    }
    return found;
  };
  const common: Cell[] = [];
  for (const [index, column] of columns.entries()) {
    const isWholeKey = keyColumns.length === 1 && column === keyColumns[0];
    if (!isWholeKey)
      common.push(...(await shared(held[index] ?? [], (value) => `${text(column)} = ${literal(value)}`)));
  }
  // One part of a key of several, such as a country, need not be the person's alone.
  const ownKey = subject.columns ? [] : key.flatMap((value) => value ?? []).filter((value) => !common.includes(value));
  const own = held.map((values) => values.filter((value) => !common.includes(value)));
  const words = wordsOf(columns.flatMap((column, index) => (hasWords(column) && own[index]) || []));
  const wordy = [...keyColumns, ...history.valueColumns].filter(hasWords);
  const row = `lower(ROW(${wordy.map(named("t")).join(", ")})::text)`;
  const commonWords = await shared(
    words,
    (word) => `${mayHold(wordy, word)} AND ${row} ~ ${literal(`(?<![[:alnum:]])${word}(?![[:alnum:]])`)}`,
  );
  return {
    values: [...new Set([...ownKey, ...own.flat()])],
    words: words.filter((word) => !commonWords.includes(word)),
  };
}

function hasWords({ category, baseType }: Column): boolean {
  return "SAC".includes(category) || /^(jsonb?|xml|hstore)$/.test(baseType);
}

const LEDGER_TEXTS = ["scope", "source", "definition", "run_id", "shape #>> '{details,note}'", "loads::text"] as const;

interface LedgerText {
  readonly field: (typeof LEDGER_TEXTS)[number];
  readonly text: string;
  /** The runs that have it, as an array's text. */
  readonly runs: string;
}

async function ledgerTexts(db: Connection, { ledger }: History): Promise<LedgerText[]> {
  if (!ledger.readable) return [];
  const fields = LEDGER_TEXTS.map((field) => `(${literal(field)}, ${field})`);
  return db.records<LedgerText>(
    `SELECT field, text, array_agg(run)::text AS runs FROM ${qualified(ledger.runs)} r, LATERAL (VALUES ${fields.join(", ")}) f(field, text)
     WHERE ${ofTarget(ledger, "r")} AND text <> '' GROUP BY 1, 2`,
  );
}

/** Rewrites each text of the target's entries that holds one of the values. */
export async function scrubLedgerSql(db: Connection, history: History, telling: Telling): Promise<string[]> {
  const { ledger } = history;
  const found = await ledgerTexts(db, history);
  const texts = found.map(({ text }) => text);
  const [inCode, inProse] = [scrubberOf(telling, texts), scrubberOf(telling, texts, true)];
  return found.flatMap(({ field, text, runs }) => {
    const scrubbed = ["scope", "source", "definition"].includes(field) ? inCode : inProse;
    const value = field === "loads::text" ? withFilesScrubbed(text, scrubbed) : scrubbed(text);
    if (value === text) return [];
    const set = field.startsWith("shape")
      ? `shape = jsonb_set(shape, '{details,note}', to_jsonb(${literal(value)}::text))`
      : `${field.replace("::text", "")} = ${literal(value)}`;
    return `UPDATE ${qualified(ledger.runs)} r SET ${set} WHERE ${ofTarget(ledger, "r")} AND run = ANY (${literal(runs)}::bigint[])`;
  });
}

/** A run's loads, of which only the files' names are anyone's own text. */
function withFilesScrubbed(loads: string, scrubbed: (text: string) => string): string {
  return loads.replace(/(?<="file": )"(?:[^"\\]|\\.)*"/g, (name) => JSON.stringify(scrubbed(JSON.parse(name))));
}
