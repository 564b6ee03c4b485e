import { key } from "./binding.ts";

export const repairingKeys = {
  findings: {
    suggestion: key("enter", "Do what the blocker suggests", "take suggestion"),
    rows: key("enter tab", "Browse the rows concerned", "browse rows"),
    read: key("enter v", "Read the message whole"),
    repair: key("r", "Preview a repair of all that was found", "repair"),
    merge: key("m", "Preview a repair that also merges equal neighbours", "merge"),
    dropFuture: key("F", "Preview a repair that also takes out times in the future", "drop future"),
    sql: key("s", "Show the SQL that removes exact duplicates", "SQL"),
    copy: key("y", "Copy the message", "copy"),
  },
  dispute: {
    next: key("right l tab", "To the next row", "other row"),
    previous: key("left h shift+tab", "To the row before"),
    keep: key("enter", "Keep this row, and remove those that disagree with it", "keep this"),
    skip: key("s", "Leave this key as it is", "skip"),
    rest: key("p", "Leave the keys that remain, and preview the repair", "preview now"),
  },
} as const;

export const repairingTitles: Readonly<Record<keyof typeof repairingKeys, string>> = {
  findings: "Blockers and findings",
  dispute: "Rows of one start that disagree",
};
