import type { ErrorCode } from "../../error-codes.ts";

/** What is wrong with a value. The message is the end of a sentence that starts with the value and its place. */
export class BadCell extends Error {
  constructor(
    fault: string,
    readonly fix: string,
    readonly code: ErrorCode = "bad_cell",
  ) {
    super(fault);
  }
}

export function wouldCut(type: string): BadCell {
  return new BadCell(`would be rounded or cut by ${type}`, "Give the column a type that holds it, or mend the cell.");
}
