import * as option from "../options.ts";
import type { Subcommand } from "../subcommand.ts";

export interface RepairingFlags {
  readonly merge?: boolean;
}

export const repairing: readonly Subcommand[] = [
  {
    name: "check",
    summary: "Find overlaps, bad periods and wrong flags",
    args: option.histories,
    options: [...option.reading, ...option.several],
    examples: ["customer", "--all", "dwh.supplier_history --key supplier_id"],
    load: async () => (await import("../check.ts")).check,
  },
];
