import { atSource } from "../../src/commands/examine/examine-source.ts";
import { listTables } from "../../src/commands/tables.ts";
import { setOptions } from "../../src/definition/edit.ts";
import { Refusal } from "../../src/refusal.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { askForm } from "../dialogs/form.tsx";
import { choose } from "../dialogs/menu.tsx";
import type { Shell } from "../shell/shell.ts";
import type { Draft } from "./draft.ts";

/** Asks for a database, then for one of its tables. Resolves with the changed YAML. */
export async function askOtherTable(
  shell: Shell,
  { yaml, entry }: Draft,
  current?: string,
): Promise<string | undefined> {
  const help =
    "A URL, key=value text or service, as for --db. The password comes from ~/.pgpass, a service or PGPASSWORD.";
  const other = await askForm(shell, {
    title: "Another database",
    fields: [{ label: "Database", value: current, placeholder: "postgres://reader@crm.internal/crm", help }],
    verb: "connect",
    step: "Connecting",
    async submit([sourceDb], handle) {
      if (!sourceDb) throw new Refusal({ code: "bad_option", cause: "The database is empty.", fix: "Name one." });
      const tables = await atSource(shell.context(handle), sourceDb, (there) => listTables(there));
      if (tables.length > 0) return { sourceDb, names: tables.map(displayName) };
      throw new Refusal({
        code: "unknown_table",
        cause: "It has no table or view.",
        fix: "Check the database's name.",
      });
    },
  });
  if (!other) return undefined;
  const source = await choose(shell, {
    title: "Which table?",
    choices: other.names.map((value) => ({ value, label: value })),
  });
  return source && setOptions(yaml, { source, source_db: other.sourceDb }, entry);
}
