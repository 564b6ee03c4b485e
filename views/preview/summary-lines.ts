import { aligned } from "../../src/format/layout.ts";
import {
  accent,
  atMost,
  bad,
  bold,
  dim,
  good,
  hanging,
  joined,
  type Line,
  line,
  type Part,
  spread,
  warning,
  widthOf,
  wrapped,
} from "../../src/format/line.ts";
import { intervalText, rowCountsText } from "../../src/format/receipt.ts";
import { countsLines, shortCounts } from "../../src/format/values.ts";
import type { PlanSummary } from "../../src/history/index.ts";
import { counted } from "../../src/text/count.ts";
import { formatTime } from "../../src/text/time.ts";
import { bindings } from "../keys/bindings.ts";
import { hintLine } from "../keys/commands.ts";

/** Both on one row if they fit, else one under the other. */
function paired(left: Line, right: Line, width: number): Line[] {
  return widthOf(left) + widthOf(right) + 2 <= width ? [spread(left, right, width)] : [left, right];
}

function pastLine(summary: PlanSummary): Line | false {
  const { backfill, presentChanges, where, kind } = summary;
  const present = presentChanges
    ? warning(`the present changes for ${counted(presentChanges, "key")}`)
    : "the present stays as it is";
  const facts: Part[] = [
    backfill && kind === "load" && line(accent("backfill  "), present),
    where !== null && line(accent("where "), where),
    (backfill || kind === "undo") && rowCountsText(summary.rows),
  ];
  return facts.some(Boolean) && joined(facts, dim(" · "));
}

/** What is loaded into what, when, and with which counts. */
export function summaryLines(summary: PlanSummary, width: number): Line[] {
  const { kind, source, target, createsTarget, layout } = summary;
  const route = kind === "undo" ? line(warning("Undo "), bold(source), dim(" of ")) : line(bold(source), accent(" → "));
  const note = joined([createsTarget && good("new table"), layout !== "standard" && dim(layout)], dim(", "));
  const past = pastLine(summary);
  return [
    ...paired(line(route, bold(target), note.length > 0 && line("  ", note)), line(intervalText(summary)), width),
    ...countsLines(summary.counts, width),
    ...(past ? atMost(2, past, width) : []),
  ];
}

/** Blockers first. What does not fit in `most` rows is one key away. */
export function problemDigest(summary: PlanSummary, notices: readonly string[], width: number, most: number): Line[] {
  const entries = [
    ...summary.blockers.map(({ cause, fix }) => ({ mark: bad("✗ "), text: line(bad(cause), " ", fix) })),
    ...summary.missingRights.map(({ cause, fix }) => ({ mark: bad("! "), text: line(cause, " ", dim(fix)) })),
    ...summary.guards.map(({ cause }) => ({ mark: warning("! "), text: warning(cause) })),
    ...notices.map((notice) => ({ mark: accent("• "), text: line(notice) })),
  ];
  const whole = entries.flatMap(({ mark, text }) => hanging(mark, wrapped(text, width - 2)));
  if (whole.length <= most) return whole;
  const share = Math.max(1, Math.floor((most - 1) / entries.length));
  const short = entries.slice(0, most - 1).flatMap(({ mark, text }) => hanging(mark, atMost(share, text, width - 2)));
  return [
    ...short,
    line(
      "  ",
      hintLine(bindings.preview.problems, `read ${entries.length === 1 ? "it" : `all ${entries.length}`} in full`),
    ),
  ];
}

/** One row for each snapshot of a replay. */
export function loadLines({ loads, timeZone }: PlanSummary): Line[] {
  return aligned(
    loads.map((load) => [
      load.file,
      formatTime(load.at, timeZone),
      line(dim("→ "), load.until === null ? good("open") : formatTime(load.until, timeZone)),
      shortCounts(load),
    ]),
  );
}
