import type { Connection } from "../warehouse.ts";

export interface DatabaseDefaults {
  readonly timeZone: string;
  readonly dateStyle: string;
}

/**
 * What a session with no settings of its own would get. Call it before any SET. Where the client or the role overrides
 * a setting, the server's value is hidden from ordinary roles; initdb gives log_timezone the same one.
 */
export async function databaseDefaults(db: Connection): Promise<DatabaseDefaults> {
  const [files] = await db.records<{ readable: boolean }>(
    `SELECT has_table_privilege('pg_file_settings', 'SELECT')
       AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE') AS readable`,
  );
  const fromFile = `(SELECT setting FROM pg_file_settings f WHERE lower(f.name) = lower(s.name) ORDER BY seqno DESC LIMIT 1),`;
  const { rows } = await db.query(
    `SELECT coalesce(
       (SELECT substr(entry, strpos(entry, '=') + 1) FROM pg_db_role_setting, unnest(setconfig) entry
        WHERE setrole = 0 AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
          AND lower(split_part(entry, '=', 1)) = lower(s.name) ORDER BY setdatabase DESC LIMIT 1),
       CASE WHEN s.source NOT IN ('client', 'user', 'database user') THEN s.reset_val END,
       ${files?.readable ? fromFile : ""}
       CASE s.name WHEN 'TimeZone' THEN current_setting('log_timezone') ELSE s.boot_val END)
     FROM pg_settings s WHERE s.name IN ('DateStyle', 'TimeZone') ORDER BY s.name`,
  );
  return { dateStyle: String(rows[0]?.[0]), timeZone: String(rows[1]?.[0]) };
}
