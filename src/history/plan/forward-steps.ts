/** What a load later than all that the target holds does to the rows that are there. Each `rows` is a step's. */
import { ident, literal } from "../../warehouse/sql.ts";
import { isOpen, storedEndOf } from "../layout/period-sql.ts";
import { isUsedAs, type Load } from "./resolve/load.ts";
import { keyNames, type PatchStep } from "./row-patch.ts";
import { type RowState, roleColumns, type Stamp, stateRoles, storedValues, touchRoles } from "./row-values.ts";

/** A key that returns closes its tombstone, or takes the latest flag from its last version. `at` is SQL over `keys`, as `c`. */
export function settleOlderRows(load: Load, stamp: Stamp, states: string, keys: string, at: string): PatchStep[] {
  const { target } = load;
  const { is_current, is_latest, is_deleted, run_end } = target.roles;
  if (!is_current && !is_latest && !is_deleted) return [];
  const open = isOpen(target, "t");
  return [
    {
      op: "alter",
      title: "Closing tombstones",
      rows: `(SELECT c.key_id, ${keyNames(load.keyColumns, "c").join(", ")}, ${at} AS back_at, unnest(s.unsettled) AS start
      FROM ${states} s JOIN ${keys} c USING (key_id) WHERE s.unsettled IS NOT NULL)`,
      values: roleColumns(load, {
        valid_to: `CASE WHEN ${open} THEN c.back_at ELSE ${storedEndOf(target, "t")} END`,
        is_current: "false",
        is_latest: "false",
        run_end: run_end && `CASE WHEN ${open} THEN ${literal(stamp.run)} ELSE t.${ident(run_end.name)} END`,
        ...touchRoles(stamp),
      }),
    },
  ];
}

export function overwriteInPlace(load: Load, stamp: Stamp, rows: string): PatchStep[] {
  if (!load.valueColumns.some(isUsedAs("inplace"))) return [];
  const flags = roleColumns(load, { is_current: "true", is_latest: "true", ...touchRoles(stamp) });
  const values = new Map([...storedValues(load, stamp, isUsedAs("inplace")), ...flags]);
  return [{ op: "alter", title: "Overwriting in place", rows, values }];
}

export function closeVersions(
  load: Load,
  stamp: Stamp,
  rows: string,
  { stop, latest, reasonEnd }: Pick<RowState, "stop" | "latest" | "reasonEnd">,
): PatchStep {
  const values = roleColumns(load, stateRoles(load, stamp, { stop, latest, reasonEnd, deleted: "false" }));
  return { op: "alter", title: "Closing versions", rows, values };
}
