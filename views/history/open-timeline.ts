import type { Context } from "../../src/commands/context.ts";
import { findKeys, historyKey, parseKey, timeline } from "../../src/commands/timeline.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import { aligned } from "../../src/format/layout.ts";
import { bold, clip, dim, good } from "../../src/format/line.ts";
import type { RecordField } from "../../src/format/record.ts";
import { cellLine } from "../../src/format/values.ts";
import type { FoundKeys, Timeline } from "../../src/history/index.ts";
import { asRefusal, Refusal } from "../../src/refusal.ts";
import { displayKey } from "../../src/text/cell.ts";
import { counted } from "../../src/text/count.ts";
import { formatTime } from "../../src/text/time.ts";
import { splitWords } from "../../src/text/words.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import { askForm } from "../dialogs/form.tsx";
import { choose } from "../dialogs/menu.tsx";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import { reconnecting } from "../shell/use-load.ts";
import { withKnownKey } from "./known-key.ts";

function show(shell: Shell, history: HistoryOptions, found: Timeline | undefined): void {
  if (found) shell.layers.open({ screen: "timeline", history, timeline: found }, ["timeline"]);
}

export async function openKey(shell: Shell, history: HistoryOptions, key: readonly Cell[]): Promise<void> {
  show(shell, history, await performRead(shell, "Reading the timeline", (context) => timeline(context, history, key)));
}

/** From a row of the history table itself. */
export async function openTimeline(shell: Shell, given: HistoryOptions, row: readonly RecordField[]): Promise<void> {
  const history = await withKnownKey(shell, given);
  if (!history) return;
  const found = await performRead(shell, "Reading the timeline", async (context) => {
    const names = await historyKey(context, history);
    const key = names.map((name) => row.find((field) => field.name === name)?.value ?? null);
    return timeline(context, history, key);
  });
  show(shell, history, found);
}

/** A key is looked up through its index, which spares searching every value of a large table. */
async function lookUp(context: Context, history: HistoryOptions, text: string): Promise<Timeline | FoundKeys> {
  try {
    return await timeline(context, history, await parseKey(context, history, splitWords(text)));
  } catch (error) {
    if (asRefusal(error).status === "failed" || context.signal.aborted) throw error;
  }
  const found = await findKeys(context, history, text);
  if (found.matches.length > 0) return found;
  throw new Refusal({ code: "unknown_key", cause: `No key ever had the value ${text}.`, fix: "Try a part of it." });
}

function chooseMatch(shell: Shell, found: FoundKeys): Promise<readonly Cell[] | undefined> {
  const { keyColumns, matches, more, timeZone } = found;
  const day = (time: string): string => formatTime(time, timeZone).slice(0, 10);
  const labels = aligned(
    matches.map(({ key, column, value, from, to }) => [
      bold(clip(displayKey(keyColumns, key), 30)),
      dim(column),
      clip(cellLine(value), 36),
      to === null ? good("now") : dim(`${day(from)} → ${day(to)}`),
    ]),
  );
  const title = more ? `The first ${counted(matches.length, "key")}; more match` : counted(matches.length, "key");
  return choose(shell, { title, choices: matches.map(({ key }, index) => ({ value: key, label: labels[index] })) });
}

export async function findTimeline(shell: Shell, given: HistoryOptions): Promise<void> {
  const history = await withKnownKey(shell, given);
  if (!history) return;
  const help = "A key's values in order, or a part of any value that it ever had, such as a former name.";
  const found = await askForm(shell, {
    title: `Find a key in ${history.target}`,
    fields: [{ label: "Key or value", help }],
    verb: "find",
    step: "Looking for the key",
    submit: ([text = ""], handle) => reconnecting(shell.context(handle), (context) => lookUp(context, history, text)),
  });
  if (!found || "versions" in found) return show(shell, history, found);
  const key = found.matches.length === 1 ? found.matches[0]?.key : await chooseMatch(shell, found);
  if (key) await openKey(shell, history, key);
}
