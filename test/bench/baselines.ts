/** What dbt's snapshot (check strategy, hard deletes) and BIS's timeline ask of the database. These are not the tools. */
import { keyOf, type Shape, valuesOf } from "./data.ts";

const sameKey = (shape: Shape) =>
  keyOf(shape)
    .map((name) => `s.${name} = t.${name}`)
    .join(" AND ");
const allOf = (shape: Shape, row: string) => [...keyOf(shape), ...valuesOf(shape)].map((name) => `${row}.${name}`);

function scdId(shape: Shape, time: string) {
  return `md5(${[...keyOf(shape).map((name) => `s.${name}`), time].map((part) => `coalesce(${part}::varchar, '')`).join(" || '|' || ")})`;
}

export function dbtFirstLoad(shape: Shape, day: string) {
  const time = `timestamp '${day}'`;
  return [
    `CREATE TABLE b.dbt AS SELECT s.*, ${scdId(shape, time)} AS dbt_scd_id, ${time} AS dbt_updated_at,
       ${time} AS dbt_valid_from, NULL::timestamp AS dbt_valid_to FROM b.src s`,
  ];
}

export function dbtLoad(shape: Shape, day: string) {
  const time = `timestamp '${day}'`;
  const [key] = keyOf(shape);
  const changed = valuesOf(shape)
    .map(
      (name) =>
        `s.${name} != t.${name} OR (s.${name} IS NULL AND t.${name} IS NOT NULL) OR (s.${name} IS NOT NULL AND t.${name} IS NULL)`,
    )
    .join(" OR ");
  return [
    "BEGIN",
    `CREATE TEMP TABLE staged ON COMMIT DROP AS
     WITH source AS (SELECT s.*, ${scdId(shape, time)} AS dbt_scd_id FROM b.src s),
       open AS (SELECT * FROM b.dbt WHERE dbt_valid_to IS NULL)
     SELECT 'insert' AS change, ${allOf(shape, "s")}, s.dbt_scd_id, NULL::timestamp AS dbt_valid_to
     FROM source s LEFT JOIN open t ON ${sameKey(shape)} WHERE t.${key} IS NULL OR ${changed}
     UNION ALL
     SELECT 'update', ${allOf(shape, "s")}, t.dbt_scd_id, ${time} FROM source s JOIN open t ON ${sameKey(shape)} WHERE ${changed}
     UNION ALL
     SELECT 'delete', ${allOf(shape, "s")}, t.dbt_scd_id, ${time}
     FROM open t LEFT JOIN source s ON ${sameKey(shape)} WHERE s.${key} IS NULL`,
    `UPDATE b.dbt t SET dbt_valid_to = s.dbt_valid_to FROM staged s
     WHERE s.dbt_scd_id = t.dbt_scd_id AND s.change IN ('update', 'delete') AND t.dbt_valid_to IS NULL`,
    `INSERT INTO b.dbt SELECT ${allOf(shape, "s")}, dbt_scd_id, ${time}, ${time}, NULL FROM staged s WHERE change = 'insert'`,
    "COMMIT",
  ];
}

export const createBis = [
  `CREATE TABLE b.bis (LIKE b.src, dwh_hash_pk varchar(130), dwh_hash_data varchar(130),
     dwh_effective_from timestamptz, dwh_effective_to timestamptz, dwh_effective_current boolean)`,
  "CREATE INDEX ON b.bis (dwh_hash_pk) WHERE dwh_effective_current",
];

/** Copy the source to a state table, hash every row, index the key's hash, and compare by the hashes. */
export function bisLoad(shape: Shape, day: string) {
  const hash = (columns: string[]) => `encode(digest(row(${columns})::text, 'sha1'), 'hex')`;
  const current = "t.dwh_hash_pk = s.dwh_hash_pk AND t.dwh_effective_current";
  return [
    "BEGIN",
    "CREATE TABLE b.state AS SELECT *, NULL::varchar(130) AS dwh_hash_pk, NULL::varchar(130) AS dwh_hash_data FROM b.src",
    `UPDATE b.state SET dwh_hash_pk = ${hash(keyOf(shape))}, dwh_hash_data = ${hash(valuesOf(shape))}`,
    "CREATE INDEX ON b.state (dwh_hash_pk)",
    "ANALYZE b.state",
    `UPDATE b.bis t SET dwh_effective_to = '${day}', dwh_effective_current = false WHERE dwh_effective_current
       AND NOT EXISTS (SELECT FROM b.state s WHERE t.dwh_hash_pk = s.dwh_hash_pk AND t.dwh_hash_data = s.dwh_hash_data)`,
    `INSERT INTO b.bis SELECT s.*, '${day}', NULL, true FROM b.state s WHERE NOT EXISTS (SELECT FROM b.bis t WHERE ${current})`,
    "DROP TABLE b.state",
    "COMMIT",
  ];
}

/** Reading both tables once, which nothing can beat. */
export function floor(shape: Shape) {
  return ["b.src", "b.yore"].map((table) => `SELECT count(${valuesOf(shape).at(-1)}) FROM ${table}`);
}
