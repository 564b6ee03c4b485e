import { bold, dim, fact, type Line, line, type Part, wrapped } from "../../src/format/line.ts";
import { factLines } from "../../src/format/plan-text.ts";
import { countsKeys, planFacts, planTime, planWords, shownCounts } from "../../src/format/receipt.ts";
import { countsFact } from "../../src/format/values.ts";
import type { PlanSummary } from "../../src/history/index.ts";
import { Refusal } from "../../src/refusal.ts";
import { parseTableName } from "../../src/warehouse/catalog/table-name.ts";
import { guardsOf, noticeOf, problemLines } from "../draw/problems.ts";
import type { Shell } from "../shell/shell.ts";
import { askForm } from "./form.tsx";
import { confirm } from "./question.tsx";

function writeLines(summary: PlanSummary, database: Part, replanned: boolean, width: number): Line[] {
  const row = (name: string, value: Part): Line[] => fact(name, value, width);
  const again = "The plan was lost with its connection, and has been made again. Check it once more.";
  return [
    ...(replanned ? [...problemLines(noticeOf(again), width), []] : []),
    ...row("Database", database),
    ...row("Target", bold(summary.target)),
    ...row("Time", planTime(summary)?.replace(/^at /, "")),
    ...(countsKeys(summary) ? countsFact(shownCounts(summary), width) : []),
    [],
    ...factLines(planFacts(summary)).flatMap((text) => wrapped(text, width)),
    ...guardsOf(summary).flatMap((guard) => [[], ...problemLines(guard, width)]),
  ];
}

/** Test and production often differ in nothing but their server. */
export function databaseLine(shell: Shell): Line {
  const info = shell.warehouse.get()?.info;
  return info?.embedded ? bold("the practice warehouse") : line(bold(info?.label), "  ", dim(info?.address));
}

/** The question before every write, from a screen or the REPL. Past a guard, the answer is the table's name. */
export async function confirmWrite(shell: Shell, summary: PlanSummary, replanned: boolean): Promise<boolean> {
  const { verb, question: title } = planWords(summary);
  const lines = (width: number): Line[] => writeLines(summary, databaseLine(shell), replanned, width);
  if (summary.guards.length === 0) return confirm(shell, { title, lines, verb });
  const { name } = parseTableName(summary.target);
  function submit([typed]: readonly string[]): true {
    if (typed === name || typed === summary.target) return true;
    throw new Refusal({ code: "wrong_name", cause: `That is not the table's name, ${name}.`, fix: "" });
  }
  const fields = [{ label: `Type ${name} to go ahead` }];
  return (await shell.keys.untilSeen(askForm(shell, { title, intro: lines, fields, verb, submit }))) === true;
}
