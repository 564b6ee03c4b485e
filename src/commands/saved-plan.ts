import { existsSync } from "node:fs";
import { isPlanFile, type Plan, planIdOf, type SavedPlan, stageSaved } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { expandHome } from "../text/expand-home.ts";
import { displayName } from "../warehouse/sql.ts";
import type { Context } from "./context.ts";
import { writeWhole } from "./export.ts";
import type { Mend } from "./mend.ts";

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

/** Like any run that has no source, it is previewed or written at once. `note` is added to its own. */
export function mendOfSaved(saved: SavedPlan, note?: string): Mend {
  return {
    target: displayName(saved.header.target),
    stager: (stage, staging) => stageSaved(stage, saved, staging, note),
  };
}
