export const times = {
  Times: {
    bad_time: "A time cannot be read, or could be read two ways",
    time_in_future: "`--at` or `--until` has not come yet",
    time_out_of_order: "`--until` is not after the load's time",
    target_in_future: "A key to be written has a row that starts or ends later than now, or the ledger has such a load",
    until_needed: "yore cannot tell how long the source held; the error suggests an `--until`",
    bad_restate: "`--restate` names no single load that still stands, or lacks the `--where` of that load",
    same_time: "Two snapshots of a replay fall on one time",
  },
} as const;
