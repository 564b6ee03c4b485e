/** Citus: what a load must do differently where tables are spread over several servers. */

import { Refusal } from "../../refusal.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Stage } from "../patch/stage.ts";
import { located } from "../table/roles.ts";
import type { Target } from "../table/target.ts";
import type { Load, LoadColumn } from "./load.ts";

/** For the start of a run that may create a schema or an extension, which Citus refuses after a parallel read. */
export const ONE_AT_A_TIME = "SET LOCAL citus.multi_shard_modify_mode = sequential";

/** An unattended load starts one at a time, and goes parallel once it is clear that it will create nothing shared. */
export async function goParallel(db: Connection, { cluster, ledger, roles }: Target): Promise<void> {
  if (!cluster || !ledger.lastLoad) return;
  const hashes = Boolean(roles.hash_key ?? roles.hash_data);
  if (hashes && (await db.query("SELECT FROM pg_extension WHERE extname = 'pgcrypto'")).rowCount === 0) return;
  await db.script("SET LOCAL citus.multi_shard_modify_mode = parallel");
}

/** The load with its source copied to the coordinator, where temporary functions can be called on it. */
export async function onCoordinator(stage: Stage, load: Load): Promise<Load> {
  if (!load.target.cluster) return load;
  const { name } = await stage.table("source_copy", `SELECT * FROM ${load.source.relation} s`);
  return { ...load, source: { ...load.source, relation: name, kept: "copied" } };
}

/** How a target that is still to be created will be distributed. */
export interface Distribution {
  readonly column: LoadColumn;
  /** The source, where the target can lie beside it. */
  readonly colocateWith: string | undefined;
}

/** By `distribute_by`, else as its source is, if that is by a key column. */
export async function distributionOf(db: Connection, load: Load): Promise<Distribution | undefined> {
  const { definition, source, target, keyColumns } = load;
  const { cluster } = target;
  const stated = definition.distributeBy;
  if (stated === "none" || source.skipped || (!cluster && stated === undefined)) return undefined;
  const refuse = (cause: string, fix: string): Refusal =>
    new Refusal({ code: "bad_option", cause: `${located(definition, "distribute_by")}${cause}`, fix });
  if (!cluster) throw refuse("distribute_by needs Citus, which this database does not have.", "Remove it.");
  if (target.table) return undefined;

  const { rows } = await db.query(
    "SELECT column_to_column_name(logicalrelid, partkey) FROM pg_dist_partition WHERE logicalrelid = to_regclass($1) AND partmethod = 'h'",
    [source.relation],
  );
  const ofSource = keyColumns.find((column) => column.source?.name === rows[0]?.[0]);
  const column = stated === undefined ? ofSource : keyColumns.find((each) => each === matchColumn(keyColumns, stated));
  if (stated !== undefined && !column) {
    throw refuse(
      `distribute_by names ${stated}, which is no key column.`,
      `All versions of a key must lie together: name one of ${namesOf(keyColumns).join(", ")}, or none.`,
    );
  }
  const beside = column !== undefined && column === ofSource && column.type === column.source?.type;
  return column && { column, colocateWith: beside ? source.relation : undefined };
}

export function distributeSql({ name }: Target, { column, colocateWith }: Distribution): string[] {
  return [
    `ALTER TABLE ${qualified(name)} ALTER COLUMN ${ident(column.name)} SET NOT NULL`,
    `SELECT create_distributed_table(${literal(qualified(name))}, ${literal(column.name)}, colocate_with => ${literal(colocateWith ?? "default")})`,
  ];
}
