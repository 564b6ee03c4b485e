import { literal } from "../../warehouse/sql.ts";

/** Year-first order makes the server refuse 03/04/2024 instead of guessing. */
export function timeSettings(timeZone: string, dateStyle: string = "ISO, YMD"): string[] {
  return [`SET LOCAL TimeZone = ${literal(timeZone)}`, `SET LOCAL DateStyle = ${literal(dateStyle)}`];
}

/** For one transaction: the same values and the same text in every session, and room for one hash join of both sides. */
export function historySettings(timeZone: string, workMem: string = "256MB"): string {
  const others = [
    "IntervalStyle = postgres",
    "extra_float_digits = 3",
    "bytea_output = hex",
    "jit = off",
    // At the default cost, the server scans the whole target to find the one key in a hundred that changed.
    "random_page_cost = 1",
    `work_mem = ${literal(workMem)}`,
    `maintenance_work_mem = ${literal(workMem)}`,
  ];
  const all = [...timeSettings(timeZone), ...others.map((setting) => `SET LOCAL ${setting}`)];
  // Citus sends its workers the whole text that holds a SET, so that is on for these alone. Elsewhere nothing reads it.
  const [on, off] = ["local", "none"].map((value) => `SET LOCAL citus.propagate_set_commands = ${value}`);
  return [on, ...all, off].join("; ");
}

/** For `Connection.transaction`. `mode` is such as READ ONLY. */
export function beginHistory(
  timeZone: string,
  mode: string = "ISOLATION LEVEL READ COMMITTED",
  workMem?: string,
): string {
  return `BEGIN ${mode}; ${historySettings(timeZone, workMem)}`;
}
