/**
 * Who may use the tables that yore makes. Undo data and memory hold the target's values, so no one reads them who
 * cannot read the target; whoever could dump the database still can; and default privileges let no one write.
 */

import { literal, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Target } from "../table/target.ts";
import { replicaIdentitySql } from "./ledger-ddl.ts";

export type OwnTable = "runs" | "undo" | "memory";

/** What loading and undoing need of each. */
export const WRITER_RIGHTS: Readonly<Record<OwnTable, readonly string[]>> = {
  runs: ["SELECT", "INSERT"],
  undo: ["SELECT", "INSERT", "DELETE"],
  memory: ["SELECT", "INSERT", "DELETE"],
};

interface Grant {
  /** As SQL. */
  readonly role: string;
  readonly right: string;
}

interface Role {
  readonly role: string;
  /** The target, as it is or will be. */
  readonly reads: boolean;
  readonly writes: boolean;
  readonly ownsTarget: boolean;
  /** It owns one of the two schemas, or can read every table of the database. */
  readonly dumps: boolean;
  /** It is neither this role nor a superuser. */
  readonly other: boolean;
}

export interface Existing {
  readonly owner: string;
  /** This role may alter it. */
  readonly owned: boolean;
  readonly hasPolicy: boolean;
  /** Format 1 gave its undo tables none. */
  readonly hasIdentity: boolean;
}

export interface Privileges {
  readonly tables: Partial<Record<OwnTable, Existing>>;
  /** `new` and `target` are what default privileges would give, beside the ledger and beside the target. */
  readonly grants: readonly (Grant & { readonly on: OwnTable | "new" | "target" })[];
  readonly roles: readonly Role[];
  readonly targetHasPolicy: boolean;
  readonly lacksShapes: boolean;
  readonly mayCreate: boolean;
}

export interface Asking {
  readonly startsPrivate: boolean;
  /** The statements are printed, for whichever role may run them. */
  readonly printed: boolean;
}

const CAN_READ_ALL = `NOT EXISTS (SELECT FROM pg_class c
  WHERE c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND c.oid >= 16384 AND c.relname !~ '^yore_(runs$|undo_|seen_)'
    AND NOT (has_table_privilege(g.oid, c.oid, 'SELECT') AND (NOT c.relrowsecurity OR r.rolbypassrls IS TRUE
      OR NOT c.relforcerowsecurity AND pg_has_role(r.oid, c.relowner, 'USAGE') IS TRUE)))`;

