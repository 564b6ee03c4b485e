import { setOptions } from "../../definition/edit.ts";
import type { OptionValues } from "../../definition/options.ts";

/** The answers to "When did these rows change?" */
export type When = "load" | "column" | "log" | "snapshots";

/** Options that the data speaks for. */
export interface Suggestion {
  readonly options: OptionValues;
  /** What the data shows, as a sentence. */
  readonly why: string;
  /** The data leaves no real doubt, so it is written into a new definition. Any other is only offered. */
  readonly sure: boolean;
}

export function whenOf(values: OptionValues): When {
  if (values.event_time) return "log";
  if (values.at_column || values.at_filename) return "snapshots";
  return values.updated_at ? "column" : "load";
}

/** `at_column: day and key_columns: [sku]` */
export function optionsInWords(options: OptionValues): string {
  return setOptions("", options).trim().replaceAll("\n", " and ");
}
