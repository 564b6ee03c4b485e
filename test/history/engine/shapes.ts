/** Every layout, and tables of other makes, for the property tests to load. */
import fc from "fast-check";
import { layouts } from "../../../src/history/table/layouts.ts";
import { literal } from "../../../src/warehouse/sql.ts";
import { cluster, type TestDatabase } from "../../support/database.ts";
import { type Row, type Rules, tableRows, type Version } from "./model.ts";
import { day, type Workshop, workshop } from "./workshop.ts";

const COLUMNS = "id text, a text, b int, note text, tag text";

export interface Shape {
  name: string;
  options: Record<string, unknown>;
  /** The technical columns of an existing target. */
  table?: string;
  /** Role to column, of the roles that the model can tell. */
  roles: Record<string, string>;
  ids?: boolean;
  /** With inclusive ends: the interval from a stored end to the next start. */
  step?: string;
}

const rolesOf = (layout, ...roles: string[]) =>
  Object.fromEntries(["valid_from", "valid_to", ...roles].map((role) => [role, layouts[layout].columns[role].name]));

export const shapes: Shape[] = [
  { name: "standard", options: {}, roles: rolesOf("standard", "reason_start", "reason_end") },
  { name: "bis", options: { layout: "bis" }, roles: rolesOf("bis", "reason_start", "reason_end", "is_current") },
  {
    name: "datasqill",
    options: { layout: "datasqill" },
    roles: rolesOf("datasqill", "is_current", "is_latest", "is_deleted"),
  },
  { name: "dbt", options: { layout: "dbt" }, roles: rolesOf("dbt"), ids: true },
  {
    name: "dbt with tombstones",
    options: { end_of_time: "9999-12-31" },
    table:
      "dbt_scd_id text UNIQUE, dbt_updated_at timestamp, dbt_valid_from timestamp, dbt_valid_to timestamp, dbt_is_deleted text",
    roles: rolesOf("dbt", "is_deleted"),
    ids: true,
  },
  {
    name: "surrogate key and dates",
    options: { end_of_time: "infinity" },
    table:
      "sk bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, valid_from date, valid_to date NOT NULL, reason_start text, reason_end text",
    roles: rolesOf("standard", "reason_start", "reason_end"),
    ids: true,
  },
  { name: "dlt", options: { layout: "dlt" }, roles: rolesOf("dlt"), ids: true },
  { name: "fivetran", options: { layout: "fivetran" }, roles: rolesOf("fivetran", "is_current"), step: "1 ms" },
  {
    name: "inclusive dates with unmapped flags",
    options: { period_end: "inclusive" },
    table:
      "valid_from date, valid_to date NOT NULL, is_current boolean DEFAULT true, is_deleted boolean DEFAULT false, CHECK (valid_from <= valid_to)",
    roles: { ...rolesOf("standard"), is_current: "is_current", is_deleted: "is_deleted" },
    step: "1 day",
  },
];

const OPTIONAL = {
  is_current: "boolean",
  is_latest: "char(1)",
  is_deleted: "smallint",
  reason_start: "text",
  reason_end: "char(1)",
};

/** Any choice of the optional columns, under other names. */
export const anyColumns = fc.subarray(Object.keys(OPTIONAL)).map((chosen): Shape => {
  const roles = {
    valid_from: "since",
    valid_to: "till",
    ...Object.fromEntries(chosen.map((role) => [role, `my_${role}`])),
  };
  return {
    name: "optional columns",
    options: { columns: roles, flags: { is_latest: ["J", "N"] }, time_zone: "Asia/Tokyo" },
    table: ["since timestamp", "till timestamp", ...chosen.map((role) => `my_${role} ${OPTIONAL[role]}`)].join(", "),
    roles,
  };
});

export const everyShape = [
  ...shapes.map((shape) => [shape.name, fc.constant(shape)]),
  ["optional columns", anyColumns],
] as [string, fc.Arbitrary<Shape>][];

export const anyRules = fc.record({ withDelete: fc.boolean(), ignore: fc.boolean(), inplace: fc.boolean() });

