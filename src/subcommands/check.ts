import { check as checkHistory } from "../commands/check.ts";
import { jsonLine } from "../format/json-lines.ts";
import { problemJson, problemText } from "../format/problem.ts";
import { printable } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import { namedHistories } from "./definitions.ts";
import { type Ending, eachDefinition } from "./each-definition.ts";
import { withEvidence } from "./evidence.ts";
import { printNotices } from "./print.ts";
import { printSql } from "./print-sql.ts";
import type { Call } from "./subcommand.ts";

/** Findings are this command's results, so it goes on to a list's other targets. */
async function checkFile(call: Call): Promise<Ending> {
  const { output, flags } = call;
  const histories = namedHistories(call);
  const context = await call.connect();
  let faulty = false;
  for (const history of histories) {
    const { target, notices, repairSql, ...report } = await checkHistory(context, history);
    const findings = await withEvidence(context, report.findings, output);
    const sound = findings.length === 0;
    faulty ||= !sound;
    if (flags.json) {
      const [status, errors] = [sound ? "ok" : "failed", findings.map(problemJson)];
      await output.write(jsonLine({ name: call.name, target, status, errors, notices, repair_sql: repairSql ?? null }));
    } else if (sound) await output.write(`${output.style.green("✓")} ${printable(target)} has no faults.\n`);
    else {
      await output.write(findings.map((finding) => problemText(finding, output)).join(""));
      if (repairSql !== undefined) await printSql(output, `\n${repairSql}`);
    }
    printNotices(output, notices);
    if (!sound) output.note(`${printable(target)} has ${counted(findings.length, "kind")} of fault.\n`);
  }
  return faulty ? "faulty" : "sound";
}

export function check(call: Call): Promise<number> {
  return eachDefinition(call, "check", checkFile);
}
