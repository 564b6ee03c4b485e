import type { Context } from "../commands/context.ts";
import { findKeys, parseKey, timeline as readTimeline } from "../commands/timeline.ts";
import type { HistoryOptions } from "../definition/definition.ts";
import { byName, timelineJson } from "../format/history-json.ts";
import { jsonLine } from "../format/json-lines.ts";
import { formatTime } from "../text/time.ts";
import { namedHistory } from "./definitions.ts";
import { usageRefusal } from "./parse.ts";
import { printNotices } from "./print.ts";
import { deliverRows } from "./print-rows.ts";
import { dataFormat } from "./row-printer.ts";
import type { Call } from "./subcommand.ts";

async function find(call: Call, context: Context, history: HistoryOptions, text: string): Promise<void> {
  const { output, flags } = call;
  const { keyColumns, matches, more, timeZone } = await findKeys(context, history, text);
  if (flags.json && flags.out === undefined) {
    await output.write(matches.map((match) => jsonLine({ ...match, key: byName(keyColumns, match.key) })).join(""));
  } else {
    const asData = flags.out !== undefined || dataFormat(flags) !== undefined;
    const time = (iso: string): string => (asData ? iso : formatTime(iso, timeZone));
    const names = [
      ...keyColumns,
      "found_in",
      "found_value",
      ...(asData ? ["from", "to"] : [`from (${timeZone})`, "to"]),
    ];
    const open = asData ? null : "open";
    const rows = matches.map(({ key, column, value, from, to }) => [
      ...key,
      column,
      value,
      time(from),
      to ? time(to) : open,
    ]);
    await deliverRows(call, context, { fields: names.map((name) => ({ name, numeric: false })), rows });
  }
  if (more) printNotices(output, ["More keys match than are listed. Give more of the value."]);
}

export async function timeline(call: Call): Promise<number> {
  const { output, flags } = call;
  const words = call.args.slice(1);
  if (words.length > 0 === (flags.find !== undefined)) {
    const cause = words.length > 0 ? "There is both a key and --find." : "There is no key.";
    throw usageRefusal(cause, "Give either a key's values, or --find TEXT to search for a key.");
  }
  const history = namedHistory(call);
  const context = await call.connect();
  if (flags.find !== undefined) {
    await find(call, context, history, flags.find);
    return 0;
  }
  const found = await readTimeline(context, history, await parseKey(context, history, words));
  if (flags.out !== undefined || flags.csv || flags.raw) await deliverRows(call, context, { timeline: found });
  else if (flags.json) await output.write(jsonLine(timelineJson(found)));
  else await output.write((await import("../format/version-lines.ts")).timelineText(found, output));
  return 0;
}
