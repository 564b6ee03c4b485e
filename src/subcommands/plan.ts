import type { Context } from "../commands/context.ts";
import { exportFormat } from "../commands/export.ts";
import { planLoad } from "../commands/plan.ts";
import { jsonLine } from "../format/json-lines.ts";
import { planJson, planNotices } from "../format/plan-json.ts";
import type { Plan } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { joinWords } from "../text/words.ts";
import { loadOptions, namedFile } from "./definitions.ts";
import { disposing } from "./disposing.ts";
import { type Ending, eachDefinition } from "./each-definition.ts";
import { usageRefusal } from "./parse.ts";
import { printNotices } from "./print.ts";
import { printRows, saveRows } from "./print-rows.ts";
import { printSql } from "./print-sql.ts";
import { planAsText, refuseBlockers } from "./review.ts";
import type { Call } from "./subcommand.ts";

const wantsCsv = ({ flags }: Call): boolean => flags.out === undefined && Boolean(flags.csv || flags.raw);

async function save({ output, flags }: Call, context: Context, planned: Plan, path: string): Promise<object> {
  const { savePlan } = await import("../commands/saved-plan.ts");
  const id = await savePlan(context, planned, path);
  const apply = `yore apply --plan ${joinWords([path])}${planned.summary.guards.length > 0 ? " --force" : ""}`;
  if (!flags.json) output.note(`${output.style.green("✓")} Saved plan ${id}. To write it: ${printable(apply)}\n`);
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
  printNotices(output, planNotices(summary));
  if (flags.sql && !flags.json) await printSql(output, planned.sql());
  await refuseBlockers(call, access, summary);
  if (flags.out !== undefined) await saveRows(call, access, { plan: planned }, flags.out);
  if (wantsCsv(call)) await printRows(call, access, { plan: planned });
  if (flags.json)
    await output.write(jsonLine({ name: call.name, ...planJson(summary), sql: flags.sql ? planned.sql() : undefined }));
}

async function planFile(call: Call): Promise<Ending> {
  const { output, flags } = call;
  const { definitions, otherActions } = namedFile(call);
  if (flags.out !== undefined) exportFormat(flags.out);
  if (definitions.length > 1 && (flags.out !== undefined || flags.save !== undefined || wantsCsv(call))) {
    const cause = `${call.args[0]} holds ${definitions.length} definitions, and one file of changes can hold only one's.`;
    throw usageRefusal(cause, "Put the one that you want in a file of its own.");
  }
  if (otherActions.length > 0 && !flags.skipOtherActions) {
    const list = otherActions.join(", ");
    printNotices(output, [`yore does not run these actions, so apply needs --skip-other-actions: ${list}.`]);
  }
  const context = await call.connect();
  let writes = false;
  for (const definition of definitions) {
    const planned = await planLoad(context, definition, loadOptions(flags));
    await disposing(context, planned, () => printPlan(call, context, planned));
    writes ||= planned.summary.writes;
  }
  return writes ? "pending" : "current";
}

export async function plan(call: Call): Promise<number> {
  if (call.flags.plan !== undefined) return (await import("./saved-plan.ts")).planFromFile(call, call.flags.plan);
  return eachDefinition(call, "plan", planFile);
}
