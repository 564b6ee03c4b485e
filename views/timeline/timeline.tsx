import { type ReactElement, useState } from "react";
import { correctionOf } from "../../src/commands/correct.ts";
import { timeline as readTimeline } from "../../src/commands/timeline.ts";
import { dim, line } from "../../src/format/line.ts";
import { recordText } from "../../src/format/record.ts";
import { timelineRows } from "../../src/format/timeline-rows.ts";
import { isPlanned, provenance, versionBlocks, versionRecord } from "../../src/format/version-lines.ts";
import type { Timeline, Version } from "../../src/history/index.ts";
import { formatTime } from "../../src/text/time.ts";
import { askExport } from "../dialogs/export.ts";
import { showRecord } from "../dialogs/show.ts";
import { askErase } from "../findings/repair-commands.ts";
import { asOfSource, openRunNumber } from "../history/history-commands.ts";
import { findTimeline } from "../history/open-timeline.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { cursorOver, usePosition } from "../parts/use-cursor.ts";
import { openMend } from "../preview/open-mend.ts";
import { useCached, useDerived, useRevision, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { timelineLines } from "./timeline-lines.ts";

/** The first version that a plan adds; else the latest. */
function startingVersion({ versions }: Timeline, before?: Timeline): number {
  const added = versions.findIndex((version) => isPlanned(version, before));
  return added >= 0 ? added : versions.length - 1;
}

/** Read again once anything has been written. A correction may have taken away the key's last version. */
function useLatest({ history, timeline, before }: Screens["timeline"]): Timeline {
  const revision = useRevision();
  const [opened] = useState(revision);
  const isStale = !before && revision !== opened;
  const { last, error } = useLoad(
    "Reading the timeline",
    isStale && ((context) => readTimeline(context, history, timeline.key)),
    [],
  );
  return useDerived(
    () => (error?.has("unknown_key") ? { ...timeline, versions: [] } : (last ?? timeline)),
    [last, error],
  );
}

/** One key's versions. With `before`, `timeline` is what a plan would make of them. */
export function TimelineScreen(props: Screens["timeline"]): ReactElement {
  const { history, before } = props;
  const timeline = useLatest(props);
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
  const keyed = { ...history, keyColumns };
  const inPlan = "Open the timeline from the history to correct it. This one belongs to a plan.";

  function edit(): void {
    shell.layers.open({ screen: "correct", history: keyed, timeline, index: current });
  }

  function remove({ from, to }: Version): void {
    const correction = { keys: [shown.key], from, to: to ?? undefined, delete: true };
    openMend(shell, "Correct", history, (note) => correctionOf(keyed, { ...correction, note }));
  }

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
      edit: before ? inPlan : version && edit,
      remove: before ? inPlan : version && (() => remove(version)),
      erase: before ? inPlan : () => askErase(shell, keyed, shown.key),
      find: !before && (() => findTimeline(shell, history)),
      export: () => askExport(shell, `${shown.target} ${shown.key.join(" ")}`, timelineRows(shown)),
      asOf: showsAfter
        ? unwritten
        : version &&
          (() =>
            shell.layers.open({
              screen: "rows",
              source: asOfSource(keyed, version.from, formatTime(version.from, timeZone)),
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
