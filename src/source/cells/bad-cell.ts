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

/** What `read` gives, or the fault that it finds. */
export function orFault<T>(read: () => T): T | BadCell {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadCell) return error;
    throw error;
  }
}
