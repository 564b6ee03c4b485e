export const repairing = {
  "Repairing, erasing and renaming": {
    future_row: "`check`: a period starts or ends in the future. `repair` leaves such a key, unless `--drop-future`",
    disputed_start: "`repair` left a key, because two of its rows have one start and different values",
    nothing_to_repair: "`repair` found nothing that it can mend; the shell says so, and it is no failure",
    irreversible: "`erase` cannot be undone, so it needs the table's name, or `--force`",
    bad_erase: "`erase --columns` names a column that cannot be set to NULL alone",
    bad_rename: "`rename` was given a name that is taken, unfit, or of a technical column",
  },
} as const;