export function readPrivileges(
  db: Connection,
  target: Target,
  { startsPrivate, printed }: Asking,
): Promise<Privileges> {
  const { name, table, ledger } = target;
  const oid = `${table?.oid ?? "NULL"}::oid`;
  const nameOf = (role: string): string => `CASE ${role} WHEN 0 THEN 'PUBLIC' ELSE ${role}::regrole::text END`;
  const ownsSchema = "g.oid IN (SELECT owner FROM schemas)";
  const willRead = startsPrivate
    ? `(r.rolbypassrls OR ${ownsSchema}) IS TRUE AND ${CAN_READ_ALL}`
    : `g.oid IN (SELECT owner FROM schemas WHERE place = 'target'
        UNION SELECT grantee FROM grants WHERE place = 'target' AND privilege_type = 'SELECT')`;
  const settled = "EXISTS (SELECT FROM own WHERE place = 'undo' AND relreplident = 'f')";
  return db.one<Privileges>(
    `WITH schemas AS (
       SELECT place, n.oid, CASE n.nspowner WHEN 'pg_database_owner'::regrole
         THEN (SELECT datdba FROM pg_database WHERE datname = current_database()) ELSE n.nspowner END AS owner
       FROM (VALUES ('new', $1::name), ('target', $2)) p(place, name) LEFT JOIN pg_namespace n ON n.nspname = p.name
     ), own AS (
       SELECT p.place, c.* FROM (VALUES ('runs', $3::name), ('undo', $4), ('memory', $5), ('shapes', 'yore_shapes')) p(place, name)
       JOIN pg_class c ON c.relname = p.name AND c.relnamespace = (SELECT oid FROM schemas WHERE place = 'new')
     ), target AS (SELECT * FROM pg_class WHERE oid = ${oid}),
     grants AS (
       SELECT place, grantee, privilege_type FROM own, aclexplode(relacl) WHERE grantee <> relowner AND place <> 'shapes'
       UNION SELECT place, grantee, privilege_type FROM schemas s, pg_default_acl, aclexplode(defaclacl)
       WHERE defaclobjtype = 'r' AND defaclnamespace IN (0, s.oid) AND grantee <> defaclrole
         AND (${printed} OR pg_get_userbyid(defaclrole) = current_user)
     ), roles AS (
       SELECT ${nameOf("g.oid")} AS role, ${table ? `has_table_privilege(g.oid, ${oid}, 'SELECT')` : willRead} AS reads,
         has_table_privilege(g.oid, ${oid}, 'INSERT') IS TRUE AS writes, g.oid IN (SELECT relowner FROM target) AS "ownsTarget",
         CASE WHEN ${ownsSchema} THEN true WHEN g.oid = 0 OR ${table ? settled : "false"} THEN false ELSE ${CAN_READ_ALL} END AS dumps,
         (r.rolsuper OR r.rolname = current_user) IS FALSE AS other
       FROM (SELECT grantee FROM grants UNION SELECT owner FROM schemas WHERE owner IS NOT NULL
         UNION SELECT relowner FROM target UNION SELECT grantee FROM target, aclexplode(relacl)) g(oid)
       LEFT JOIN pg_roles r USING (oid)
     )
     SELECT (SELECT coalesce(json_object_agg(place, json_build_object('owner', relowner::regrole::text,
         'owned', ${printed} OR pg_has_role(relowner, 'USAGE'), 'hasPolicy', relrowsecurity, 'hasIdentity', relreplident = 'f')), '{}')
         FROM own) AS tables,
       ARRAY(SELECT json_build_object('on', place, 'role', ${nameOf("grantee")}, 'right', privilege_type)
         FROM grants ORDER BY grantee, privilege_type) AS grants,
       ARRAY(SELECT to_json(roles) FROM roles ORDER BY role) AS roles,
       EXISTS (SELECT FROM target WHERE relrowsecurity) AS "targetHasPolicy",
       NOT EXISTS (SELECT FROM own WHERE place = 'shapes') AS "lacksShapes",
       ${printed} OR (SELECT has_schema_privilege(oid, 'CREATE') FROM schemas WHERE place = 'new') IS NOT FALSE AS "mayCreate"`,
    [ledger.runs.schema, name.schema, ledger.runs.name, ledger.undo.name, ledger.memory.name],
  );
}

function grantsOn({ grants }: Privileges, on: Privileges["grants"][number]["on"]): Grant[] {
  return grants.filter((grant) => grant.on === on);
}

function may({ roles }: Privileges, what: "reads" | "writes", { role }: Grant): boolean {
  return roles.some((each) => each.role === role && each[what]);
}

/** One statement for each role. */
function perRole(grants: readonly Grant[], statement: (rights: string, role: string) => string): string[] {
  return [...new Set(grants.map(({ role }) => role))].map((role) => {
    const rights = new Set(grants.filter((grant) => grant.role === role).map(({ right }) => right));
    return statement([...rights].join(", "), role);
  });
}

function grantSql(table: TableName, grants: readonly Grant[]): string[] {
  return perRole(grants, (rights, role) => `GRANT ${rights} ON ${qualified(table)} TO ${role}`);
}

function revokeSql(table: TableName, grants: readonly Grant[]): string[] {
  return perRole(grants, (rights, role) => `REVOKE ${rights} ON ${qualified(table)} FROM ${role} CASCADE`);
}

/** Of a table just made. Whoever runs printed SQL may be among those roles, and keeps an owner's rights. */
function withdrawSql(table: TableName, defaults: readonly Grant[]): string[] {
  return defaults.length > 0 ? [...revokeSql(table, defaults), `GRANT ALL ON ${qualified(table)} TO CURRENT_USER`] : [];
}

function asWriter(which: OwnTable, role: string): Grant[] {
  return WRITER_RIGHTS[which].map((right) => ({ role, right }));
}

