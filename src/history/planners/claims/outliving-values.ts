/** The values of a retracted load that the next one took over unseen, since it lacked or ignored their column. */
import type { Problem } from "../../../refusal.ts";
import { counted } from "../../../text/count.ts";
import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { allOf, anyOf, literal, qualified } from "../../../warehouse/sql.ts";
import { rowsOfKeys } from "../../patch/key-states.ts";
import { matchKey } from "../../patch/steps.ts";
import { differs, named, type Side, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { covers, endOf, periodOfIso, startOf } from "../../table/periods.ts";
import type { Claims } from "../claims.ts";
import type { Mending } from "../mending.ts";
import type { Retracted } from "./retraction-ledger.ts";

export async function outlivingValues(
  { stage, history, shape }: Mending,
  { run, unchecked, partial, nextFull }: Retracted,
  { key, relation }: Claims,
): Promise<Problem[]> {
  const next = partial ?? nextFull;
  const columns = shape.valueColumns.filter(({ name }) => unchecked.includes(name));
  if (!next || columns.length === 0) return [];
  const at = periodOfIso(history, literal(next.at));
  // `c` is the state to resume, `t` the row just before that load, and `n` the row from then on.
  const outlives = shape.valueColumns.map((column, index) => {
    const differsFrom = (side: Side): string => `(${differs(column, named("t")(column, index), side(column, index))})`;
    return columns.includes(column) && `${differsFrom(staged("c", "v"))} AND NOT ${differsFrom(named("n"))}`;
  });
  const last = `(SELECT DISTINCT ON (key_id) * FROM ${relation} c WHERE start < ${at} ORDER BY key_id, start DESC)`;
  const keys = await stage.db.count(
    `SELECT count(DISTINCT c.key_id) FROM ${rowsOfKeys(history, key, last)}
     JOIN ${qualified(history.name)} n ON ${allOf([matchKey(key, staged("c", "k"), named("n")), isLive(history, "n"), covers(history, "n", at)])}
     WHERE ${allOf([isLive(history, "t"), `${startOf(history, "t")} < ${at} AND ${endOf(history, "t")} >= ${at}`, anyOf(outlives)])}`,
  );
  if (keys === 0) return [];
  return [
    {
      code: "partly_retracted",
      cause: `Run ${next.run} lacked or ignored ${namesOf(columns).join(", ")}, so from its time on ${counted(keys, "key")} would keep run ${run.run}'s values there.`,
      fix: `Apply with --force, then set those values with \`yore correct\`, from run${next.run} up to the next load that read them.`,
    },
  ];
}
