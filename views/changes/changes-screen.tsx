import type { ReactElement } from "react";
import { pane } from "../../src/format/layout.ts";
import { bold, dim, type Line, line, paired, type Size } from "../../src/format/line.ts";
import { countsLines } from "../../src/format/values.ts";
import { formatTime } from "../../src/text/time.ts";
import { openKey } from "../history/open-timeline.ts";
import { bind } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { Screen } from "../parts/screen.tsx";
import { useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { useChanges } from "./use-changes.ts";

/** The changes of a run, or between two times. */
export function ChangesScreen({ history, subject, load, askAgain }: Screens["changes"]): ReactElement {
  const shell = useShell();
  const {
    value: diff,
    error,
    loading,
  } = useLoad("Finding the changes", load, [], { dispose: (old, context) => old.dispose(context) });
  const browser = useChanges(
    diff && { ...diff, set: diff.changes, generation: diff, exported: { diff, title: subject } },
    ({ key }) => openKey(shell, history, key),
  );
  function draw({ width, height }: Size): Line[] {
    const heading = line(" ", bold(subject), dim(" of "), bold(diff?.target ?? history.target));
    if (!diff)
      return [
        heading,
        ...pane({}, { width, height: height - 1 }, (inner) => (error ? failureLines(error, inner.width) : [])),
      ];
    const times = [...new Set([diff.from, diff.to].map((time) => formatTime(time, diff.timeZone)))];
    const above = [
      ...paired(heading, line(` ${times.join(" → ")} ${diff.timeZone} `), width),
      ...countsLines(diff.counts, width - 2).map((row) => line(" ", row)),
    ];
    return [...above, ...browser.draw({ width, height: height - above.length }, [dim("Nothing changed.")])];
  }
  return (
    <Screen
      commands={[...bind("changes", { times: askAgain }), ...browser.commands]}
      waiting={loading || browser.waiting}
      draw={draw}
    />
  );
}
