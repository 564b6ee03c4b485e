import { savedPaths } from "../../src/definition/definition-files.ts";
import type { Route } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";

/** The board where there are definitions, else Browse. */
export function firstScreen({ warehouse }: Shell): Route {
  return { screen: warehouse.get()?.info.embedded || savedPaths().length > 0 ? "board" : "browse" };
}

/** Back to the board or Browse, whichever was used last. */
export function goHome({ layers }: Shell): void {
  layers.backTo(layers.get().some(({ route }) => route?.screen === "browse") ? "browse" : "board");
}