/** Citus cannot place a row whose distribution column is NULL. */
export const lastKey = cluster ? "k4" : null;

const mostly = <T>(usual: T, ...others: T[]) => fc.constantFrom(usual, usual, usual, ...others);
const anyRow = fc.record({
  id: fc.constantFrom("k1", "k2", "k3", "", lastKey),
  a: fc.constantFrom("x", "x", "y", null),
  b: mostly<string | null>("1", null),
  note: mostly("n", "m"),
  tag: mostly("t", "u"),
});
const anySnapshot = fc.uniqueArray(anyRow, { selector: (row) => row.id, maxLength: 5, size: "max" });

/** Snapshots of days 1, 2, …, some empty and some the same as the one before. */
export const anySnapshots = fc
  .array(fc.oneof({ arbitrary: anySnapshot, weight: 6 }, fc.constant([]), fc.constant("same")), {
    minLength: 2,
    maxLength: 6,
    size: "max",
  })
  .map((steps) => {
    const snapshots: Row[][] = [];
    for (const step of steps) snapshots.push(step === "same" ? (snapshots.at(-1) ?? []) : (step as Row[]));
    return snapshots;
  });

export function setUp(db: TestDatabase, shape: Shape, rules: Rules) {
  return workshop(
    db,
    `CREATE TABLE $s.src (${COLUMNS}); CREATE TABLE $s.dated (day date, ${COLUMNS});
     ${shape.table ? `CREATE TABLE $s.hist (${COLUMNS}, ${shape.table})` : ""}`,
    {
      ...shape.options,
      with_delete: rules.withDelete,
      ignore_columns: rules.ignore ? ["note"] : [],
      inplace_columns: rules.inplace ? ["tag"] : [],
    },
  );
}

const tuple = (row: Row) => [row.id, row.a, row.b, row.note, row.tag].map(literal).join(", ");

export function fillSource(shop: Workshop, rows: Row[]) {
  return shop.exec(`DELETE FROM $s.src; ${rows.map((row) => `INSERT INTO $s.src VALUES (${tuple(row)});`).join("")}`);
}

/** Replays snapshots, each given with its day. */
export async function replay(shop: Workshop, snapshots: [number, Row[]][], options = {}, more = {}) {
  const inserts = snapshots.flatMap(([at, rows]) =>
    rows.map((row) => `INSERT INTO $s.dated VALUES ('${day(at)}', ${tuple(row)});`),
  );
  await shop.exec(`DELETE FROM $s.dated; ${inserts.join("")}`);
  return shop.apply({ atColumn: "day", ...options }, { source: "$s.dated", ...more });
}

/** The target's rows and the model's, in one form. */
export async function sideBySide(shop: Workshop, shape: Shape, history: Version[], columns: string[]) {
  const { valid_from, valid_to, ...marks } = shape.roles;
  const dayOf = (column: string) => `CASE WHEN ${column} < '9000-01-01' THEN extract(day FROM ${column}::date) END`;
  const mark = ([role, column]: string[]) =>
    role.startsWith("is_") ? `(${column}::text IN ('true', 'True', 'Y', 'J', '1'))::text` : `${column}::text`;
  const stored = await shop.rows(
    `SELECT ${[...columns, dayOf(valid_from), dayOf(shape.step ? `(${valid_to} + interval '${shape.step}')` : valid_to), ...Object.entries(marks).map(mark)]} FROM $s.hist`,
  );
  const modelled = tableRows(history, "is_deleted" in marks).map((row) =>
    [...columns, "from", "to", ...Object.keys(marks)].map((name) => (row[name] === null ? null : String(row[name]))),
  );
  return [stored, modelled].map((rows) => rows.map((row) => JSON.stringify(row)).sort());
}

export function property<T>(seed: number, arbitrary: fc.Arbitrary<T>, check: (value: T) => Promise<void>) {
  const numRuns = Number(process.env.YORE_TEST_RUNS ?? 16);
  return fc.assert(fc.asyncProperty(arbitrary, check), { seed, numRuns, endOnFailure: true });
}
