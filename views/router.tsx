import type { ReactElement } from "react";
import { Browse } from "./browse/browse.tsx";
import { ChangesScreen } from "./changes/changes-screen.tsx";
import { Connect } from "./connect/connect.tsx";
import { Define } from "./define/define.tsx";
import { Blockers } from "./findings/blockers.tsx";
import { Check } from "./findings/check.tsx";
import { Preview } from "./preview/preview.tsx";
import { ReceiptScreen } from "./preview/receipt.tsx";
import { Repl } from "./repl/repl.tsx";
import { RowsScreen } from "./rows/rows-screen.tsx";
import { Runs } from "./runs/runs.tsx";
import { Sessions } from "./sessions/sessions.tsx";
import type { Route, ScreenName, Screens } from "./shell/routes.ts";
import { TimelineScreen } from "./timeline/timeline.tsx";

const screens: { readonly [Name in ScreenName]: (props: Screens[Name]) => ReactElement } = {
  connect: Connect,
  browse: Browse,
  define: Define,
  preview: Preview,
  receipt: ReceiptScreen,
  timeline: TimelineScreen,
  runs: Runs,
  changes: ChangesScreen,
  rows: RowsScreen,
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
