/** Rows that the target's indexes or partitions would turn away, found before the review instead of after it. */
import { counted } from "../../text/count.ts";
import { sqlTokens } from "../../text/sql-tokens.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { printedIdent, printedName } from "../../warehouse/catalog/printed-name.ts";
import type { Scratch } from "../../warehouse/scratch.ts";
import { allOf, anyOf, displayIdent, displayName, ident, qualified } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { evidence, underOwnNames } from "../patch/evidence.ts";
import type { Patch } from "../patch/patch.ts";
import { keptRows } from "../patch/staged-changes.ts";
import { copyRows, keyNames, matchKey, rehearse, rowsOfKeys } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { comparable, comparableList, named, staged } from "../table/comparing.ts";

type Writing = Pick<Patch, "target" | "key" | "keys" | "steps" | "columns">;

interface Index {
  readonly name: string;
  readonly unique: boolean;
  /** Its columns and expressions, and its WHERE, as SQL. */
  readonly parts: readonly string[];
  readonly condition: string | null;
  readonly nullsEqual: boolean;
  readonly columns: readonly string[];
}

interface Storage {
  readonly indexes: readonly Index[];
  /** What each partition takes, as SQL; null for a table that has none. */
  readonly partitions: readonly string[] | null;
}

/** Of the rows that the written keys will have, as `t`, the ones that are turned away. */
interface Rule {
  readonly reads: string;
  offenders(copy: string): string;
  blocker(keys: string): Blocker;
}

const STORAGE = `
  SELECT ARRAY(
      SELECT json_build_object('name', x.relname, 'unique', indisunique, 'condition', pg_get_expr(indpred, indrelid),
        'parts', ARRAY(SELECT pg_get_indexdef(indexrelid, n, false) FROM generate_series(1, indnkeyatts) n),
        'columns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey)),
        'nullsEqual', to_jsonb(i) ->> 'indnullsnotdistinct' IS NOT DISTINCT FROM 'true')
      FROM pg_index i JOIN pg_class x ON x.oid = indexrelid
      WHERE indrelid = c.oid AND indisready AND x.relam = (SELECT oid FROM pg_am WHERE amname = 'btree')) AS indexes,
    CASE WHEN c.relkind = 'p' THEN ARRAY(
      SELECT coalesce(pg_get_partition_constraintdef(relid), 'true') FROM pg_partition_tree(c.oid) WHERE isleaf) END AS partitions
  FROM pg_class c WHERE c.oid = $1`;

export async function unstorableRows(
  db: Connection,
  scratch: Scratch,
  patch: Writing,
  leftOut: string | undefined,
): Promise<Blocker[]> {
  const { target, key, steps } = patch;
  if (steps.length === 0) return [];
  const storage = target.table && (await db.one<Storage>(STORAGE, [target.table.oid]));
  const keys = keptRows(patch.keys, leftOut);
  const indexesKey = storage?.indexes.some(({ columns }) => key.columns.every(({ name }) => columns.includes(name)));
  const blockers = (indexesKey ?? true) ? await longKeys(db, scratch, patch, keys) : [];
  const rules = storage
    ? [...uniqueRules(patch, storage, keys), ...partitionRules(patch, storage)].filter((rule) => canTell(patch, rule))
    : [];
  if (rules.length === 0) return blockers;

  const copy = scratch.sql("stored");
  await copyRows(db, target, patch.columns, copy, (list) => `SELECT ${list} FROM ${rowsOfKeys(target, key, keys)}`);
  await db.script(`ANALYZE ${copy}`);
  await rehearse(db, patch, { table: copy, leftOut });
  for (const rule of rules) {
    const shown = `SELECT DISTINCT ON (${comparableList(key.columns, named("t"))}) ${key.columns.map(named("t")).join(", ")} FROM (${rule.offenders(copy)}) t`;
    const table = scratch.sql(`turned_away_${++made}`);
    const { rowCount } = await db.query(`CREATE TABLE ${table} AS ${shown}`);
    const found = await evidence(
      db,
      target,
      key.columns,
      `SELECT * FROM ${table} t ORDER BY ${comparableList(key.columns, named("t"))}`,
    );
    if (found) blockers.push({ ...rule.blocker(`${counted(rowCount, "key")} (${found.examples})`), rows: found.rows });
  }
  await db.script(`DROP TABLE ${copy}`);
  return blockers;
}

/** A plan is judged anew whenever a key is left out, and the rows of its earlier blockers may still be on show. */
let made = 0;

/** A rehearsal computes no hash, default or generated column. */
function canTell({ target, steps }: Writing, { reads }: Rule): boolean {
  const words = new Set(sqlTokens(reads).map(({ text }) => text));
  const hashes = [target.roles.hash_key?.name, target.roles.hash_data?.name];
  const isWritten = (name: string): boolean =>
    !hashes.includes(name) && steps.every(({ op, values }) => op !== "add" || values.has(name));
  return namesOf(target.table?.columns ?? []).every(
    (name) => isWritten(name) || !(words.has(name) || words.has(ident(name))),
  );
}

