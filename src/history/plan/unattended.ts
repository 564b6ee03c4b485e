import { Refusal } from "../../refusal.ts";
import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import type { TableName } from "../../warehouse/sql.ts";
import { isValueError, SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";
import { requireTemp } from "../apply/rights.ts";
import { refuseUnlessWritable, writePlan } from "../apply/write.ts";
import type { Patch, ReviewedPatch, Stager } from "../patch/patch.ts";
import { Stage } from "../patch/stage.ts";
import { type LoadRequest, type OpenedLoad, openLoad, stageOpened } from "../planners/stage-load.ts";
import { leaveOutAsStated } from "./leave-out.ts";
import { reviewPatch } from "./review.ts";

/** What a run tries first, and gives up when it starts again. */
interface Shortcuts {
  readonly mayReadInPlace: boolean;
  /** It opens its source before it locks the table. */
  readonly opensEarly: boolean;
}

/** Locks, plans and writes in one transaction: nothing can move in between, and a transaction pooler can carry it. */
export function writeUnattended(
  access: Access,
  target: string,
  planning: Stager | LoadRequest,
  force: boolean,
  lockTimeout: number,
  shortcuts: Shortcuts = { mayReadInPlace: true, opensEarly: true },
): Promise<ReviewedPatch> {
  const { mayReadInPlace, opensEarly } = shortcuts;
  const scratch = new Scratch();
  const staging = { previewed: false, mayReadInPlace, mayStartAgain: opensEarly, sourceScratch: scratch };
  const stageOn = (db: Connection): Stage => new Stage(db, scratch, access.progress);
  let opened: (OpenedLoad & { readonly stamp: string }) | undefined;
  let unstaged: ReviewedPatch | undefined;
  const stageAll = async (stage: Stage): Promise<Patch> => {
    if (typeof planning === "function") return planning(stage, staging);
    // Whoever held the table while the source was opened may have changed more than its rows.
    if (opened && opened.stamp !== (await catalogStamp(stage.db, opened.target.name)))
      throw new Refusal({ code: "table_replaced", cause: `${target} was altered.`, fix: "Run it again." });
    return stageOpened(stage, opened ?? (await openLoad(stage, planning, staging)), staging);
  };
  return writePlan(access, lockTimeout, {
    async begin(db: Connection): Promise<TableName> {
      await requireTemp(db);
      return resolveTableName(db, target);
    },
    async gather(db: Connection, name: TableName): Promise<void> {
      if (!opensEarly || typeof planning === "function") return;
      const stamp = await catalogStamp(db, name);
      opened = { ...(await openLoad(stageOn(db), planning, staging)), stamp };
    },
    async prepare(db: Connection): Promise<ReviewedPatch> {
      const patch = await stageAll(stageOn(db));
      const plan = await reviewPatch(db, patch, await leaveOutAsStated(db, patch));
      if (patch.unstaged) unstaged = plan;
      refuseUnlessWritable(plan.summary, force);
      return plan;
    },
    tidy: (db) => scratch.drop(db),
  }).catch((error: unknown) => {
    const without = (given: Partial<Shortcuts>): Promise<ReviewedPatch> =>
      writeUnattended(access, target, planning, force, lockTimeout, { ...shortcuts, ...given });
    if (opensEarly && error instanceof Refusal && error.has("table_replaced")) return without({ opensEarly: false });
    if (unstaged && needsStaging(unstaged, error)) return without({ mayReadInPlace: false });
    throw error;
  });
}

/** Moves whenever the table is altered or replaced. It costs far less than describing the table again. */
async function catalogStamp(db: Connection, { schema, name }: TableName): Promise<string> {
  const { rows } = await db.query(
    `SELECT c.oid, c.xmin, a.xmin FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
     JOIN pg_attribute a ON a.attrelid = c.oid WHERE n.nspname = $1 AND c.relname = $2 ORDER BY a.attnum`,
    [schema, name],
  );
  return rows.join();
}

const TOO_LONG = "54000";

/** Only a staged plan can list duplicate keys or bad values, beside any other blocker, or hold a moving source still. */
function needsStaging({ summary }: ReviewedPatch, error: unknown): boolean {
  if (error instanceof SqlError) return error.sqlState === TOO_LONG || isValueError(error);
  return summary.blockers.length > 0 || (error instanceof Refusal && error.has("unexpected_row_count"));
}
