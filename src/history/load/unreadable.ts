/** After the server has rejected a value: which of the definition's options led it there. A sound load never asks. */

import { type Problem, Refusal } from "../../refusal.ts";
import { printedName } from "../../warehouse/catalog/printed-name.ts";
import { displayIdent, embedded, ident } from "../../warehouse/sql.ts";
import { isValueError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { remembered } from "../ledger/memory.ts";
import { located } from "../table/roles.ts";
import type { Load } from "./load.ts";
import { asTime, isCount } from "./row-time.ts";

export async function refuseUnreadable(db: Connection, load: Load): Promise<void> {
  const { rowTime, order, source, definition, target } = load;
  const attempt = (value: string, from: string, explain: (message: string) => Problem): Promise<unknown> =>
    db
      .savepoint(() => db.query(`SELECT count(${value}) FROM ${from} s`))
      .catch((error: unknown) => {
        throw isValueError(error) ? new Refusal(explain(error.serverMessage)) : error;
      });
  if (definition.deletedWhen !== undefined) {
    await attempt(embedded(definition.deletedWhen), source.relation, (message) => ({
      code: "bad_option",
      cause: `${located(definition, "deleted_when")}deleted_when fails on a row of ${source.label}: ${message}.`,
      fix: "Mend that row, or write the condition so that it takes every value: op = '1' does, and op::int = 1 does not.",
    }));
  }
  if (rowTime && rowTime.category !== "D") {
    await attempt(asTime(rowTime, `s.${ident(rowTime.name)}`), source.relation, (message) => ({
      code: "bad_time",
      cause: `A value of ${displayIdent(rowTime.name)} is not a time: ${message}.`,
      fix: isCount(rowTime)
        ? "A number counts seconds, milliseconds, microseconds or nanoseconds since 1970. Make any other a time in a query."
        : `Write it year first, or read it in a query, as with to_timestamp(${displayIdent(rowTime.name)}, 'MM/DD/YY').`,
    }));
  }
  const memory = remembered(target.ledger);
  if (!memory) return;
  for (const [index, { name, baseType }] of order.entries()) {
    await attempt(`CASE s.kind WHEN 'event' THEN s.rank[${index + 1}]::${baseType} END`, memory, (message) => ({
      code: "bad_option",
      cause: `${located(definition, "event_order")}Earlier events were ordered by something else than ${displayIdent(name)}: ${message}.`,
      fix: `Put event_order back, or have the owner forget their order, so that any event of the same time restates them: UPDATE ${printedName(target.ledger.memory)} SET rank = NULL WHERE kind = 'event';`,
    }));
  }
}