/** What the target's owner needs to load and undo, and the roles that take dumps need to go on. */
function owed({ roles }: Privileges, which: OwnTable): Grant[] {
  return roles
    .filter(({ other, reads }) => other && reads)
    .flatMap(({ role, ownsTarget, dumps }) =>
      ownsTarget ? asWriter(which, role) : dumps ? [{ role, right: "SELECT" }] : [],
    );
}

/** A target that is not private is the user's table, and keeps their default privileges. */
export function newTargetAccess({ name }: Target, privileges: Privileges, startsPrivate: boolean): string[] {
  const defaults = startsPrivate ? grantsOn(privileges, "target") : [];
  return [...withdrawSql(name, defaults), ...grantSql(name, owed(privileges, "runs")), replicaIdentitySql(name)];
}

export function newLedgerAccess({ ledger }: Target, privileges: Privileges, startsPrivate: boolean): string[] {
  const defaults = grantsOn(privileges, "new").filter(({ right }) => startsPrivate || right !== "SELECT");
  return [...withdrawSql(ledger.runs, defaults), ...grantSql(ledger.runs, owed(privileges, "runs"))];
}

/** Format 1 left default privileges in force. A scheduler may rely on them, so what a run needs stays. */
export function olderLedgerAccess({ ledger }: Target, privileges: Privileges): string[] {
  const needless = grantsOn(privileges, "runs").filter(({ right }) => !WRITER_RIGHTS.runs.includes(right));
  return revokeSql(ledger.runs, needless);
}

/** The grants on undo data or memory that go beyond those on the target. */
export function tooWide(privileges: Privileges, which: OwnTable): Grant[] {
  return grantsOn(privileges, which).filter(
    (grant) => !may(privileges, grant.right === "SELECT" ? "reads" : "writes", grant),
  );
}

/** A memory that comes later than the undo table is for the same roles. */
export function newDataAccess(target: Target, privileges: Privileges, which: OwnTable): string[] {
  const table = target.ledger[which];
  const { undo } = privileges.tables;
  const wide = tooWide(privileges, "undo");
  const inherited = undo && [
    ...grantsOn(privileges, "undo").filter((grant) => !wide.includes(grant)),
    ...asWriter(which, undo.owner),
  ];
  const defaults = grantsOn(privileges, "new").filter(
    (grant) => undo || grant.right !== "SELECT" || !may(privileges, "reads", grant),
  );
  return [
    ...withdrawSql(table, defaults),
    ...grantSql(table, [...(inherited ?? []), ...owed(privileges, which)]),
    ...(privileges.targetHasPolicy ? policySql(target, table, true) : []),
    replicaIdentitySql(table),
  ];
}

/** Brings undo data or memory that exists in line with the target as it is now. */
export function keptDataAccess(target: Target, privileges: Privileges, which: OwnTable, kept: Existing): string[] {
  const table = target.ledger[which];
  const needless = grantsOn(privileges, which).filter(({ right }) => !WRITER_RIGHTS[which].includes(right));
  const migration = [
    ...revokeSql(table, needless),
    ...grantSql(table, owed(privileges, which)),
    replicaIdentitySql(table),
  ];
  return [
    ...revokeSql(table, tooWide(privileges, which)),
    ...(kept.hasPolicy === privileges.targetHasPolicy ? [] : policySql(target, table, privileges.targetHasPolicy)),
    ...(kept.hasIdentity ? [] : migration),
  ];
}

/** It names the target as text, so that the target can be dropped. */
function policySql({ name }: Target, table: TableName, on: boolean): string[] {
  const relation = `to_regclass(${literal(qualified(name))})`;
  const create = `CREATE POLICY readers_of_target ON ${qualified(table)}
  USING ((SELECT has_table_privilege(${relation}, 'SELECT') AND NOT row_security_active(${relation})))`;
  return [
    `DROP POLICY IF EXISTS readers_of_target ON ${qualified(table)}`,
    `ALTER TABLE ${qualified(table)} ${on ? "ENABLE" : "DISABLE"} ROW LEVEL SECURITY`,
    ...(on ? [create] : []),
  ];
}
