/** Rows that the target's NOT NULL and CHECK constraints would reject, found before the review instead of after it. */

import { counted } from "../../text/count.ts";
import { alterColumn, printedIdent, printedName } from "../../warehouse/catalog/printed-name.ts";
import { displayIdent, displayName, ident } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { evidence, underOwnNames } from "../patch/evidence.ts";
import type { Patch } from "../patch/patch.ts";
import { isKept } from "../patch/staged-changes.ts";
import { keyNames } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { comparableList, named, staged } from "../table/comparing.ts";
import type { RowShape } from "./load.ts";

interface Rule {
  readonly columns: readonly string[];
  /** Over the columns' own names. */
  readonly broken: string;
  blocker(rows: string, examples: string): Blocker;
}

export async function rejectedRows(
  db: Connection,
  shape: RowShape,
  patch: Pick<Patch, "key" | "steps">,
  leftOut: string | undefined,
): Promise<Blocker[]> {
  const { target } = shape;
  const { key } = patch;
  const written = [...shape.keyColumns, ...shape.storedColumns].filter((column) => column.use !== "hash");
  const blockers: Blocker[] = [];
  for (const rule of [...notNullRules(shape), ...(await checkRules(db, shape))]) {
    const columns = written.filter((column) => rule.columns.includes(column.name));
    const steps = patch.steps.filter((step) => rule.columns.every((name) => step.values.has(name)));
    if (columns.length < rule.columns.length || steps.length === 0) continue;
    const offenders = steps.map((step) => {
      const values = underOwnNames(columns, (column) => String(step.values.get(column.name)));
      const kept = columns.map((column, index) => `${named("w")(column, index)} AS v${index + 1}`);
      return `SELECT ${[...keyNames(key.columns, "c"), ...kept].join(", ")} FROM ${step.rows} c,
        LATERAL (SELECT * FROM (SELECT ${values.join(", ")}) w WHERE ${rule.broken}) w WHERE ${isKept(leftOut)}`;
    });
    const from = `(${offenders.join(" UNION ALL ")}) c`;
    const count = await db.count(`SELECT count(*) FROM ${from}`);
    if (count === 0) continue;
    const shown = [
      ...underOwnNames(key.columns, staged("c", "k")),
      ...underOwnNames(columns, staged("c", "v")).filter((_, index) => columns[index]?.use !== "key"),
    ];
    const order = comparableList(key.columns, staged("c", "k"));
    const found = await evidence(db, target, key.columns, `SELECT ${shown.join(", ")} FROM ${from} ORDER BY ${order}`);
    blockers.push({ ...rule.blocker(counted(count, "row"), String(found?.examples)), rows: found?.rows });
  }
  return blockers;
}

function notNullRules({ target, keyColumns, storedColumns }: RowShape): Rule[] {
  const table = displayName(target.name);
  return [...keyColumns, ...storedColumns]
    .filter((column) => column.refusesNull && column.use !== "own" && !column.source?.notNull)
    .map(({ name, source }) => ({
      columns: [name],
      broken: `num_nulls(${ident(name)}) = 1`,
      blocker: (rows, examples) => ({
        code: "not_null",
        cause: `${displayIdent(name)} is NOT NULL in ${table}, but ${source ? "is NULL in" : "yore has no value for it in"} ${rows} to be written (${examples}).`,
        fix: `Allow it with: ${alterColumn(target.name, name)} DROP NOT NULL; or ${source ? "fill it in a query, or leave those keys out" : "give it a default"}.`,
      }),
    }));
}

async function checkRules(db: Connection, { target }: RowShape): Promise<Rule[]> {
  if (!target.table) return [];
  const checks = await db.records<{ name: string; condition: string; columns: string[] }>(
    `SELECT conname AS name, pg_get_expr(conbin, conrelid) AS condition,
       ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)) AS columns
     FROM pg_constraint c WHERE conrelid = $1 AND contype = 'c' AND conkey IS NOT NULL
       AND to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false'`,
    [target.table.oid],
  );
  return checks.map(({ name, condition, columns }) => ({
    columns,
    broken: `NOT (${condition})`,
    blocker: (rows, examples) => ({
      code: "value_does_not_fit",
      cause: `The constraint ${displayIdent(name)}, CHECK ${condition}, would reject ${rows} (${examples}).`,
      fix: `Mend the source, leave those keys out, or: ALTER TABLE ${printedName(target.name)} DROP CONSTRAINT ${printedIdent(name)};`,
    }),
  }));
}
