import { type ReactElement, useState } from "react";
import { changes as readChanges } from "../../src/commands/diff.ts";
import { bar } from "../../src/format/bar.ts";
import { centred, clamp, pane, textPane } from "../../src/format/layout.ts";
import { accent, bold, dim, type Line, line, padded, paired, type Size, widest } from "../../src/format/line.ts";
import { activityLines, narrowedLine, periodText, periodTitle } from "../../src/format/period-text.ts";
import { countsLines, shortCounts, totalChanges } from "../../src/format/values.ts";
import type { Activity, Changes } from "../../src/history/index.ts";
import { displayKey } from "../../src/text/cell.ts";
import { formatCount } from "../../src/text/count.ts";
import { useChanges } from "../changes/use-changes.ts";
import { bindings } from "../keys/bindings.ts";
import { bind } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { Screen } from "../parts/screen.tsx";
import { useList } from "../parts/use-list.ts";
import { useShell, useStateOf } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { askPeriod } from "./ask-period.ts";
import { openKey } from "./open-timeline.ts";

const noKeys: Activity["busiest"] = [];

/** Every change in a period, as a preview shows them; behind `v`, when they happened and to which keys. */
export function PeriodScreen({ history, query }: Screens["period"]): ReactElement {
  const shell = useShell();
  const {
    value: found,
    error,
    loading,
  } = useLoad("Finding the changes", (context) => readChanges(context, history, query), [], {
    dispose: (old, context) => old.dispose(context),
  });
  const browser = useChanges(
    found && {
      ...found,
      set: found.changes,
      generation: found,
      datedIn: found.timeZone,
      exported: { diff: found, title: periodTitle(query) },
    },
    ({ key }) => openKey(shell, history, key),
  );
  const [inOverview, setInOverview] = useState(false);
  const [wasAsked, setAsked] = useState(false);
  const activity = useLoad("Counting each key's changes", wasAsked && found?.activity, [found], {
    pinned: true,
  });
  const busiest = useList(activity.value?.busiest ?? noKeys, { subject: found });
  const steps = found?.steps ?? [];
  const [step, setStep] = useStateOf(found, steps.length - 1);
  const within = steps[step];
  const busy = steps.flatMap(({ counts }, index) => (totalChanges(counts) > 0 ? index : []));

  function toggle(): void {
    setAsked(true);
    setInOverview(!inOverview);
  }

  async function changePeriod(): Promise<void> {
    const period = await askPeriod(shell, history, "Period and rows", query);
    if (period)
      shell.layers.open({ screen: "period", history, query: { ...query, ...period, within: undefined } }, ["period"]);
  }

  const { item } = busiest;
  const noKey = activity.value ? "No key changed more than once." : "Counting…";
  const overviewCommands = [
    ...bind("period", {
      step:
        steps.length === 1
          ? toggle
          : () => shell.layers.open({ screen: "period", history, query: { ...query, within } }),
      earlier: () => setStep(busy.findLast((one) => one < step) ?? step),
      later: () => setStep(busy.find((one) => one > step) ?? step),
      timeline: item ? () => openKey(shell, history, item.key) : noKey,
      key: !item
        ? noKey
        : () => {
            browser.show({ key: item.key });
            toggle();
          },
      overview: { run: toggle, hint: "" },
    }),
    ...bind("everywhere", { back: { run: toggle, hint: "changes" } }),
    ...browser.commands.filter(({ keys }) => keys === bindings.changes.export.keys),
    ...busiest.commands,
  ];
  const overview = steps.length > 0 ? toggle : "There are no changes to chart.";
  const commands = [
    ...(inOverview ? overviewCommands : [...bind("period", { overview }), ...browser.commands]),
    ...bind("period", { period: changePeriod }),
  ];

  function overviewLines(shown: Changes, { width, height }: Size): Line[] {
    const upper = clamp(Math.floor(height / 2), 6, 18);
    const aside = within && line(dim(`${within.label}  `), shortCounts(within.counts));
    const names = shown.changes.keyFields.map(({ name }) => name);
    const all = activity.value?.busiest ?? noKeys;
    const keyWidth = Math.min(widest(all.map(({ key }) => displayKey(names, key))), Math.floor(width / 2));
    const most = all[0]?.count ?? 1;
    const keyRow = ({ key, count }: (typeof all)[number]): Line =>
      line(
        padded(displayKey(names, key), keyWidth),
        padded(formatCount(count), formatCount(most).length + 2, "right"),
        accent(" ", bar(count, most, Math.min(30, most * 3))),
      );
    const frame = { title: "Keys that changed most", focused: true, position: busiest.text };
    return [
      ...textPane({ title: `Changes each ${shown.every}`, aside }, { width, height: upper }, (inner) =>
        activityLines(shown, inner, step),
      ),
      ...pane(frame, { width, height: height - upper }, (inner) => {
        if (activity.error) return failureLines(activity.error, inner.width);
        return item ? busiest.draw(inner, keyRow) : centred([dim(noKey)], inner);
      }),
    ];
  }

  function draw({ width, height }: Size): Line[] {
    const heading = line(" ", bold("Changes"), dim(" in "), bold(found?.target ?? history.target));
    if (!found) {
      return [
        heading,
        ...pane({}, { width, height: height - 1 }, (inner) => (error ? failureLines(error, inner.width) : [])),
      ];
    }
    const narrowed = narrowedLine(query);
    const counts = countsLines({ ...found.counts, unchanged: undefined }, width - 2);
    const above = [
      ...paired(heading, line(` ${periodText(found, query)} `), width),
      ...[...(narrowed.length > 0 ? [accent(narrowed)] : []), ...counts].map((row) => line(" ", row)),
    ];
    const rest = { width, height: height - above.length };
    return [...above, ...(inOverview ? overviewLines(found, rest) : browser.draw(rest, [dim("Nothing changed.")]))];
  }

  return (
    <Screen commands={commands} waiting={loading || (inOverview ? activity.loading : browser.waiting)} draw={draw} />
  );
}
