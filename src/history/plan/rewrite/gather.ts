/** The rows of the keys that may change, and what the plan claims of them. */
import { ident, qualified } from "../../../warehouse/sql.ts";
import type { Load } from "../../load/load.ts";
import { nullOf, targetValue } from "../../load/source-side.ts";
import { rowsOfKeys } from "../../patch/key-states.ts";
import { type KeyMatch, matchKey } from "../../patch/steps.ts";
import type { Planning } from "../../planners/planner.ts";
import { stageAs, staged } from "../../table/comparing.ts";
import { flagIsSet, isLive } from "../../table/flags.ts";
import { endOf, forever, startOf } from "../../table/periods.ts";
import type { CandidateKeys } from "./candidate-keys.ts";
import { bySlot, type Slot, someLackColumns, spanValues } from "./slots.ts";

export interface Gathered extends CandidateKeys {
  /** The keys' rows as they are. `id` rises with time within a key; `stop` is infinity while open. */
  readonly rows: string;
  /** For each key, the stretches of time that the plan speaks for. */
  readonly spans: string;
  /**
   * For each key, the source's values and how long they hold. `id` rises with time within a key.
   * Where files lack columns, `before_gap` marks those after which the key is deleted.
   */
  readonly claims: string;
}

export async function gather(
  planning: Planning,
  slots: readonly Slot[],
  runs: string,
  { key, keys }: CandidateKeys,
): Promise<Gathered> {
  const { stage, load } = planning;
  const { name: rows } = await stage.table("rows", rowsSql(planning, key, keys), ["id", "key_id"]);
  const last = slots.at(-1) as Slot;
  const nextBoundaries = `(SELECT key_id, min(CASE WHEN start > ${last.at.sql} THEN start ELSE stop END) AS stop
    FROM ${rows} WHERE stop > ${last.at.sql} GROUP BY key_id)`;
  const untilNext = last.interval.bound === "next";
  const { name: spans } = await stage.table(
    "spans",
    `SELECT k.key_id, s.span, s.start, ${untilNext ? "least(s.stop, n.stop)" : "s.stop"} AS stop
FROM ${keys} k ${untilNext ? `LEFT JOIN ${nextBoundaries} n USING (key_id)` : ""} CROSS JOIN (${spanValues(slots)}) s(span, start, stop)`,
    ["key_id", "span"],
  );
  const start = bySlot(slots, ({ at }) => at.sql, "r.first");
  // Without deletes, a row holds until the key's next one, whichever snapshots lack it.
  const stop = load.withDelete
    ? bySlot(slots, (slot) => slot.stop, "r.last")
    : `lead(${start}) OVER (PARTITION BY k.key_id ORDER BY r.first)`;
  const { name: claims } = await stage.table(
    "claims",
    `SELECT ${["row_number() OVER (ORDER BY k.key_id, r.first) AS id", "k.key_id", "r.first", "s.span", ...load.storedColumns.map(staged("r", "v"))].join(", ")},
  ${start} AS start, least(${stop}, s.stop) AS stop, s.stop = ${forever(load.target)} AS open,
  ${load.withDelete && someLackColumns(slots) && "lead(r.first) OVER (PARTITION BY k.key_id ORDER BY r.first) > r.last + 1"} AS before_gap
FROM ${runs} r JOIN ${keys} k ON ${matchKey(key, staged("r", "k"), staged("k", "k"))}
JOIN ${spans} s ON s.key_id = k.key_id AND s.span = ${bySlot(slots, ({ span }) => String(span), "r.first")}`,
    ["id", "key_id"],
  );
  return { key, keys, rows, spans, claims };
}

function rowsSql({ load, hasRows }: Planning, key: KeyMatch, keys: string): string {
  const { target, storedColumns } = load;
  const reason = (role: "reason_start" | "reason_end"): string => {
    const column = target.roles[role];
    return `${column ? `t.${ident(column.name)}` : "NULL"}::text AS ${role}`;
  };
  const [start, stop] = [startOf(target, "t"), endOf(target, "t")];
  const columns = [
    `row_number() OVER (ORDER BY c.key_id, ${start}) AS id, c.key_id, ${start} AS start, ${stop} AS stop`,
    `${isLive(target, "t")} AS live, ${flagIsSet(target, "is_current", "t")} AS current, ${flagIsSet(target, "is_latest", "t")} AS latest`,
    reason("reason_start"),
    reason("reason_end"),
    ...stageAs(storedColumns, targetValue("t"), "v"),
  ];
  const table = hasRows ? qualified(target.name) : noRows(load);
  return `SELECT ${columns.join(", ")}\nFROM ${rowsOfKeys(target, key, keys, table)} WHERE ${start} < ${stop}`;
}

/** Stands in for a target that may not exist yet. */
function noRows({ target, keyColumns, storedColumns }: Load): string {
  const columns = new Map([
    ...Object.values(target.roles).map((column) => [column.name, `NULL::${column.baseType}`] as const),
    ...[...keyColumns, ...storedColumns].map((column) => [column.name, nullOf(column)] as const),
  ]);
  return `(SELECT ${[...columns].map(([name, value]) => `${value} AS ${ident(name)}`).join(", ")} LIMIT 0)`;
}
