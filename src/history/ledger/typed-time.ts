import { Refusal } from "../../refusal.ts";
import { displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Target } from "../table/target.ts";
import { listRuns } from "./entries.ts";

const CALENDAR = /^(\d{4})(?:-(\d\d?)|-?q([1-4]))?$/i;
const AGO = /^(\d{1,4}|an?) *(second|minute|hour|day|week|month|quarter|year)s? +ago$/i;
/** A shell takes an unquoted #12 for a comment, so run12 will do too. */
const RUN = /^(?:#|run *#?)(\d{1,15})$/i;

/**
 * A time as a person types it, as text that PostgreSQL reads. A year, a quarter or a month stands for its start, and
 * a run for the last time that it loaded. All else passes unchanged. The history's settings must be in force.
 */
export async function typedTime(db: Connection, target: Target, typed: string): Promise<string> {
  const text = typed.trim();
  const [, year, month, quarter] = CALENDAR.exec(text) ?? [];
  if (year) return `${year}-${month ?? (quarter ? Number(quarter) * 3 - 2 : 1)}-1`;
  const [, count, unit] = AGO.exec(text) ?? [];
  if (count && unit) {
    const span = unit.toLowerCase() === "quarter" ? "3 months" : `1 ${unit}`;
    const times = /\d/.test(count) ? count : "1";
    const { rows } = await db.query("SELECT now() - least($1::interval * $2::int, '5000 years')", [span, times]);
    return rows[0]?.[0] ?? text;
  }
  const [, run] = RUN.exec(text) ?? [];
  return run ? timeOfRun(db, target, Number(run)) : typed;
}

async function timeOfRun(db: Connection, { ledger, name }: Target, number: number): Promise<string> {
  const refuse = (why: string, fix: string = "`yore runs` lists its runs."): Refusal =>
    new Refusal({ code: "bad_time", cause: `#${number} is not a time: ${why}.`, fix });
  if (ledger.runsExist && !ledger.readable) {
    throw refuse(`this role may not read the ledger, ${displayName(ledger.runs)}`, "Give a date instead.");
  }
  const [run] = await listRuns(db, ledger, { where: `r.run = ${number}` });
  if (!run || number < ledger.firstRun) throw refuse(`${displayName(name)} has no such run`);
  if (run.kind === "undo") throw refuse("that run is an undo");
  if (run.status === "undone") throw refuse("that run was undone");
  return [...run.times, ...(run.details.dated ? [run.details.dated.to] : [])].sort().at(-1) ?? run.at;
}
