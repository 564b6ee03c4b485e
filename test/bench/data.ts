/** Generated customers, and a day's changes to them. */

export interface Shape {
  keys: number;
  /** Columns beside the key. */
  width: number;
  key: "integer" | "uuid" | "text pair";
  order: "key" | "random";
  /** The percentage of keys that change in a round: five eighths updated, the rest deleted or new. */
  changed: number;
  /** Versions of each key. */
  depth: number;
  source: "table" | "keyed table" | "view" | "query";
  layout: "standard" | "bis" | "datasqill" | "dbt";
}

export const usual: Shape = {
  keys: 1_000_000,
  width: 10,
  key: "integer",
  order: "key",
  changed: 1.6,
  depth: 1,
  source: "table",
  layout: "standard",
};

const KEYS = {
  integer: { id: "n" },
  uuid: { id: "md5(n::text)::uuid" },
  "text pair": { region: "'region-' || n % 40", code: "'C-' || lpad(n::text, 9, '0')" },
};

const VALUES = [
  "n % 1000",
  "'Customer ' || n",
  "'customer' || n || '@example.org'",
  "(ARRAY['bronze', 'silver', 'gold'])[1 + n % 3]",
  "CASE WHEN n % 17 <> 0 THEN 'City ' || n % 4000 END",
  "(n % 100000 / 100.0)::numeric(12,2)",
  "date '1960-01-01' + n % 16000",
  "n % 2 = 0",
  "timestamp '2020-01-01' + n * interval '1 second'",
  "n % 900 || ' Long Street'",
];

export const keyOf = (shape: Shape) => Object.keys(KEYS[shape.key]);
export const valuesOf = (shape: Shape) => Array.from({ length: shape.width }, (_, index) => `c${index}`);

export function rowsSql(shape: Shape, first: number, last: number) {
  const key = Object.entries(KEYS[shape.key]).map(([name, value]) => `${value} AS ${name}`);
  const values = valuesOf(shape).map((name, index) => `${VALUES[index % VALUES.length]} AS ${name}`);
  return `SELECT ${[...key, ...values]} FROM generate_series(${first}, ${last}) n`;
}

export function createSource(shape: Shape) {
  return [
    `CREATE TABLE b.src AS ${rowsSql(shape, 1, shape.keys)}`,
    ...(shape.source === "keyed table" ? [`ALTER TABLE b.src ADD PRIMARY KEY (${keyOf(shape)})`] : []),
    "CREATE VIEW b.src_view AS SELECT * FROM b.src",
  ];
}

/** The source is written anew, as a feed would, so that it holds no dead rows. */
export function changeSource(shape: Shape, round: number) {
  const drawn = `abs(hashtextextended(concat(${keyOf(shape)}), ${round}) % 1000000) / 10000.0`;
  const [updated, deleted] = [(shape.changed * 5) / 8, (shape.changed * 3) / 16];
  const added = Math.round((shape.keys * deleted) / 100);
  const first = shape.keys + (round - 1) * added + 1;
  const columns = [...keyOf(shape), `c0 + (${drawn} < ${updated})::int AS c0`, ...valuesOf(shape).slice(1)];
  return [
    `CREATE TEMP TABLE next AS SELECT ${columns} FROM b.src WHERE ${drawn} < ${100 - deleted}
     UNION ALL ${rowsSql(shape, first, first + added - 1)}`,
    "TRUNCATE b.src",
    `INSERT INTO b.src SELECT * FROM next ${shape.order === "random" ? "ORDER BY random()" : ""}`,
    "DROP TABLE next",
  ];
}

export function definitionOf(shape: Shape) {
  const source = { view: { source: "b.src_view" }, query: { query: "SELECT * FROM b.src WHERE c0 >= 0" } }[
    shape.source
  ];
  return {
    target: "b.yore",
    ...(source ?? { source: "b.src" }),
    key_columns: keyOf(shape),
    layout: shape.layout,
    with_delete: true,
  };
}

/** Gives each key older, closed versions. `overrides` has the technical columns of such a row, as SQL over `age`. */
export function deepen(shape: Shape, table: string, from: string, to: string, overrides: Record<string, string> = {}) {
  const columns = {
    [from]: `${from} - age * interval '1 day'`,
    [to]: `${from} - (age - 1) * interval '1 day'`,
    ...overrides,
  };
  const copied = [...keyOf(shape), ...valuesOf(shape).slice(1)];
  return `INSERT INTO ${table} (${copied}, c0, ${Object.keys(columns)})
    SELECT ${copied}, -age, ${Object.values(columns)} FROM generate_series(1, ${shape.depth - 1}) age, ${table}`;
}
