/** `plan --plan` and `apply --plan`. */
import { refuseInTransaction } from "../commands/apply.ts";
import type { Context } from "../commands/context.ts";
import { type Mend, mendUnattended, planMend } from "../commands/mend.ts";
import { mendOfSaved } from "../commands/saved-plan.ts";
import { readSavedPlan } from "../history/index.ts";
import { expandHome } from "../text/expand-home.ts";
import { disposing } from "./disposing.ts";
import { load, several } from "./options.ts";
import { usageRefusal } from "./parse.ts";
import { printPlan } from "./print-plan.ts";
import { printReceipt, refuseWithoutAsking, reviewAndApply } from "./review.ts";
import type { Call } from "./subcommand.ts";

const shapesALoad = [...load, ...several].map(({ flags }) => flags.split(" ")[0]).filter((flag) => flag !== "--note");

async function openSaved(call: Call, path: string): Promise<{ context: Context; saved: Mend }> {
  const given = Object.keys(call.flags).map(
    (name) => `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`,
  );
  const surplus = call.args[0] ?? given.find((flag) => flag === "--save" || shapesALoad.includes(flag));
  if (surplus)
    throw usageRefusal(`A saved plan is complete, so it takes no ${surplus}.`, "Leave that out, or plan again.");
  const context = await call.connect();
  context.progress(`Checking ${path}`);
  return { context, saved: mendOfSaved(await readSavedPlan(expandHome(path), context.signal), call.flags.note) };
}

export async function planFromFile(call: Call, path: string): Promise<number> {
  const { context, saved } = await openSaved(call, path);
  const planned = await planMend(context, saved);
  await disposing(context, planned, () => printPlan(call, context, planned));
  return call.flags.exitCode && planned.summary.writes ? 2 : 0;
}

export async function applyFromFile(call: Call, path: string): Promise<number> {
  const { flags } = call;
  const { context, saved } = await openSaved(call, path);
  refuseInTransaction(context);
  if (flags.yes) await printReceipt(call, await mendUnattended(context, saved, flags));
  else {
    // With no one to ask, it is still shown.
    const confirm: Context["confirm"] = (...question) => {
      refuseWithoutAsking(call);
      return context.confirm(...question);
    };
    await printReceipt(call, await reviewAndApply(call, { ...context, confirm }, await planMend(context, saved)));
  }
  return 0;
}
