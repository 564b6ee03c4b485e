import type { Connection } from "../../warehouse/warehouse.ts";
import { planStorage } from "../ledger/storage.ts";
import { distributeSql, distributionOf } from "./cluster.ts";
import type { Load } from "./load.ts";
import { missingSchemas } from "./open-load.ts";
import { startsPrivate } from "./protected-source.ts";
import { addColumnsSql, createIndexesSql, createSchemaSql, createTargetSql } from "./target-ddl.ts";

/** All that the target and yore's own tables lack for any kind of load, for a DBA to run. */
export async function setUpSql(db: Connection, load: Load): Promise<string[]> {
  const { target, keyColumns: key } = load;
  const needs = { key, remembers: true, printed: true, startsPrivate: await startsPrivate(db, load) };
  const storage = await planStorage(db, target, needs);
  const distribution = await distributionOf(db, load);
  const distributing = distribution ? distributeSql(target, distribution) : [];
  return [
    ...(await missingSchemas(db, target)).map(createSchemaSql),
    ...(target.roles.hash_key || target.roles.hash_data ? ["CREATE EXTENSION IF NOT EXISTS pgcrypto"] : []),
    ...(target.table
      ? addColumnsSql(load)
      : [...createTargetSql(load), ...distributing, ...(await createIndexesSql(db, load))]),
    ...storage.target,
    ...storage.shared,
    ...storage.own,
  ];
}
