import { savedPaths } from "../../src/definition/definition-files.ts";
import type { Route } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";

/** The board where there are definitions, else Browse. */
export function firstScreen({ warehouse }: Shell): Route {
  return { screen: warehouse.get()?.info.embedded || savedPaths().length > 0 ? "board" : "browse" };
}

/** The board or Browse, whichever was used last. */
export function homeOf({ layers }: Shell): "board" | "browse" {
  return layers.get().some(({ route }) => route?.screen === "browse") ? "browse" : "board";
}

export function goHome(shell: Shell): void {
  shell.layers.backTo(homeOf(shell));
}
