import { changesToExport, changes as readChanges } from "../commands/diff.ts";
import { exportFormat } from "../commands/export.ts";
import { rowPerChange, rowPerValue } from "../format/change-rows.ts";
import { namedHistory } from "./definitions.ts";
import { deliverRows } from "./print-rows.ts";
import { dataFormat } from "./row-printer.ts";
import type { Call } from "./subcommand.ts";

export async function changes(call: Call): Promise<number> {
  const { output, flags } = call;
  const history = namedHistory(call);
  const query = { from: flags.from, to: flags.to, column: flags.column, where: flags.where };
  const format = flags.out === undefined ? dataFormat(flags) : exportFormat(flags.out);
  const context = await call.connect();
  if (format && format !== "html") {
    const { changes: set, timeZone } = await changesToExport(context, history, query);
    await deliverRows(call, context, { ...(flags.perValue ? rowPerValue : rowPerChange)(set), timeZone });
    return 0;
  }
  const found = await readChanges(context, history, query);
  const { periodReport, periodTitle } = await import("../format/period-text.ts");
  if (format) await deliverRows(call, context, { diff: found, title: periodTitle(query) });
  else await output.write(periodReport(found, query, await found.oldest(context, flags.limit ?? 20), output));
  return 0;
}
