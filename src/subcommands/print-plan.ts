import type { Context } from "../commands/context.ts";
import { jsonLine } from "../format/json-lines.ts";
import { planJson, planWarnings } from "../format/plan-json.ts";
import { problemText } from "../format/problem.ts";
import type { Plan } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { joinWords } from "../text/words.ts";
import { printNotices } from "./print.ts";
import { printRows, saveRows } from "./print-rows.ts";
import { printSql } from "./print-sql.ts";
import { planAsText, refuseBlockers } from "./review.ts";
import type { Call } from "./subcommand.ts";

export const wantsCsv = ({ flags }: Call): boolean => flags.out === undefined && Boolean(flags.csv || flags.raw);

async function save({ output, flags }: Call, context: Context, planned: Plan, path: string): Promise<object> {
  const { savePlan } = await import("../commands/saved-plan.ts");
  const id = await savePlan(context, planned, path);
  const apply = `yore apply --plan ${joinWords([path])}${planned.summary.guards.length > 0 ? " --force" : ""}`;
  if (!flags.json) output.note(`${output.style.green("✓")} Saved plan ${id}.\n  To write it: ${printable(apply)}\n`);
  return { saved: path, plan_id: id };
}

/** With `--out` and `--save`, it also writes those files. */
export async function printPlan(call: Call, access: Context, planned: Plan): Promise<void> {
  const { output, flags } = call;
  const { summary } = planned;
  if (!flags.json && !wantsCsv(call)) {
    const text = await planAsText(call, access, planned);
    // With --sql, the results are the SQL alone, ready for a file.
    await (flags.sql ? output.note(text) : output.write(text));
  }
  printNotices(output, summary.notices);
  for (const warning of planWarnings(summary)) output.note(problemText(warning, output, "warning"));
  if (flags.sql && !flags.json) await printSql(output, planned.sql());
  await refuseBlockers(call, access, summary);
  if (flags.out !== undefined) await saveRows(call, access, { plan: planned }, flags.out);
  if (wantsCsv(call)) await printRows(call, access, { plan: planned });
  const saved = typeof flags.save === "string" ? await save(call, access, planned, flags.save) : undefined;
  if (flags.json)
    await output.write(
      jsonLine({ name: call.name, ...planJson(summary), ...saved, sql: flags.sql ? planned.sql() : undefined }),
    );
}
