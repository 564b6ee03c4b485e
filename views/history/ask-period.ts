import { asOf } from "../../src/commands/asof.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import { askForm } from "../dialogs/form.tsx";
import type { Shell } from "../shell/shell.ts";

export const timeHelp = "Such as 2026-01-31 08:00, 2026-01, yesterday, 3 weeks ago, or the run #12.";

/** As typed. What is left out is open. */
export interface Period {
  readonly from?: string;
  readonly to?: string;
  readonly where?: string;
}

/** Two times and a condition. One that cannot be read is refused here, where it can be mended. */
export function askPeriod(
  shell: Shell,
  history: HistoryOptions,
  title: string,
  now: Period,
): Promise<Period | undefined> {
  return askForm(shell, {
    title,
    fields: [
      { label: "From", value: now.from, placeholder: "the beginning", help: timeHelp },
      { label: "To", value: now.to, placeholder: "now", help: timeHelp },
      { label: "Where", kind: "sql", value: now.where, placeholder: "any SQL condition; empty takes all rows" },
    ],
    verb: "show",
    async submit(texts, handle) {
      const [from, to, where] = texts.map((text) => text || undefined);
      const context = shell.context(handle);
      for (const time of [from, to]) await (await asOf(context, history, time ?? "now", { where })).page(context, 0, 0);
      return { from, to, where };
    },
  });
}
