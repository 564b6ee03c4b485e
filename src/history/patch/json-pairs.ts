import { literal } from "../../warehouse/sql.ts";
import type { JsonPath } from "./change.ts";

export const isJson = (baseType: string): boolean => /^(pg_catalog\.)?jsonb?$/.test(baseType);

/** The part of a document at a path. It is NULL where there is none. */
export function partAt(document: string, path: JsonPath): string {
  return path.reduce(
    (part: string, step) => `(${part} -> ${typeof step === "number" ? step : literal(step)})`,
    `(${document})::jsonb`,
  );
}

/**
 * From a query of `old` and `new` documents, a row for each path at which they differ: `path`, and both parts as text.
 * It goes down as long as both sides are objects, or both arrays.
 */
export function differingPartsSql(documents: string): string {
  const both = (type: string): string => `(jsonb_typeof(p.old) = '${type}' AND jsonb_typeof(p.new) = '${type}')`;
  return `WITH RECURSIVE parts (path, old, new) AS (
      SELECT '[]'::jsonb, old::jsonb, new::jsonb FROM (${documents}) d
      UNION ALL
      SELECT p.path || s.step, s.old, s.new FROM parts p, LATERAL (
        SELECT to_jsonb(name), p.old -> name, p.new -> name
        FROM jsonb_object_keys(CASE WHEN ${both("object")} THEN p.old || p.new END) name
        UNION ALL
        SELECT to_jsonb(i), p.old -> i, p.new -> i FROM generate_series(0,
          CASE WHEN ${both("array")} THEN greatest(jsonb_array_length(p.old), jsonb_array_length(p.new)) - 1 END) i
      ) s (step, old, new)
      WHERE s.old IS DISTINCT FROM s.new
    )
    SELECT path, old::text COLLATE "C" AS old, new::text COLLATE "C" AS new FROM parts p
    WHERE (${both("object")} OR ${both("array")}) IS NOT TRUE`;
}
