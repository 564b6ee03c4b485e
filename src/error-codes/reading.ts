export const reading = {
  "Reading a history": {
    unknown_key: "The history never had that key",
    no_changes_kept: "An undo, an erasure, a rename or an undone run has only counts",
    trend_too_large: "A trend would have more than 20,000 steps or 2,000,000 points",
    name_taken: "`ddl --views`: a table or view that yore did not make has the name `<target>_current`",
    overlap: "`check`: a period overlaps an earlier one of its key",
    open_twice: "`check`: a key has two open periods",
    negative_period: "`check`: a period ends before it starts",
    empty_period: "`check`: a period ends where it starts",
    missing_start: "`check`: a period has no start",
    first_is_tombstone: "`check`: a tombstone has no version before it",
    wrong_flag: "`check`: a flag disagrees with the periods, or is neither of its two values",
    wrong_reason: "`check`: a reason disagrees with the neighbouring versions",
  },
} as const;
