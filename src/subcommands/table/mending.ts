import type { Assignment } from "../../history/index.ts";
import * as option from "../options.ts";
import type { OptionSpec, Subcommand } from "../subcommand.ts";

export interface MendingFlags {
  readonly lockTimeout?: number;
  readonly set?: readonly Assignment[];
  readonly setSql?: readonly Assignment[];
  readonly delete?: boolean;
  readonly like?: string;
  readonly move?: string;
  readonly merge?: boolean;
  readonly keep?: readonly string[];
  readonly dropFuture?: boolean;
  readonly columns?: readonly string[];
  readonly table?: string;
}

/** Parses `column=rest`. A name with an equals sign in it goes in double quotes. */
function assignments(expected: string, assign: (column: string, rest: string) => Assignment): OptionSpec["parse"] {
  return (text, earlier) => {
    const [, quoted, bare, rest] = /^\s*(?:"((?:[^"]|"")+)"|([^=]+?))\s*=(.*)$/s.exec(text) ?? [];
    if (rest === undefined) throw new Error(`Give ${expected}.`);
    return [
      ...((earlier as Assignment[] | undefined) ?? []),
      assign(bare ?? String(quoted).replaceAll('""', '"'), rest),
    ];
  };
}

const listed = (text: string, earlier: unknown): string[] =>
  option.appended(
    text.split(",").map((part) => part.trim()),
    earlier,
  );

export const mending: readonly Subcommand[] = [
  {
    name: "undo",
    summary: "Reverse the latest run that wrote anything",
    args: { ...option.history, "[run]": "the run that is meant; refused unless it is the next in line" },
    options: [...option.reading, ...option.writing],
    examples: ["customer", "customer 12 --yes"],
    load: async () => (await import("../undo.ts")).undo,
  },
  {
    name: "correct",
    summary: "Put some keys' values or dates right",
    args: { ...option.history, "[key...]": "a key's values in key order, or as column=value; several keys may follow" },
    options: [
      { flags: "--from <time>", meaning: "when the correction starts; start is before all versions" },
      { flags: "--to <time>", meaning: "when it ends (default: open)" },
      {
        flags: "--set <column=value...>",
        meaning: "the right values; \\N stands for NULL",
        parse: assignments("COLUMN=VALUE", (column, word) => ({ column, word })),
      },
      {
        flags: "--set-sql <assignment>",
        meaning: 'a value computed from each version, as "COLUMN = expression"; repeat it for several',
        parse: assignments('"COLUMN = expression"', (column, sql) => ({ column, sql })),
      },
      { flags: "--delete", meaning: "the keys did not exist then" },
      { flags: "--like <time>", meaning: "the version of that time holds over the whole interval, gaps included" },
      { flags: "--move <time>", meaning: "give the version of that time these dates; its neighbours take the rest" },
      { flags: "--where <condition>", meaning: "correct the versions that meet this; SQL on their columns" },
      option.loadSettings.leaveOut,
      option.save,
      ...option.reading,
      ...option.writing,
    ],
    examples: [
      "customer 42 --from 2026-03-01 --to 2026-04-01 --set tier=gold",
      "customer 42 --from 2026-03-01 --delete",
      `customer --from start --where "country = 'UK'" --set country=GB`,
      'customer --from start --set-sql "email = lower(email)"',
    ],
    load: async () => (await import("../correct.ts")).correct,
  },
  {
    name: "retract",
    summary: "Take an old load back, and keep the later ones",
    args: { ...option.history, "<run>": "the number of the load" },
    options: [
      {
        flags: "--until <end>",
        meaning:
          "where later loads were partial: the earlier state holds until the next load, or each key's next change",
        parse(text) {
          if (text !== "load" && text !== "change") throw new Error("Give load or change.");
          return text;
        },
      },
      option.loadSettings.leaveOut,
      option.save,
      { flags: "--force", meaning: "retract it although some of its work stays, such as values changed in place" },
      ...option.reading,
      ...option.writing,
    ],
    examples: ["customer 12", "customer 12 --note 'the export was cut short' --yes"],
    load: async () => (await import("../retract.ts")).retract,
  },
  {
    name: "check",
    summary: "Find overlaps, bad periods and wrong flags",
    args: option.histories,
    options: [...option.reading, ...option.several],
    examples: ["customer", "--all", "dwh.supplier_history --key supplier_id"],
    load: async () => (await import("../check.ts")).check,
  },
  {
    name: "repair",
    summary: "Mend what check finds",
    args: option.history,
    options: [
      ...option.reading,
      { flags: "--merge", meaning: "also join neighbouring versions that are equal in all but ignored columns" },
      {
        flags: "--keep <marks>",
        meaning: "where rows of one start disagree, keep those with these marks",
        parse: listed,
      },
      { flags: "--drop-future", meaning: "remove rows that start in the future, and reopen those that end there" },
      ...option.writing,
    ],
    examples: ["supplier", "customer --merge", "dwh.supplier_history --key supplier_id --yes"],
    load: async () => (await import("../repairing.ts")).repair,
  },
  {
    name: "rename",
    summary: "Rename a column of a history, or its table",
    args: { ...option.history, "[old]": "the column", "[new]": "its new name" },
    options: [
      ...option.reading,
      { flags: "--table <name>", meaning: "rename the table instead; with a schema, it moves there" },
      ...option.writing,
    ],
    examples: ["customer tier level", "customer --table dwh.client_history"],
    load: async () => (await import("../repairing.ts")).rename,
  },
  {
    name: "erase",
    summary: "Remove a key, or some of its values, for good",
    args: { ...option.history, "<key...>": "the key's values in order, or column=value" },
    options: [
      ...option.reading,
      {
        flags: "--columns <columns>",
        meaning: "keep the key, and set these to NULL in all its versions",
        parse: listed,
      },
      ...option.writing,
      { flags: "--force", meaning: "with --yes: go ahead although it cannot be undone" },
    ],
    examples: ["customer 17", "customer 17 --columns email,phone", "customer 17 --yes --force"],
    load: async () => (await import("../repairing.ts")).erase,
  },
];
