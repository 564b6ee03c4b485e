import type { ReactElement } from "react";
import { Board } from "./board/board.tsx";
import { Browse } from "./browse/browse.tsx";
import { ChangesScreen } from "./changes/changes-screen.tsx";
import { Connect } from "./connect/connect.tsx";
import { CorrectScreen } from "./correct/correct.tsx";
import { Define } from "./define/define.tsx";
import { Blockers } from "./findings/blockers.tsx";
import { Check } from "./findings/check.tsx";
import { PeriodScreen } from "./history/period.tsx";
import { Preview } from "./preview/preview.tsx";
import { ReceiptScreen } from "./preview/receipt.tsx";
import { Repl } from "./repl/repl.tsx";
import { RowsScreen } from "./rows/rows-screen.tsx";
import { Runs } from "./runs/runs.tsx";
import { Sessions } from "./sessions/sessions.tsx";
import type { Route, ScreenName, Screens } from "./shell/routes.ts";
import { TimelineScreen } from "./timeline/timeline.tsx";
import { TrendScreen } from "./trend/trend.tsx";

const screens: { readonly [Name in ScreenName]: (props: Screens[Name]) => ReactElement } = {
  connect: Connect,
  board: Board,
  browse: Browse,
  preview: Preview,
  receipt: ReceiptScreen,
  define: Define,
  changes: ChangesScreen,
  rows: RowsScreen,
  period: PeriodScreen,
  trend: TrendScreen,
  timeline: TimelineScreen,
  correct: CorrectScreen,
  runs: Runs,
  check: Check,
  blockers: Blockers,
  sessions: Sessions,
  repl: Repl,
};

export function Router({ route }: { readonly route: Route }): ReactElement {
  // TypeScript cannot see that a route's name and its props belong together.
  const Component = screens[route.screen] as (props: Route) => ReactElement;
  return <Component {...route} />;
}
