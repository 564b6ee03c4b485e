import { Refusal } from "../refusal.ts";
import { usageRefusal } from "../subcommands/parse.ts";
import type { Warehouse } from "../warehouse/warehouse.ts";
import type { Settings } from "./settings.ts";

/** A backslash command that only the REPL has. */
export interface MetaCommand {
  readonly name: string;
  readonly args: string;
  readonly summary: string;
  /** The words that it takes, for checking and completion. */
  readonly choices?: readonly string[];
  /** Changes a setting, and says how it now stands. Without it, the REPL itself carries the command out. */
  set?(settings: Settings, word: string, warehouse: Warehouse): string;
}

const rowForms = { on: "as records", off: "as a table", auto: "as a table where one fits" };

function setWrite(settings: Settings, word: string, warehouse: Warehouse): string {
  if (word !== "" && settings.write !== (word === "on")) {
    if (warehouse.replTransaction() !== "idle") {
      const fix = "End it with COMMIT or ROLLBACK first.";
      throw new Refusal({ code: "open_transaction", cause: "\\write cannot change in an open transaction.", fix });
    }
    settings.write = word === "on";
  }
  return settings.write ? `SQL can now write to ${warehouse.info.label}.` : "SQL is read-only.";
}

function setRowLimit(settings: Settings, word: string): string {
  if (!/^([1-9]\d{0,5})?$/.test(word)) throw usageRefusal(`\\limit does not take ${word}.`, "Give 1 to 999999.");
  settings.rowLimit = Number(word) || settings.rowLimit;
  return `A result shows at most ${settings.rowLimit} rows.`;
}

export const metaCommands: readonly MetaCommand[] = [
  { name: "d", args: "[table]", summary: "Describe a table, or list them all" },
  { name: "dt", args: "[pattern]", summary: "List tables and views" },
  { name: "dn", args: "[schema]", summary: "List schemas" },
  {
    name: "write",
    args: "on|off",
    summary: "Let SQL write; until then it is read-only",
    choices: ["on", "off"],
    set: setWrite,
  },
  {
    name: "x",
    args: "[on|off|auto]",
    summary: "Show rows as records, with every value whole",
    choices: ["on", "off", "auto"],
    set(settings, word) {
      settings.expanded = (word as Settings["expanded"]) || (settings.expanded === "on" ? "auto" : "on");
      return `Rows are shown ${rowForms[settings.expanded]}.`;
    },
  },
  {
    name: "timing",
    args: "[on|off]",
    summary: "Show how long each statement takes",
    choices: ["on", "off"],
    set(settings, word) {
      settings.timing = word === "" ? !settings.timing : word === "on";
      return `Timing is ${settings.timing ? "on" : "off"}.`;
    },
  },
  { name: "limit", args: "[rows]", summary: "Set how many rows of a result are shown", set: setRowLimit },
  { name: "export", args: "<file>", summary: "Write the last result to a file, such as .xlsx" },
  { name: "copy", args: "(query) to <file>", summary: "Write a query's or a table's rows to a file" },
  { name: "o", args: "[file]", summary: "Send results to a file; with none, show them again" },
  { name: "i", args: "<file>", summary: "Run a file of SQL and commands" },
  { name: "e", args: "", summary: "Edit the SQL typed, or the last run, in $EDITOR" },
  { name: "g", args: "", summary: "Run the SQL typed, as a semicolon does" },
  { name: "?", args: "[command]", summary: "Show this help, or a command's options" },
  { name: "q", args: "", summary: "Leave" },
];
