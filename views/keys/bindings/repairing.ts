import { key } from "./binding.ts";

export const repairingKeys = {
  findings: {
    suggestion: key("enter", "Plan again with the value that the blocker suggests", "take suggestion"),
    rows: key("enter tab", "Browse the rows concerned", "browse rows"),
    read: key("enter v", "Read the message whole"),
    sql: key("s", "Show the SQL that removes exact duplicates", "repair SQL"),
    copy: key("y", "Copy the message", "copy"),
  },
} as const;

export const repairingTitles: Readonly<Record<keyof typeof repairingKeys, string>> = {
  findings: "Blockers and findings",
};
