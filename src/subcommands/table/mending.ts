import * as option from "../options.ts";
import type { Subcommand } from "../subcommand.ts";

export interface MendingFlags {
  readonly lockTimeout?: number;
}

export const mending: readonly Subcommand[] = [
  {
    name: "undo",
    summary: "Reverse the latest run that wrote anything",
    args: option.history,
    options: [...option.reading, ...option.writing],
    examples: ["customer", "customer --yes"],
    load: async () => (await import("../undo.ts")).undo,
  },
];
