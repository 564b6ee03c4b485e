import * as option from "../options.ts";
import type { Subcommand } from "../subcommand.ts";

export interface RepairingFlags {
  readonly merge?: boolean;
  readonly keep?: readonly string[];
  readonly dropFuture?: boolean;
  readonly columns?: readonly string[];
  readonly table?: string;
}

const listed = (text: string, earlier: unknown): string[] =>
  option.appended(
    text.split(",").map((part) => part.trim()),
    earlier,
  );

export const repairing: readonly Subcommand[] = [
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
];
