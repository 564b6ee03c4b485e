import type { ReactElement } from "react";
import { check } from "../../src/commands/check.ts";
import { centred, pane } from "../../src/format/layout.ts";
import { bold, dim, good, type Line, line, type Size } from "../../src/format/line.ts";
import { counted } from "../../src/text/count.ts";
import { showSql } from "../dialogs/show.ts";
import { noticeOf } from "../draw/problems.ts";
import { bind } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { Screen } from "../parts/screen.tsx";
import { useDerived, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { openRepair } from "./repair-commands.ts";
import { useFindings } from "./use-findings.ts";

const sound = [
  bold(good("✓ The history is sound.")),
  dim("No overlaps, no empty or negative periods, no wrong flags."),
];

/** The integrity check of a history. */
export function Check({ history }: Screens["check"]): ReactElement {
  const shell = useShell();
  const { value: report, error, loading } = useLoad("Checking every key", (context) => check(context, history), []);
  const findings = useFindings(
    useDerived(() => (report ? [...report.findings, ...report.notices.map(noticeOf)] : []), [report]),
  );
  const repairSql = report?.repairSql;
  const sql = repairSql !== undefined && (() => showSql(shell, "SQL that removes exact duplicates", repairSql));
  function draw(size: Size): Line[] {
    if (report && report.findings.length + report.notices.length > 0) {
      const verdict =
        report.findings.length > 0 ? counted(report.findings.length, "finding") : good("sound, with notices");
      return findings.draw({ title: line(`${report.target}: `, verdict) }, size);
    }
    return pane({ title: history.target }, size, (inner) =>
      error ? failureLines(error, inner.width) : centred(report ? sound : [dim("Checking every key…")], inner),
    );
  }
  const codes = report?.findings.map(({ code }) => code) ?? [];
  const own = bind("findings", {
    repair: report?.repairable ? () => openRepair(shell, history) : "There is nothing that a repair mends.",
    dropFuture: codes.includes("future_row") && (() => openRepair(shell, history, { dropFuture: true })),
    merge: report && (() => openRepair(shell, history, { merge: true })),
    sql,
  });
  return <Screen commands={[...own, ...findings.commands]} waiting={loading} draw={draw} />;
}
