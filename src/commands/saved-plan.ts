import { existsSync } from "node:fs";
import { openPlan, type Plan, type Receipt } from "../history/index.ts";
import { isPlanFile } from "../history/saved/plan-file.ts";
import { planIdOf, type SavedPlan, stageSaved } from "../history/saved/restore.ts";
import { Refusal } from "../refusal.ts";
import { expandHome } from "../text/expand-home.ts";
import { displayName } from "../warehouse/sql.ts";
import { type ApplyOptions, runUnattended } from "./apply.ts";
import type { Context } from "./context.ts";
import { writeWhole } from "./export.ts";
import { type Attempt, recorded } from "./record-outcome.ts";

const OWNER_ONLY = 0o600;

/** An earlier plan is replaced, and no other file. Gives the plan's id. */
export async function savePlan(context: Context, plan: Plan, path: string): Promise<string> {
  const file = expandHome(path);
  if (existsSync(file) && !(await isPlanFile(file).catch(() => false))) {
    throw new Refusal({
      code: "file_exists",
      cause: `${path} exists already, and is not a saved plan.`,
      fix: "Choose another name.",
    });
  }
  let digest = "";
  const work = async (write: (data: string | Buffer) => Promise<void>): Promise<number> => {
    digest = await plan.save(context, write);
    return 0;
  };
  await writeWhole(context, path, work, OWNER_ONLY);
  return planIdOf(digest);
}

function attemptOf(action: Attempt["action"], { header }: SavedPlan): Attempt {
  return { action, target: displayName(header.target), definition: header.entry.definition ?? "" };
}

/** A saved plan, to read and then to give to `applyPlan`. The caller disposes of it. */
export function planSaved(context: Context, saved: SavedPlan, note?: string): Promise<Plan> {
  return recorded(context, attemptOf("plan", saved), () =>
    openPlan(context, (stage, staging) => stageSaved(stage, saved, staging, note)),
  );
}

export function applySaved(
  context: Context,
  saved: SavedPlan,
  options: ApplyOptions & { readonly note?: string },
): Promise<Receipt> {
  return runUnattended(
    context,
    attemptOf("apply", saved),
    (stage, staging) => stageSaved(stage, saved, staging, options.note),
    options,
  );
}
