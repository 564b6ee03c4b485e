/** Whether a table's versions end where the next starts or just before, as its rows show it. */
import type { Problem } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, displayName, ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { named, sameKey, stageAs, staged } from "./comparing.ts";
import { isOpen, shifted, startOf, storedEndOf } from "./periods.ts";
import { type EndStep, plainColumns, type Target } from "./target.ts";

const SAMPLE = 200;
/** Where nothing tells the key, it is nearly always among the first columns. */
const KEYS_TRIED = 3;

/** The steps that the period columns can hold, the smallest first. */
export function endSteps({ period }: Pick<Target, "period">): EndStep[] {
  if (period.type === "date") return ["day"];
  const digits = { microsecond: 6, millisecond: 3, second: 0, day: 0 };
  return (Object.keys(digits) as EndStep[]).filter((step) => digits[step] <= period.precision);
}

/** What most of a sample of closed versions do. Undefined if none has a successor. */
export async function endsSeen(
  db: Connection,
  target: Target,
  key: readonly Column[] | undefined,
): Promise<EndStep | "exclusive" | undefined> {
  const guesses = plainColumns(target).slice(0, KEYS_TRIED);
  for (const tried of key ? [key] : guesses.map((column) => [column])) {
    const { rows } = await db.query(habitSql(target, tried, key !== undefined));
    const habit = rows[0]?.[0] as EndStep | "exclusive" | null | undefined;
    if (habit !== null) return habit;
  }
  return undefined;
}

/** No row if no version is closed, and NULL if none has a successor. */
function habitSql(target: Target, key: readonly Column[], isKnown: boolean): string {
  const [table, start, end] = [qualified(target.name), startOf(target, "t"), storedEndOf(target, "t")];
  const { reason_end } = target.roles;
  const closed = allOf([
    `NOT ${isOpen(target, "t")} AND isfinite(${end})`,
    reason_end && `t.${ident(reason_end.name)}::text IS DISTINCT FROM 'D'`,
  ]);
  const habits = ["exclusive", ...endSteps(target)] as const;
  const nexts = habits.map(
    (habit, rank) =>
      `(${rank}, '${habit}', ${habit === "exclusive" ? "c.stop" : shifted(target, "c.stop", "+", habit)})`,
  );
  // Under a wrong guess at the key, a version seems to have several successors, and then it tells nothing.
  return `SELECT mode() WITHIN GROUP (ORDER BY habit) FROM (
  WITH closed AS MATERIALIZED (
    SELECT row_number() OVER () AS id, ${stageAs(key, named("t"), "k").join(", ")}, ${start} AS start, ${end} AS stop
    FROM ${table} t WHERE ${closed} LIMIT ${SAMPLE})
  SELECT (array_agg(habit ORDER BY rank))[1] AS habit FROM (
    SELECT DISTINCT c.id, c.rank, c.habit FROM (
      SELECT * FROM closed c, LATERAL (VALUES ${nexts.join(", ")}) n(rank, habit, next) WHERE n.next > c.start OFFSET 0
    ) c
    JOIN ${table} t ON ${sameKey(key, staged("c", "k"), named("t"), () => false)} AND ${start} = c.next
  ) found GROUP BY id ${isKnown ? "" : "HAVING count(*) = 1"}
  UNION ALL SELECT NULL FROM closed WHERE id = 1
) habits HAVING count(*) > 0`;
}

export function looksInclusive({ name }: Target, step: EndStep): Problem {
  return {
    code: "period_end_needed",
    cause: `Most versions in ${displayName(name)} end one ${step} before the next one starts, so its ends look inclusive.`,
    fix: "State period_end: inclusive in its definition. If the keys were really gone in between, state period_end: exclusive.",
  };
}

export function looksExclusive({ name }: Target): Problem {
  return {
    code: "period_end_needed",
    cause: `period_end is inclusive, but most versions in ${displayName(name)} end just where the next one starts, and would overlap it.`,
    fix: "Set period_end: exclusive.",
  };
}

export function wasInclusive({ name }: Target): Problem {
  return {
    code: "period_end_needed",
    cause: `period_end is exclusive, but ${displayName(name)} was loaded with inclusive ends and still has them.`,
    fix: "Set period_end: inclusive, or first move each closed version's end up to the next start.",
  };
}
