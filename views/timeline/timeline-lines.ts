import { beside, centred, clamp, listRow, pane, textPane } from "../../src/format/layout.ts";
import { dim, highlighted, type Line, line, padded, type Size } from "../../src/format/line.ts";
import { recordLines } from "../../src/format/record.ts";
import { type ChartView, timelineChart } from "../../src/format/time-bar.ts";
import { provenance, timelineHeading, type VersionBlock, versionRecord } from "../../src/format/version-lines.ts";

export interface TimelineView extends ChartView {
  blocks(width: number): readonly VersionBlock[];
  readonly scroll: { top: number; height: number };
}

function versionList({ blocks, current, scroll }: TimelineView, { width, height }: Size): Line[] {
  const rows = blocks(width).flatMap(({ rows, gap }, index) => [
    ...rows.map((row, at) => ({ index, row, isFirst: at === 0, isGap: false })),
    ...(gap ? [{ index, row: gap, isFirst: false, isGap: true }] : []),
  ]);
  const [first, last] = [
    rows.findIndex(({ index }) => index === current),
    rows.findLastIndex(({ index }) => index === current),
  ];
  scroll.height = Math.max(1, Math.floor(height / 2));
  scroll.top = clamp(clamp(scroll.top, last - height + 1, first), 0, rows.length - height);
  // The tail of a version would read as the head of the next.
  const top = rows.findIndex(({ isFirst }, at) => at >= scroll.top && isFirst);
  return rows.slice(top, top + height).map(({ index, row, isFirst, isGap }) => {
    if (index !== current || isGap) return listRow(line(" ", row), width, false);
    return isFirst ? listRow(line(" ", row), width, true) : highlighted(padded(line("  ", row), width));
  });
}

/** The chart, the versions, and the selected one's values where there is room for them. */
export function timelineLines(view: TimelineView, { width, height }: Size): Line[] {
  const { shown, sides, current } = view;
  const version = shown.versions[current];
  const chart = timelineChart(view, width - 4, Math.max(0, Math.floor(height / 5) - (sides ? 1 : 0)));
  const above = [timelineHeading(shown, width), ...textPane({}, { width, height: chart.length + 2 }, () => chart)];
  const room = height - above.length;
  const side = width >= 170 && shown.versions.length > room / 3 ? clamp(Math.floor(width * 0.3), 50, 80) : 0;
  const needed = view.blocks(width - side - 2).reduce((sum, { rows, gap }) => sum + rows.length + (gap ? 1 : 0), 2);
  const wanted = Math.min(shown.columns.length + 4, Math.floor(room / 2));
  const below = side > 0 || !version ? 0 : room - needed >= 5 ? room - needed : room >= 22 ? wanted : 0;
  const title = !sides ? "Versions" : `Versions ${shown === sides.before ? "before" : "after"} this plan`;
  const origin = version && dim(provenance(version, shown.timeZone, sides?.before));
  const frame = {
    title,
    focused: true,
    position: version && line(side + below === 0 && line(origin, " · "), `${current + 1} of ${shown.versions.length}`),
  };
  const list = pane(frame, { width: width - side, height: room - below }, (inner) =>
    version ? versionList(view, inner) : centred([dim("The key has no versions.")], inner),
  );
  const record = (size: Size): Line[] =>
    textPane({ title: version && `Version ${current + 1}`, aside: origin }, size, (inner) =>
      version ? recordLines(versionRecord(shown, current).slice(0, inner.height), inner.width) : [],
    );
  if (side > 0) return [...above, ...beside(list, record({ width: side, height: room }))];
  return [...above, ...list, ...(below > 0 ? record({ width, height: below }) : [])];
}
