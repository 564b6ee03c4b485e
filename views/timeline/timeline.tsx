import { type ReactElement, useState } from "react";
import { dim, line } from "../../src/format/line.ts";
import { recordText } from "../../src/format/record.ts";
import { timelineRows } from "../../src/format/timeline-rows.ts";
import { isPlanned, provenance, versionBlocks, versionRecord } from "../../src/format/version-lines.ts";
import type { Timeline } from "../../src/history/index.ts";
import { formatTime } from "../../src/text/time.ts";
import { askExport } from "../dialogs/export.ts";
import { showRecord } from "../dialogs/show.ts";
import { asOfSource, openRunNumber } from "../history/history-commands.ts";
import { findTimeline } from "../history/open-timeline.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { cursorOver, usePosition } from "../parts/use-cursor.ts";
import { useCached, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { timelineLines } from "./timeline-lines.ts";

/** The first version that a plan adds; else the latest. */
function startingVersion({ versions }: Timeline, before?: Timeline): number {
  const added = versions.findIndex((version) => isPlanned(version, before));
  return added >= 0 ? added : versions.length - 1;
}

/** One key's versions. With `before`, `timeline` is what a plan would make of them. */
export function TimelineScreen({ history, timeline, before }: Screens["timeline"]): ReactElement {
  const shell = useShell();
  const [showsBefore, setShowsBefore] = useState(false);
  const shown = showsBefore && before ? before : timeline;
  const position = usePosition(undefined, startingVersion(timeline, before));
  const cursor = cursorOver(position, shown.versions.length);
  const current = cursor.index;
  const version = shown.versions[current];
  const blocks = useCached((width) => versionBlocks(shown, width, shown === before ? undefined : before), [shown]);
  const { timeZone, keyColumns } = shown;
  const showsAfter = before !== undefined && shown !== before;
  const unwritten = "This is not written yet. Tab shows the timeline as it is.";
  const run = version?.run ?? undefined;
  const commands = [
    ...bind("timeline", {
      side: before && (() => setShowsBefore(!showsBefore)),
      record:
        version &&
        (() =>
          showRecord(
            shell,
            line(`Version ${current + 1}  `, dim(provenance(version, timeZone, before))),
            versionRecord(shown, current),
          )),
      find: !before && (() => findTimeline(shell, history)),
      export: () => askExport(shell, `${shown.target} ${shown.key.join(" ")}`, timelineRows(shown)),
      asOf: showsAfter
        ? unwritten
        : version &&
          (() =>
            shell.layers.open({
              screen: "rows",
              source: asOfSource({ ...history, keyColumns }, version.from, formatTime(version.from, timeZone)),
            })),
      run: showsAfter
        ? unwritten
        : run === undefined
          ? "No run in the ledger wrote this version."
          : () => openRunNumber(shell, history, run),
      copy: version && (() => shell.copy(recordText(versionRecord(shown, current)), "the version")),
    }),
    ...cursor.commands,
    ...bind("move", { left: () => cursor.set(current - 1), right: () => cursor.set(current + 1) }),
  ];
  const view = { shown, sides: before && { before, after: timeline }, current, blocks, scroll: position.view };
  return <Screen commands={commands} draw={(size) => timelineLines(view, size)} />;
}
