import { counted } from "../../text/count.ts";
import { anyOf, ident } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { comparableList, staged } from "../table/comparing.ts";
import { flagIsSet, isLive } from "../table/flags.ts";
import { earlierRows, endOf, isOpen, periodFault, startOf, storedEndOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import { evidence, underOwnNames } from "./evidence.ts";
import { foldFingerprints, keyAndFingerprint, rowFingerprint } from "./fingerprints.ts";
import type { Patch } from "./patch.ts";
import type { Stage } from "./stage.ts";
import { isKept } from "./staged-changes.ts";
import { type KeyMatch, matchKey, rowsOfKeys } from "./steps.ts";
import type { Blocker } from "./summary.ts";

/** The server's clock, in the type of the period columns. */
export function presentOf(target: Target): string {
  return `statement_timestamp()::${target.period.type}`;
}

/** Whether a row starts or ends later than now. */
export function liesAhead(target: Target, row: string): string {
  const end = `CASE WHEN NOT ${isOpen(target, row)} THEN ${endOf(target, row)} END`;
  return `greatest(${startOf(target, row)}, ${end}) > ${presentOf(target)}`;
}

const AHEAD = "'in the future'";

export interface KeyStates {
  /**
   * One row for each key to be written that has rows already; unless `everyKey`, only those with a fault or unsettled rows:
   *
   *   fault        what is wrong with its periods, or NULL
   *   fingerprint  of its rows, so that an edit between plan and apply is seen
   *   last_start   the start of its latest live row
   *   unsettled    the starts of its rows, the open version aside, that are open or flagged current or latest
   */
  readonly states: string;
  /** Where the run will write their open versions and no other row: those others, with `key_id`, k1 … and `fingerprint`. */
  readonly rowPrints?: string;
}

interface Asked {
  readonly previewed: boolean;
  readonly everyKey: boolean;
  /** See `Planned`. */
  readonly openSince: string | undefined;
}

export async function stageKeyStates(
  stage: Stage,
  target: Target,
  key: KeyMatch,
  keys: string,
  { previewed, everyKey, openSince }: Asked,
): Promise<KeyStates> {
  const [open, live] = [isOpen(target, "t"), isLive(target, "t")];
  const flagged = anyOf([open, flagIsSet(target, "is_current", "t"), flagIsSet(target, "is_latest", "t")]);
  const rowsSql = (prints: string, fault: string, only: string): string =>
    `SELECT c.key_id, ${prints}, ${startOf(target, "t")} AS start, ${live} AS live, ${fault} AS fault,
    ${liesAhead(target, "t")} AS ahead, ${flagged} AND NOT (${open} AND ${live}) AS unsettled
  FROM ${rowsOfKeys(target, key, keys)} WHERE ${only} WINDOW earlier AS ${earlierRows(target, "t", "c.key_id")}`;
  const fault = periodFault(target, "t", "earlier");
  // Most rows are open versions. Where their starts are staged, only the others are read, and set against those.
  const orOverlap = `coalesce(${fault}, CASE WHEN ${endOf(target, "t")} > ${openSince} THEN 'overlap' END)`;
  const others =
    openSince && !everyKey
      ? await stage.table("prints", rowsSql(keyAndFingerprint(target, key), orOverlap, `NOT (${open} AND ${live})`))
      : undefined;
  const fingerprint = previewed ? rowFingerprint(target.table?.columns ?? [], "t") : "NULL::bigint";
  const { name, count } = await stage.table(
    "states",
    `SELECT key_id, coalesce(min(fault), CASE WHEN bool_or(ahead) THEN ${AHEAD} END) AS fault, ${foldFingerprints("fingerprint")} AS fingerprint,
  max(start) FILTER (WHERE live) AS last_start, array_agg(start) FILTER (WHERE unsettled) AS unsettled
FROM ${others?.name ?? `(${rowsSql(`${fingerprint} AS fingerprint`, fault, "true")})`} r
${everyKey ? "" : "WHERE fault IS NOT NULL OR ahead OR unsettled"} GROUP BY key_id`,
    ["key_id", "fault", "unsettled"],
  );
  // A key that is open twice was compared twice, and is to count once.
  const faulty = `(SELECT c.* FROM ${keys} c JOIN ${name} USING (key_id) WHERE fault IS NOT NULL)`;
  if ((await stage.db.query(`SELECT FROM ${name} WHERE fault IS NOT NULL LIMIT 1`)).rowCount > 0) {
    const twins = matchKey(key, staged("c", "k"), staged("first", "k"));
    await stage.run(`DELETE FROM ${keys} c USING ${faulty} first WHERE ${twins} AND c.key_id > first.key_id`);
  }
  return { states: name, rowPrints: count === 0 ? others?.name : undefined };
}

/** Keys to be written whose periods are wrong already. Leaving them out lifts it. */
export async function brokenKeys(
  db: Connection,
  patch: Pick<Patch, "target" | "key" | "keys" | "states">,
  leftOut: string | undefined,
): Promise<Blocker[]> {
  const { target, key, states } = patch;
  if (!states) return [];
  const order = comparableList(key.columns, staged("c", "k"));
  const faulty = `${states} s JOIN ${patch.keys} c USING (key_id) WHERE s.fault IS NOT NULL AND ${isKept(leftOut)}`;
  const counts = await db.records<{ ahead: boolean; count: number }>(
    `SELECT ahead, count(*) FROM (SELECT DISTINCT ON (${order}) s.fault = ${AHEAD} AS ahead FROM ${faulty}) c GROUP BY 1 ORDER BY 1`,
  );
  const shown = [
    ...underOwnNames(key.columns, staged("c", "k")),
    `c.fault AS ${ident("what is wrong")}`,
    startOf(target, "t"),
    storedEndOf(target, "t"),
  ];
  const blockers: Blocker[] = [];
  for (const { ahead, count } of counts) {
    const broken = `(SELECT DISTINCT ON (${order}) c.*, s.fault FROM ${faulty} AND (s.fault = ${AHEAD}) = ${ahead})`;
    const select = `SELECT ${shown.join(", ")} FROM ${rowsOfKeys(target, key, broken)} ORDER BY ${order}, ${startOf(target, "t")}`;
    const found = await evidence(db, target, key.columns, select);
    const what = ahead
      ? "start or end later than now"
      : "already overlap, are empty or negative, lack a start or are open twice";
    const fix = ahead
      ? "Set time_zone if the table's times are in another zone, or end_of_time if that date marks open versions. Otherwise leave those keys out of this run. If the times are mistakes, `yore repair --drop-future` takes them out."
      : "Mend their rows with `yore repair`, or leave those keys out of this run.";
    blockers.push({
      code: ahead ? "target_in_future" : "broken_history",
      cause: `The periods of ${counted(count, "key")} to be written ${what} (${found?.examples}).`,
      fix,
      rows: found?.rows,
    });
  }
  return blockers;
}
