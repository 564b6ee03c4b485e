/** The rights that an apply needs, checked while planning so that no one learns of them after the review. */

import { type Problem, Refusal } from "../../refusal.ts";
import { defaultSequencesSql } from "../../warehouse/catalog/describe-table.ts";
import { displayIdent, displayName, literal } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { WRITER_RIGHTS } from "../ledger/access.ts";
import type { Target } from "../table/target.ts";

export interface Needs {
  readonly removesRows: boolean;
  readonly altersTable: boolean;
  readonly installsPgcrypto: boolean;
  /** It adds to the memory, or deletes from it. */
  readonly remembers?: boolean;
}

/** Planning stages its changes in temporary tables. */
export async function requireTemp(db: Connection): Promise<void> {
  const [found] = await db.records<{ standby: boolean; readOnly: boolean; temp: boolean; grant: string }>(
    `SELECT pg_is_in_recovery() AS standby, current_setting('transaction_read_only')::boolean AS "readOnly",
       has_database_privilege(current_database(), 'TEMP') AS temp,
       format('GRANT TEMP ON DATABASE %I TO %I', current_database(), current_user) AS grant`,
  );
  const need = "a plan is staged in temporary tables.";
  if (found?.standby) {
    const fix = "Connect to the primary. timeline, asof, diff and check work here.";
    throw new Refusal({ code: "standby", cause: `This server is a standby, and ${need}`, fix });
  }
  if (found?.readOnly) {
    const fix = "Connect with options=-cdefault_transaction_read_only=off; a plan changes nothing that lasts.";
    throw new Refusal({ code: "read_only", cause: `This role's transactions are read-only, and ${need}`, fix });
  }
  if (!found?.temp) {
    throw new Refusal({
      code: "no_temp_right",
      cause: `This role lacks the TEMP right, and ${need}`,
      fix: `Ask for: ${found?.grant};`,
    });
  }
}

function namespace(schema: string): string {
  return `(SELECT oid FROM pg_namespace WHERE nspname = ${literal(schema)})`;
}

/** Each row is a right that the role lacks, in the words of GRANT. */
function lackingSql({ name, table, ledger }: Target, needs: Needs): string[] {
  const unless = (has: string, right: string): string => `SELECT ${right} WHERE NOT ${has}`;
  const onDatabase = "'CREATE ON DATABASE ' || quote_ident(current_database())";
  const mayCreateInDatabase = "has_database_privilege(current_database(), 'CREATE')";
  const onSchema = (schema: string, right: string): string =>
    unless(
      `has_schema_privilege(${namespace(schema)}, '${right}')`,
      literal(`${right} ON SCHEMA ${displayIdent(schema)}`),
    );
  const onTable = (relation: typeof name, exists: boolean, rights: readonly string[]): string[] => {
    const oid = `(SELECT oid FROM pg_class WHERE relnamespace = ${namespace(relation.schema)} AND relname = ${literal(relation.name)})`;
    const existing = rights.map((right) =>
      unless(`has_table_privilege(${oid}, '${right}')`, literal(`${right} ON ${displayName(relation)}`)),
    );
    const created = [
      onSchema(relation.schema, "CREATE"),
      unless(`(${namespace(relation.schema)} IS NOT NULL OR ${mayCreateInDatabase})`, onDatabase),
    ];
    return [onSchema(relation.schema, "USAGE"), ...(exists ? existing : created)];
  };
  const sequences = `SELECT 'USAGE ON SEQUENCE ' || seqrelid::regclass FROM (${defaultSequencesSql(table?.oid ?? "0")} OFFSET 0) s
    WHERE NOT has_sequence_privilege(seqrelid, 'USAGE, UPDATE')`;
  return [
    ...onTable(name, table !== undefined, ["INSERT", "UPDATE", ...(needs.removesRows ? ["DELETE"] : [])]),
    ...onTable(ledger.runs, ledger.runsExist, WRITER_RIGHTS.runs),
    ...onTable(ledger.undo, ledger.undoExists, WRITER_RIGHTS.undo),
    ...(needs.remembers ? onTable(ledger.memory, ledger.memoryExists, WRITER_RIGHTS.memory) : []),
    sequences,
  ];
}

export async function missingRights(db: Connection, target: Target, needs: Needs): Promise<Problem[]> {
  const [found] = await db.records<{ role: string; lacking: string[]; owns: boolean; mayInstall: boolean }>(
    `SELECT current_user AS role, ARRAY(${lackingSql(target, needs).join(" UNION ")} ORDER BY 1) AS lacking,
       coalesce((SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = ${target.table?.oid ?? 0}), true) AS owns,
       has_database_privilege(current_database(), 'CREATE')
         ${needs.installsPgcrypto ? "AND EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pgcrypto')" : ""} AS "mayInstall"`,
  );
  const role = displayIdent(String(found?.role));
  const problems: Problem[] = [];
  const lacks = (cause: string, fix: string): number => problems.push({ code: "missing_right", cause, fix });
  if (found?.lacking.length) {
    lacks(
      `To apply this, ${role} lacks ${found.lacking.join(", ")}.`,
      `\`yore ddl DEF --grant ${role}\` prints what the owner must run.`,
    );
  }
  if (needs.altersTable && !found?.owns) {
    lacks(
      `Only the owner of ${displayName(target.name)} can add or drop a column, and ${role} is not.`,
      "Have the owner run this. For a load, the ALTER TABLE that `yore ddl DEF` prints is enough.",
    );
  }
  if (needs.installsPgcrypto && !found?.mayInstall) {
    lacks(
      `The hashes need the pgcrypto extension, which ${role} cannot install.`,
      "Have the database's owner run: CREATE EXTENSION pgcrypto;",
    );
  }
  return problems;
}
