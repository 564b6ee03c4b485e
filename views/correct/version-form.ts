/** A version as a form, and what is typed in it as a correction. */
import type { Correction, Timeline, Version } from "../../src/history/index.ts";
import { formatTime } from "../../src/text/time.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import type { FormField } from "../dialogs/form-state.ts";

/** The fields are the two dates, each value, and the note. */
export const FIRST_VALUE = 2;

const EMPTY_TEXT = "''";

function textOf(cell: Cell): string {
  return cell === "" ? EMPTY_TEXT : (cell ?? "");
}

function cellOf(text: string): Cell {
  return text === EMPTY_TEXT ? "" : text || null;
}

function startingWith(known: readonly string[]): FormField["suggest"] {
  return (typed) => [...new Set(known)].filter((text) => text.toLowerCase().startsWith(typed.toLowerCase()));
}

export function versionFields({ columns, versions, timeZone }: Timeline, version: Version): FormField[] {
  const time = (iso: string | null): string => (iso === null ? "" : formatTime(iso, timeZone));
  const suggest = startingWith(versions.flatMap(({ from, to }) => [time(from), time(to)]));
  const neighbours = "A neighbour gives way, or takes over what this version leaves.";
  return [
    { label: "From", value: time(version.from), placeholder: "a time", suggest, help: neighbours },
    { label: "To", value: time(version.to), placeholder: "open", suggest, help: neighbours },
    ...columns.map((label, at) => ({
      label,
      value: textOf(version.values[at] ?? null),
      placeholder: "NULL",
      suggest: startingWith(versions.map(({ values }) => textOf(values[at] ?? null))),
      help: `Type over the value. Empty is NULL, and ${EMPTY_TEXT} is empty text.`,
    })),
    { label: "Note", value: "", placeholder: "none", help: "Why, for the ledger. Runs and the timeline show it." },
  ];
}

/** Undefined while nothing is changed. A date that is left as shown keeps its fraction of a second. */
export function typedCorrection(
  { key, columns }: Timeline,
  version: Version,
  fields: readonly FormField[],
  texts: readonly string[],
): Correction | undefined {
  const [from, to, ...values] = texts.slice(0, -1).map((text, at) => (text === fields[at]?.value ? undefined : text));
  const set = columns.flatMap((column, at) => (values[at] === undefined ? [] : { column, value: cellOf(values[at]) }));
  if (from === undefined && to === undefined && set.length === 0) return undefined;
  return {
    keys: [key],
    move: version.from,
    from: from ?? version.from,
    to: (to ?? version.to)?.trim() || undefined,
    set,
  };
}
