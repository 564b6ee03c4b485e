import type { ErrorCode } from "../../error-codes.ts";
import { Refusal } from "../../refusal.ts";

/** What is wrong with a value, as the end of a sentence that starts with it. The reader of the file adds its place. */
export function badCell(fault: string, fix: string, code: ErrorCode = "bad_cell"): Refusal {
  return new Refusal({ code, cause: fault, fix });
}

export function wouldCut(type: string): Refusal {
  return badCell(`would be rounded or cut by ${type}`, "Give the column a type that holds it, or mend the cell.");
}
