import type { Connection } from "../warehouse/warehouse.ts";

export interface ViewFacts {
  /** Row-level security applies to a table beneath the view. */
  readonly rowSecurity: boolean;
  /** It locks rows, or calls a function that could write or give another result each time. */
  readonly mayWrite: boolean;
}

// A view reads with its owner's rights unless it is security_invoker. Calls are taken from the stored query tree,
// because pg_depend leaves out built-in functions such as nextval. A STABLE function may call one that writes.
const FACTS = String.raw`
  WITH RECURSIVE me AS (SELECT oid FROM pg_roles WHERE rolname = current_user),
  beneath(relation, reader) AS (
    SELECT $1::oid, oid FROM me
    UNION
    SELECT d.refobjid, CASE
      WHEN (SELECT option_value::boolean FROM pg_options_to_table(v.reloptions) WHERE option_name = 'security_invoker')
      THEN (SELECT oid FROM me) ELSE v.relowner END
    FROM beneath b JOIN pg_class v ON v.oid = b.relation AND v.relkind = 'v'
      JOIN pg_rewrite r ON r.ev_class = v.oid AND r.ev_type = '1'
      JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
  ),
  trees AS (
    SELECT r.ev_action::text AS tree FROM pg_rewrite r JOIN pg_class v ON v.oid = r.ev_class AND v.relkind = 'v'
    WHERE r.ev_class IN (SELECT relation FROM beneath) AND r.ev_type = '1'
  )
  SELECT
    EXISTS (
      SELECT FROM beneath b JOIN pg_class t ON t.oid = b.relation JOIN pg_roles reader ON reader.oid = b.reader
      WHERE t.relrowsecurity AND NOT (reader.rolsuper OR reader.rolbypassrls)
        AND (t.relforcerowsecurity OR NOT pg_has_role(b.reader, t.relowner, 'USAGE'))
    ) AS "rowSecurity",
    EXISTS (SELECT FROM trees WHERE tree LIKE '%:hasForUpdate true%') OR EXISTS (
      SELECT FROM pg_proc
      WHERE oid = ANY (ARRAY(
          SELECT called[1]::oid FROM trees, regexp_matches(tree, ':(?:funcid|opfuncid|aggfnoid) (\d+)', 'g') called))
        AND (provolatile = 'v' OR pronamespace <> 'pg_catalog'::regnamespace
          AND prolang NOT IN (SELECT oid FROM pg_language WHERE lanname IN ('c', 'internal'))
          AND (provolatile = 's' OR prokind = 'a'))
    ) AS "mayWrite"`;

export async function viewFacts(db: Connection, oid: string): Promise<ViewFacts> {
  const [facts] = await db.records<ViewFacts>(FACTS, [oid]);
  return { rowSecurity: facts?.rowSecurity ?? false, mayWrite: facts?.mayWrite ?? false };
}
