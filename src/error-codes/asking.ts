export const asking = {
  "Reading a history": {
    unknown_key: "The history never had that key",
    no_changes_kept: "An undo, an erasure, a rename or an undone run has only counts",
    trend_too_large: "A trend would have more than 20,000 steps or 2,000,000 points",
    name_taken: "`ddl --views`: a table or view that yore did not make has the name `<target>_current`",
  },
  "The REPL and exports": {
    unsupported_statement: "COPY with STDIN or STDOUT in the REPL",
    editor_failed: "The external editor could not be run",
    unknown_format: "An export's name does not end in .csv, .xlsx, .jsonl or .html",
    too_large_for_sheet: "The rows, or one value, are more than a spreadsheet holds",
    export_failed: "An export could not be written",
    output_failed: "Standard output could not be written",
  },
} as const;
