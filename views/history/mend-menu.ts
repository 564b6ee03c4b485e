import { asOf } from "../../src/commands/asof.ts";
import { correctionOf } from "../../src/commands/correct.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { Correction } from "../../src/history/index.ts";
import { Refusal } from "../../src/refusal.ts";
import type { Draft } from "../define/draft.ts";
import { askForm } from "../dialogs/form.tsx";
import { choose } from "../dialogs/menu.tsx";
import { askColumnName, askErase, askTableName, openRepair } from "../findings/repair-commands.ts";
import { openMend, openUndo } from "../preview/open-mend.ts";
import { columnSuggester } from "../rows/suggest-columns.ts";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import { timeHelp } from "./ask-period.ts";
import { withKnownKey } from "./known-key.ts";
import { findTimeline } from "./open-timeline.ts";

async function askCorrection(shell: Shell, history: HistoryOptions): Promise<void> {
  const table = await performRead(shell, "Reading the columns", (context) => asOf(context, history, "now"));
  if (!table) return;
  const suggest = columnSuggester(table.fields);
  const correction = await askForm(shell, {
    title: `Correct many keys of ${history.target}`,
    fields: [
      { label: "Column", suggest, help: "The column to put right." },
      { label: "Value", kind: "sql", suggest, help: "SQL over each version's columns, such as 'GB' or lower(email)." },
      { label: "Where", kind: "sql", suggest, placeholder: "every version", help: "Such as country = 'UK'." },
      { label: "From", placeholder: "the beginning", help: timeHelp },
      { label: "To", placeholder: "open", help: timeHelp },
    ],
    verb: "preview",
    async submit([name = "", sql = "", ...rest], handle): Promise<Correction> {
      if (!name || !sql) throw new Refusal({ code: "missing_option", cause: "Give a column and its value.", fix: "" });
      const [where, from, to] = rest.map((text) => text || undefined);
      // A mistake shows here, where it can be mended.
      const context = shell.context(handle);
      for (const [time, condition] of [
        [from, where],
        [to, `(${name}, ${sql}\n) IS NULL`],
      ])
        await (await asOf(context, history, time ?? "now", { where: condition })).page(context, 0, 0);
      return { where, from: from ?? "start", to, set: [{ column: name.replace(/^"(.*)"$/, "$1"), sql }] };
    },
  });
  if (correction) openMend(shell, "Correct", history, (note) => correctionOf(history, { ...correction, note }));
}

/** Every way to mend a history, behind one key. */
export async function askMend(shell: Shell, given: HistoryOptions, draft?: Draft): Promise<void> {
  const history = await withKnownKey(shell, given);
  if (!history) return;
  const way = (label: string, note: string, value: () => unknown) => ({ label, note, value });
  const choices = [
    way("Correct one key", "Opens its timeline, where e edits a version.", () => findTimeline(shell, history)),
    way("Correct many keys", "Sets a column in all versions that meet a condition.", () =>
      askCorrection(shell, history),
    ),
    way("Undo the latest run", "Puts the table back as it was before.", () => openUndo(shell, history)),
    way("Retract an older load", "Opens the runs, where x takes one back.", () =>
      shell.layers.open({ screen: "runs", history, draft }, ["runs"]),
    ),
    way("Repair", "Mends overlaps, copies, bad periods, flags and reasons.", () => openRepair(shell, history)),
    way("Merge equal versions", "Joins neighbours that differ only in ignored columns.", () =>
      openRepair(shell, history, { merge: true }),
    ),
    way("Rename a column", "Runs, reading and the definition follow.", () => askColumnName(shell, history)),
    way("Rename the table", "Its ledger, its undo data and the definition follow.", () => askTableName(shell, history)),
    way("Erase a key", "Removes a person's rows, or some values, for good.", () => askErase(shell, history)),
  ];
  await (await choose(shell, { title: `Mend ${history.target}`, choices }))?.();
}
