import { trend as readTrend } from "../commands/trend.ts";
import { printed } from "../format/line.ts";
import { trendLines, whyEmpty } from "../format/trend-text.ts";
import { namedHistory } from "./definitions.ts";
import { printNotices } from "./print.ts";
import { deliverRows } from "./print-rows.ts";
import { dataFormat } from "./row-printer.ts";
import type { Call } from "./subcommand.ts";

export async function trend(call: Call): Promise<number> {
  const { output, flags } = call;
  const history = namedHistory(call);
  const context = await call.connect();
  const found = await readTrend(context, history, flags);
  if (flags.out !== undefined || dataFormat(flags)) await deliverRows(call, context, { trend: found });
  else await output.write(printed(trendLines(found, output.width, flags.limit ?? 20), output));
  const why = whyEmpty(found);
  if (why) printNotices(output, [why]);
  return 0;
}
