import { ident, literal } from "../../warehouse/sql.ts";
import { isUsedAs, type RowShape } from "../load/load.ts";
import { keyNames, type PatchStep } from "../patch/steps.ts";
import { dbtRoles, roleColumns, type Stamp, stateRoles, storedValues, touchRoles } from "./row-values.ts";
import { addVersions, WANTED_STATE } from "./wanted-rows.ts";

/** Rows go, then shrink, then grow, then come. In that order no two rows of a key ever overlap. */
export function overwriteSteps(shape: RowShape, stamp: Stamp, differing: string, unwanted: string): PatchStep[] {
  const { roles } = shape.target;
  const identity = ["key_id", ...keyNames(shape.keyColumns), "deleted, latest, reason_start, reason_end"].join(", ");
  const shrinks = "(start > old_start OR stop < old_stop)";
  const [keptStart, keptStop] = ["greatest(start, old_start)", "least(stop, old_stop)"];
  const moved = stateRoles(shape, stamp, { ...WANTED_STATE, start: "c.new_start" });
  const unlessEndStays = (role: "valid_to" | "run_end"): string | undefined => {
    const column = roles[role];
    return (
      column &&
      `CASE WHEN c.stop = c.old_stop THEN t.${ident(column.name)} ELSE (${moved[role]})::${column.baseType} END`
    );
  };
  const periods = roleColumns(shape, {
    ...moved,
    // Where these are not taken for ids, a start can move, and they follow it.
    ...(shape.rowsHaveIds ? {} : dbtRoles(shape, "c.new_start")),
    valid_to: unlessEndStays("valid_to"),
    run_end: unlessEndStays("run_end"),
  });
  const signed = roleColumns(shape, {
    ...touchRoles(stamp),
    run_start:
      roles.run_start && `CASE WHEN c.restated THEN ${literal(stamp.run)} ELSE t.${ident(roles.run_start.name)} END`,
  });
  const add = (which: string, split: boolean): PatchStep =>
    addVersions(shape, stamp, `(SELECT * FROM ${differing} WHERE old_start IS NULL AND ${which})`, split);
  const steps: PatchStep[] = [
    { op: "remove", title: "Removing rows", rows: unwanted, values: new Map() },
    {
      op: "alter",
      title: "Shortening versions",
      rows: `(SELECT ${identity}, old_start AS start, ${keptStart} AS new_start, ${keptStop} AS stop, old_stop
        FROM ${differing} WHERE retimed AND ${shrinks})`,
      values: periods,
    },
    {
      op: "alter",
      title: "Lengthening versions and setting flags",
      rows: `(SELECT ${identity}, ${keptStart} AS start, start AS new_start, stop, ${keptStop} AS old_stop, ${shrinks} AS shrank
        FROM ${differing} WHERE retimed AND (NOT ${shrinks} OR start < old_start OR stop > old_stop))`,
      values: periods,
      firstTouch: "NOT c.shrank",
    },
    {
      op: "alter",
      title: "Restating values",
      rows: `(SELECT * FROM ${differing} WHERE revalued)`,
      values: new Map([...storedValues(shape, stamp, ({ use }) => use !== "own"), ...signed]),
      firstTouch: "NOT c.retimed",
    },
    ...(shape.storedColumns.some(isUsedAs("own"))
      ? [add("split AND NOT deleted", true), add("(deleted OR NOT split)", false)]
      : [add("true", false)]),
  ];
  return steps.filter((step) => step.op !== "alter" || step.values.size > 0);
}
