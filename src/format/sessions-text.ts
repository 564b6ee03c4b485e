import type { Session, SessionEvent, SessionSummary } from "../../sessions/model.ts";
import { printable, printableLines } from "../text/cell.ts";
import { formatDuration, formatTime } from "../text/time.ts";
import { countsText } from "./counts.ts";
import { gridLines } from "./grid.ts";
import { lines, type Page } from "./output.ts";

export function sessionsText(sessions: readonly SessionSummary[], page: Page): string {
  if (sessions.length === 0) return lines(["No sessions."]);
  const roomy = page.width >= 110;
  const rows = sessions.map(({ id, startedAt, kind, connection, runs, firstCommand, commands }) => [
    String(id),
    formatTime(startedAt, "UTC").slice(0, 16),
    kind,
    ...(roomy ? [{ text: printable(connection?.replace(/^\w+:\/\//, "") ?? ""), paint: page.style.dim }] : []),
    String(runs),
    printable(firstCommand?.replace(/\s+/g, " ").slice(0, 200) ?? "") + (commands > 1 ? ` (+${commands - 1})` : ""),
  ]);
  const titles = ["id", "started (UTC)", "kind", ...(roomy ? ["connection"] : []), "runs", "commands"];
  const columns = titles.map((title) => ({ title, right: title === "id" || title === "runs" }));
  return lines(gridLines(columns, rows, page));
}

function eventText(event: SessionEvent, { style }: Page): string {
  if (event.kind === "command") return printableLines(event.text);
  const { action, target, outcome, run, counts, milliseconds } = event;
  const result = `→ ${action} ${target}: ${outcome}${run === undefined ? "" : ` as run ${run}`}`;
  return `${printable(result)} ${style.dim(`(${formatDuration(milliseconds)})`)}${counts ? `\n  ${countsText(counts, style)}` : ""}`;
}

export function sessionText(session: Session, page: Page): string {
  const { bold, dim } = page.style;
  const facts = [session.kind, `${formatTime(session.startedAt, "UTC")} UTC`, session.connection].filter(Boolean);
  return lines([
    `${bold(`Session ${session.id}`)}   ${dim(printable(facts.join(" · ")))}`,
    ...session.events.map(
      (event) => `  ${dim(event.at.slice(11, 19))}  ${eventText(event, page).replaceAll("\n", `\n${" ".repeat(12)}`)}`,
    ),
  ]);
}
