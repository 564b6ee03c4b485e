import type { AskingScreens } from "../screens/asking.ts";
import type { DefiningScreens } from "../screens/defining.ts";
import type { LoadingScreens } from "../screens/loading.ts";
import type { MendingScreens } from "../screens/mending.ts";

export interface Destination {
  /** As `--db` takes it. Without it, the environment says where. */
  readonly db?: string;
  readonly reset?: boolean;
}

/** Each screen, and what it is opened with. Screens name each other through this, and so never import each other. */
export interface Screens extends LoadingScreens, DefiningScreens, AskingScreens, MendingScreens {
  connect: { readonly start?: Destination };
  sessions: Record<never, never>;
  repl: { readonly text?: string };
}

export type ScreenName = keyof Screens;
export type Route = { [Name in ScreenName]: { readonly screen: Name } & Screens[Name] }[ScreenName];
