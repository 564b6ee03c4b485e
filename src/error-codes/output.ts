export const output = {
  "The REPL and exports": {
    unsupported_statement: "COPY with STDIN or STDOUT in the REPL",
    editor_failed: "The external editor could not be run",
    unknown_format: "An export's name does not end in .csv, .xlsx, .jsonl or .html",
    too_large_for_sheet: "The rows, or one value, are more than a spreadsheet holds",
    export_failed: "An export could not be written",
    output_failed: "Standard output could not be written",
  },
} as const;
