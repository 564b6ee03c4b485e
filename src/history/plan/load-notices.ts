import { displayIdent, displayName } from "../../warehouse/sql.ts";
import { plainColumns } from "../layout/history.ts";
import type { Load } from "./resolve/load.ts";

export function loadNotices({ definition, target, newColumns, withDelete }: Load): string[] {
  const notices = newColumns.flatMap(({ name, type, action }) => {
    if (action === "ignore") return `The new column ${displayIdent(name)} is ignored.`;
    return action === "add"
      ? `The column ${displayIdent(name)} (${type}) is added to ${displayName(target.name)}.`
      : [];
  });
  if (definition.loopQuery && withDelete) notices.push("Deletes are on, so keys outside the loop count as gone.");
  if (target.ledger.lastRun > 0 && target.ledger.firstRun > target.ledger.lastRun) {
    notices.push(`${displayName(target.name)} is ${target.table ? "empty" : "missing"}, so its history starts afresh.`);
  }
  return notices;
}

/** An id, a time or a user is expected to be new in a new row. */
const STAMPS = /nextval|uuid|random|now\(|_timestamp|current_|localtime|session_user/i;

/** A fixed default may replace a value that someone set. */
export function splitNotices({ target, keyColumns, storedColumns }: Load): string[] {
  const written = new Set([...keyColumns, ...storedColumns].map(({ name }) => name));
  return plainColumns(target)
    .filter(
      ({ name, defaultSql, generated }) =>
        !written.has(name) && defaultSql !== null && !generated && !STAMPS.test(defaultSql),
    )
    .map(
      ({ name }) =>
        `Where this splits a version, ${displayIdent(name)} takes its default in the later part. To keep its values, name it in data_columns.`,
    );
}
