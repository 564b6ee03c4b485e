import type { ReactElement } from "react";
import { Screen } from "../parts/screen.tsx";
import type { Screens } from "../shell/routes.ts";
import { useRows } from "./use-rows.ts";

/** Rows by themselves: a table as of a time, or those behind a blocker. */
export function RowsScreen({ source }: Screens["rows"]): ReactElement {
  const { commands, waiting, draw } = useRows(source, true);
  return <Screen commands={commands} waiting={waiting} draw={(size) => draw(size, true)} />;
}
