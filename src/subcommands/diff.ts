import { diff as compare } from "../commands/diff.ts";
import { lines } from "../format/output.ts";
import { printable } from "../text/cell.ts";
import { formatTime } from "../text/time.ts";
import { namedHistory } from "./definitions.ts";
import { disposing } from "./disposing.ts";
import { deliverRows } from "./print-rows.ts";
import { dataFormat } from "./row-printer.ts";
import type { Call } from "./subcommand.ts";

export async function diff(call: Call): Promise<number> {
  const { output, flags, args } = call;
  const history = namedHistory(call);
  const context = await call.connect();
  const found = await compare(context, history, args[1] ?? "", args[2] ?? "");
  const { timeZone } = found;
  await disposing(context, found, async () => {
    if (flags.out !== undefined || dataFormat(flags)) return deliverRows(call, context, { diff: found });
    const { changesLines } = await import("../format/changes-text.ts");
    const sample = await found.changes.sample(context, flags.limit ?? 20);
    const period = `${formatTime(found.from, timeZone)} → ${formatTime(found.to, timeZone)} ${timeZone}`;
    const heading = `${output.style.bold(printable(found.target))}   ${output.style.dim(printable(period))}`;
    await output.write(
      lines([
        heading,
        ...changesLines({ ...found, sample, timeZone: undefined }, "--csv or --out FILE lists them all", output),
      ]),
    );
  });
  return 0;
}
