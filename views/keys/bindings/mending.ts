import { key } from "./binding.ts";

export const mendingKeys = {
  correct: {
    preview: key("enter", "Preview the correction", "preview"),
    restore: key("ctrl+r", "Put this field back as it was", "restore"),
    cancel: key("escape ctrl+c", "Go back, and change nothing", "cancel"),
  },
  findings: {
    advice: key("!", "Follow this advice"),
    rows: key("enter tab", "Browse the rows concerned", "browse rows"),
    read: key("enter v", "Read the message whole"),
    repair: key("r", "Preview a repair of all that was found", "repair"),
    merge: key("m", "Preview a repair that also merges equal neighbours", "merge equals"),
    dropFuture: key("F", "Preview a repair that also takes out future times", "drop future"),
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
