/** Rows that could be loaded, but are probably not data, or not what was meant. */
import type { Doubt } from "../../definition/options.ts";
import { type FileCell, textOf, Value } from "../cells/value.ts";
import { isBlank } from "./ragged-rows.ts";

/** How the label of a row of totals starts, as a pattern. */
export const totalsStart = String.raw`(?:grand ?|sub[- ]?)?(?:total(?:s|e|es|t)?|totaal|sum(?:me|ma)?|zwischensumme|gesamt(?:summe|ergebnis)?|insgesamt|overall)\b`;
const anyTotals = new RegExp(`^${totalsStart}`, "i");
/** Nobody's name, wherever it stands. */
const plainTotals = new RegExp(String.raw`^(?!sum\b)${totalsStart} ?(:|\(.*\):?)?$`, "i");
/** How a spreadsheet shows a number of twelve digits or more. */
const shortenedNumber = /^\d([.,]\d{1,14})?E\+[1-9]\d$/;
const unit =
  /^(\(.+\)|\[.+\]|(in )?([%‰$€£¥#]|°[cf]?|[kmµc]?(g|m|l|s|w|wh|pa|v|hz|b)[²³23]?(\/\w+)?|t|h|min|sec|lbs?|oz|ft|mi|mph|pp[mb]|pcs?|stk|units?|pieces|days|hours|years|percent|count|(k|m|t|mio\.? ?)?(eur|usd|gbp|chf|jpy|cny|inr|cad|aud)(\/\w+)?|int(eger)?|float|double|number|numeric|decimal))\.?$/i;
const number = /^[-+(]?[\d.,' ]*\d[)%]?$/;

export const doubtAdvice: Readonly<Record<Doubt, string>> = {
  totals: "Drop such rows with doubtful_rows: {totals: skip}, or take them as data with {totals: load}.",
  units: "Drop it with doubtful_rows: {units: skip}, or take it as data with {units: load}.",
  empty_key:
    "Fill it in, drop such rows with doubtful_rows: {empty_key: skip}, or load a NULL key with {empty_key: load}.",
  shortened_key:
    "Export it again with the column formatted as text. If the key is really this, set doubtful_rows: {shortened_key: load}.",
  local_time:
    "Add its offset, or check time_zone. doubtful_rows: {local_time: load} reads it as standard time, and {local_time: skip} leaves its key as it is.",
};

/** `surely` wherever the row stands, and `if last` where a name such as Total Oil would look the same. */
export function looksLikeTotals(row: readonly FileCell[], keyPlaces: readonly number[]): "surely" | "if last" | false {
  const at = row.findIndex((cell) => !isBlank(cell));
  const label = textOf(row[at]).trim();
  if (!anyTotals.test(label) || keyPlaces.some((place) => place !== at && !isBlank(row[place]))) return false;
  const hasWords = row.slice(at + 1).some((cell) => typeof cell === "string" && /\p{L}{4}/u.test(cell));
  return !hasWords && (plainTotals.test(label) ? "surely" : "if last");
}

/** A first row with no number in it, which has a unit where the rows below have numbers. */
export function looksLikeUnits(first: readonly FileCell[], below: readonly (readonly FileCell[])[]): boolean {
  const texts = first.map((cell) => textOf(cell).trim());
  if (texts.some((text) => number.test(text))) return false;
  return texts.some((text, place) => {
    const column = unit.test(text) ? below.map((row) => textOf(row[place]).trim()).filter(Boolean) : [];
    return column.length > 0 && column.every((cell) => number.test(cell));
  });
}

export function isShortened(cell: FileCell | undefined): boolean {
  // A sheet keeps 15 digits of a number, and makes the rest zeros.
  if (cell instanceof Value) return Boolean(cell.more.binary) && /^\d{15,}0$/.test(cell.text);
  return cell?.at(-3) === "+" && shortenedNumber.test(cell);
}
