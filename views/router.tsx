import type { ReactElement } from "react";
import { Connect } from "./connect/connect.tsx";
import { Repl } from "./repl/repl.tsx";
import { askingScreens } from "./screens/asking.ts";
import { definingScreens } from "./screens/defining.ts";
import { loadingScreens } from "./screens/loading.ts";
import { mendingScreens } from "./screens/mending.ts";
import { Sessions } from "./sessions/sessions.tsx";
import type { Route, ScreenName, Screens } from "./shell/routes.ts";

const screens: { readonly [Name in ScreenName]: (props: Screens[Name]) => ReactElement } = {
  connect: Connect,
  ...loadingScreens,
  ...definingScreens,
  ...askingScreens,
  ...mendingScreens,
  sessions: Sessions,
  repl: Repl,
};

export function Router({ route }: { readonly route: Route }): ReactElement {
  // TypeScript cannot see that a route's name and its props belong together.
  const Component = screens[route.screen] as (props: Route) => ReactElement;
  return <Component {...route} />;
}
