import type { Definition } from "../definition/definition.ts";
import { findTarget, missingRights as rightsLacking } from "../history/index.ts";
import type { Problem } from "../refusal.ts";
import type { Context } from "./context.ts";

/** The rights that an apply would lack, without planning, and a schema that this role could use instead. */
export function missingRights(
  context: Context,
  definition: Definition,
): Promise<{ problems: Problem[]; writableSchema?: string }> {
  return context.warehouse.use("browse", context.signal, async (db) => {
    const needs = { removesRows: false, altersTable: false, installsPgcrypto: false };
    const problems = await rightsLacking(db, await findTarget(db, definition), needs);
    if (problems.length === 0) return { problems };
    const { rows } = await db.query(
      `SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
         AND has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE')
       ORDER BY nspname <> current_user, nspname = 'public', nspname LIMIT 1`,
    );
    return { problems, writableSchema: rows[0]?.[0] ?? undefined };
  });
}
