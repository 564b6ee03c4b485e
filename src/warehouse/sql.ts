/** All quoting of names and values for SQL lives here. */

export interface TableName {
  readonly schema: string;
  readonly name: string;
}

export function ident(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A text literal that means the same whatever standard_conforming_strings is. */
export function literal(value: string | null): string {
  if (value === null) return "NULL";
  const quoted = `'${value.replaceAll("'", "''")}'`;
  return value.includes("\\") ? `E${quoted.replaceAll("\\", "\\\\")}` : quoted;
}

/** An array as one literal, which the server reads far sooner than a long ARRAY[…]. The caller casts it. */
export function arrayLiteral(values: readonly (string | number)[]): string {
  return literal(`{${values.map((value) => `"${String(value).replace(/["\\]/g, "\\$&")}"`).join(",")}}`);
}

export function qualified(table: TableName): string {
  return `${ident(table.schema)}.${ident(table.name)}`;
}

/** A name as a person would type it: quoted only where folding would change it. For display, not for SQL. */
export function displayIdent(name: string): string {
  return /^[a-z_][a-z0-9_$]*$/.test(name) ? name : ident(name);
}

export function displayName(table: TableName): string {
  return `${displayIdent(table.schema)}.${displayIdent(table.name)}`;
}

/** A user's condition or query in brackets. The line break ends a trailing `--` comment. */
export function embedded(userSql: string): string {
  return `(${userSql.replace(/[\s;]+$/, "")}\n)`;
}

export function allOf(conditions: readonly (string | false | undefined)[]): string {
  return joinConditions(conditions, "AND", "true");
}

export function anyOf(conditions: readonly (string | false | undefined)[]): string {
  return joinConditions(conditions, "OR", "false");
}

function joinConditions(conditions: readonly (string | false | undefined)[], operator: string, empty: string): string {
  const given = conditions.filter(Boolean);
  return given.length === 0 ? empty : `(${given.join(` ${operator} `)})`;
}

/** A value as the server would send it. A plain cast to text differs for booleans, char(n) and inet. */
export function outputText(expression: string): string {
  return `CASE WHEN num_nulls(${expression}) = 0 THEN concat(${expression}) END`;
}

/** Not by name: from PostgreSQL 18 on, a session in a zone such as UTC+2 has its own meaning of UTC. */
export const IN_UTC = "AT TIME ZONE interval '0'";

/** A zone's name for AT TIME ZONE, which takes CET for winter time all year unless a colon says that it is a zone. */
export function asZone(zone: string): string {
  return /^[cemw]et$/i.test(zone) ? `:${zone}` : zone;
}

/** A timestamptz as ISO 8601 in UTC with microseconds, the form of all of yore's own times. */
export function isoTime(expression: string): string {
  return `coalesce(to_char((${expression}) ${IN_UTC}, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), (${expression})::text)`;
}
