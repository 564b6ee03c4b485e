/** Each command, declared once: for the shell, the REPL, help, completion and the manual. */

import * as option from "./options.ts";
import type { Subcommand } from "./subcommand.ts";
import { asking } from "./table/asking.ts";
import { defining } from "./table/defining.ts";
import { loading } from "./table/loading.ts";
import { mending } from "./table/mending.ts";

const sessions: Subcommand = {
  name: "sessions",
  summary: "List past sessions on this machine, or show one",
  args: { "[id]": "the session to show" },
  options: [
    { flags: "--search <text>", meaning: "only sessions whose commands, targets or connection hold this text" },
    { ...option.limit, meaning: "list at most this many (default: 50)" },
    { flags: "--clear", meaning: "erase all sessions, prompt history and drafts" },
    ...option.csv,
  ],
  examples: ["", "12", "--search customer"],
  unrecorded: true,
  load: async () => (await import("./sessions.ts")).sessions,
};

/** By job, in the order in which a history is worked with. */
export const jobs = {
  Define: defining,
  Load: loading,
  Ask: asking,
  Mend: mending,
  More: [sessions],
} as const;

export const subcommands: readonly Subcommand[] = Object.values(jobs).flat();
