import { displayCell } from "../../../format/cell.ts";
import { displayName } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import { reversedFlags, reversedProblem } from "../../layout/reversed-flags.ts";
import type { Survey } from "../compare/survey.ts";
import type { Blocker } from "../plan.ts";
import type { Load } from "../resolve/load.ts";

/** Signs that the table's flags do not mean what the definition takes them to mean. */
export async function flagBlockers(
  db: Connection,
  { target, keyColumns }: Load,
  survey: Survey,
  hasRows: boolean,
): Promise<Blocker[]> {
  if (survey.strayFlag) {
    const { role, value } = survey.strayFlag;
    const [set, unset] = target.flags[role];
    return [
      {
        code: "unknown_flag",
        cause: `${target.roles[role]?.name} in ${displayName(target.name)} holds ${displayCell(value)}, which is neither ${set} nor ${unset}.`,
        fix: `Give its two values with flags: {${role}: [true value, false value]}.`,
      },
    ];
  }
  if (survey.currentAndDeleted) return [reversedProblem(target, "a row is current and deleted")];
  // The whole table is read only until a load has vouched for this meaning.
  const vouched = target.ledger.lastLoad?.shape.flags.is_deleted?.[0] === target.flags.is_deleted[0];
  const reversed = vouched || !hasRows ? undefined : await reversedFlags(db, { ...target, keyColumns });
  return reversed ? [reversed] : [];
}
