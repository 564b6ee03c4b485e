import type { Connection } from "../../warehouse/warehouse.ts";
import type { Blocker } from "../patch/summary.ts";
import { lackingColumns, loadNotices, nullInOlderRows } from "./column-blockers.ts";
import { definitionBlockers, endBlockers, flagBlockers } from "./definition-blockers.ts";
import { likelyRenames } from "./likely-renames.ts";
import type { Load } from "./load.ts";
import { partOfHistory } from "./part-of-history.ts";
import { orderBlockers } from "./row-time.ts";
import type { Schedule } from "./schedule.ts";
import { NO_ROWS, type Survey } from "./survey.ts";

/** All that the definition and the two tables' columns have to say against a load, or about it. */
export async function checkLoad(
  db: Connection,
  load: Load,
  { snapshots, survey = NO_ROWS }: { readonly snapshots: Schedule["snapshots"]; readonly survey?: Survey },
  hasRows: boolean,
): Promise<{ blockers: Blocker[]; notices: string[] }> {
  const renames = hasRows ? await likelyRenames(db, load) : [];
  const renamed = renames.flatMap(({ suggestion }) => Object.values(suggestion?.rename ?? {}));
  const lacking = lackingColumns(load, snapshots, renamed);
  return {
    blockers: [
      ...(hasRows ? await endBlockers(db, load) : []),
      ...(await partOfHistory(db, load)),
      ...definitionBlockers(load, renamed),
      ...renames,
      ...(load.source.blockers ?? []),
      ...lacking.blockers,
      ...(await orderBlockers(db, load)),
      ...(await flagBlockers(db, load, survey, hasRows)),
      ...(hasRows ? await nullInOlderRows(db, load) : []),
    ],
    notices: [...loadNotices(load), ...lacking.notices],
  };
}