function uniqueRules({ target, key }: Writing, { indexes }: Storage, keys: string): Rule[] {
  const { valid_from, valid_to, dbt_scd_id, row_id } = target.roles;
  const has = (index: Index, column?: { name: string }): boolean => index.columns.includes(column?.name ?? "");
  // A key's periods are kept apart, and the ids are made from them. An index on the key alone has its own blocker.
  const isKeptUp = (index: Index): boolean =>
    has(index, dbt_scd_id) ||
    has(index, row_id) ||
    (key.columns.every((column) => has(index, column)) &&
      (has(index, valid_from) || has(index, valid_to) || index.parts.length === key.columns.length)) ||
    index.name.endsWith("_4_open_key");
  return indexes
    .filter((index) => index.unique && !isKeptUp(index))
    .map(({ name, parts, condition, nullsEqual }) => {
      const held = allOf([condition ?? undefined, !nullsEqual && `num_nulls(${parts.join(", ")}) = 0`]);
      const entries = (rows: string, written: boolean, which: string = "true"): string =>
        `SELECT ${key.columns.map(named("t")).join(", ")}, ${written} AS yore_written, ${parts.map((part, index) => `${part} AS yore_${index}`).join(", ")}
         FROM ${rows} t WHERE ${held} AND ${which}`;
      const untouched = `NOT EXISTS (SELECT 1 FROM ${keys} c WHERE ${matchKey(key, staged("c", "k"), named("t"))})`;
      return {
        reads: [...parts, condition].join(" "),
        offenders: (copy) => `SELECT * FROM (
          SELECT *, count(*) OVER (PARTITION BY ${parts.map((_, index) => `yore_${index}`).join(", ")}) AS yore_twins
          FROM (${entries(copy, true)} UNION ALL ${entries(qualified(target.name), false, untouched)}) t
        ) t WHERE yore_written AND yore_twins > 1`,
        blocker: (examples) => ({
          code: "unique_violation",
          cause: `${displayIdent(name)} lets ${displayName(target.name)} hold each (${parts.join(", ")}) once${condition ? ` where ${condition}` : ""}, which would turn away rows of ${examples}.`,
          fix: `Mend the source, leave those keys out, or drop that constraint or index. In a history, one on values needs a WHERE that picks the open versions.`,
        }),
      };
    });
}

function partitionRules({ target }: Writing, { partitions }: Storage): Rule[] {
  if (!partitions) return [];
  const taken = anyOf(partitions.map((condition) => `(${condition})`));
  const rest = printedName({ ...target.name, name: `${target.name.name}_default` });
  return [
    {
      reads: taken,
      offenders: (copy) => `SELECT * FROM ${copy} WHERE ${taken} IS NOT TRUE`,
      blocker: (examples) => ({
        code: "no_partition",
        cause: `No partition of ${displayName(target.name)} would take the rows of ${examples}.`,
        fix: `Create the one that is missing, or one for all other rows: CREATE TABLE ${rest} PARTITION OF ${printedName(target.name)} DEFAULT;`,
      }),
    },
  ];
}

/** An index entry holds 2,704 bytes. Whether a longer key compresses to that, only the server can tell. */
const SURELY_FITS = 2400;

async function longKeys(db: Connection, scratch: Scratch, { target, key }: Writing, keys: string): Promise<Blocker[]> {
  const side = staged("c", "k");
  const unbounded = key.columns.filter(
    ({ baseType }) => !/^(smallint|integer|bigint|uuid|date|time|boolean)[ a-z]*$/.test(baseType),
  );
  const sizes = unbounded.map(
    (column) => `coalesce(octet_length(${side(column, key.columns.indexOf(column))}::text), 0)`,
  );
  const long = `${keys} c WHERE ${sizes.join(" + ")} > ${SURELY_FITS}`;
  if (sizes.length === 0 || (await db.query(`SELECT FROM ${long} LIMIT 1`)).rowCount === 0) return [];
  const trial = scratch.sql("long_keys");
  const values = key.columns.map((column, index) => `${comparable(column, side(column, index))} AS k${index + 1}`);
  try {
    await db.savepoint(() =>
      db.script(`CREATE TABLE ${trial} AS SELECT ${values.join(", ")}, now() AS start FROM ${long};
        CREATE INDEX ON ${trial} (${keyNames(key.columns).join(", ")}, start); DROP TABLE ${trial}`),
    );
    return [];
  } catch (error) {
    if (!(error instanceof SqlError && error.sqlState === "54000")) throw error;
  }
  const longest = `SELECT ${underOwnNames(key.columns, side).join(", ")} FROM ${long} ORDER BY ${sizes.join(" + ")} DESC`;
  const found = await evidence(db, target, key.columns, longest);
  return [
    {
      code: "key_too_long",
      cause: `A key is too long for an index of ${displayName(target.name)}, whose entries hold about 2,700 bytes (${found?.examples.slice(0, 60)}…).`,
      fix: `Leave it out, or key the history by a hash, in a query: md5(${printedIdent(unbounded[0]?.name ?? "")}::text).`,
      rows: found?.rows,
    },
  ];
}
