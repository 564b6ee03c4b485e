import { refuseAt } from "../refusal.ts";
import { formatCount } from "../text/count.ts";
import type { SqlToken } from "../text/sql-tokens.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import { locatedError, onOwnLines } from "./located-sql.ts";
import { readOnly } from "./read-only.ts";
import type { LoopRow } from "./variables.ts";

const maxLoopRows = 10_000;

export interface Loop {
  readonly select: string;
  readonly rows: readonly LoopRow[];
  /** A row of NULLs, which gives a query its columns when the loop has no row. */
  readonly blank: LoopRow;
}

/** With `all` false only the first row is read, which is enough for a source that uses no variable. */
export async function runLoop(db: Connection, query: readonly SqlToken[], all: boolean, where: string): Promise<Loop> {
  const select = onOwnLines(query.map((token) => token.text).join(""));
  const limit = all ? maxLoopRows + 1 : 1;
  const { fields, rows } = await readOnly(db, () => db.query(`SELECT * FROM ${select} loop LIMIT ${limit}`)).catch(
    async (error: unknown) => {
      throw await locatedError(db, error, where, true);
    },
  );
  if (rows.length > maxLoopRows) {
    throw refuseAt(where, {
      code: "too_many_loop_rows",
      cause: `loop_query gives over ${formatCount(maxLoopRows)} rows.`,
      fix: "Join its table in query instead.",
    });
  }
  const names = fields.map((field) => field.name);
  const repeated = names.find((name, index) => name !== "?column?" && names.indexOf(name) < index);
  if (all && repeated) {
    const cause = `loop_query has two columns named ${repeated}.`;
    throw refuseAt(where, { code: "bad_query", cause, fix: "Give each its own name with AS." });
  }
  const [blank = [], ...named] = [[], ...rows].map((row) =>
    names.map((name, at) => ({ name, value: row[at] ?? null })),
  );
  return { select, rows: named, blank };
}
