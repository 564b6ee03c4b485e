export const mending = {
  "Correcting and retracting": {
    bad_correction: "A correction names no key or change, or a column that cannot be corrected, or its SQL is rejected",
    nothing_to_correct: "The key has no version in that time",
    bad_retract: "The run is not a load that stands",
    cannot_retract: "What the history would be without that load is not known",
    partly_retracted: "Some of what the load wrote would stay, or a correction would go with it; needs `--force`",
  },
} as const;
