export const many = {
  "Many definitions, and saved plans": {
    upstream_failed: "It reads the target of a definition that failed in the same command",
    shared_target: "`--all` or a pattern takes in two definitions that would undo each other",
    unsavable_plan: "The plan does more than a saved plan can hold",
    not_a_plan: "The file is not a saved plan",
    plan_cut_short: "The end of a saved plan is missing",
    plan_edited: "A saved plan is no longer as it was saved",
    plan_applied: "The saved plan has been applied already",
    other_database: "The plan was saved for another database",
  },
} as const;
