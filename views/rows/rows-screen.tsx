import { type ReactElement, useState } from "react";
import type { TimeStep } from "../../src/commands/asof.ts";
import { bind, type Handler } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { useShell } from "../shell/hooks.ts";
import { performRead } from "../shell/perform.ts";
import type { Screens } from "../shell/routes.ts";
import { useRows } from "./use-rows.ts";

/** Rows by themselves: a table as of a time, a result of the REPL, or those behind a blocker. */
export function RowsScreen({ source: first }: Screens["rows"]): ReactElement {
  const shell = useShell();
  const [source, setSource] = useState(first);
  const { commands, waiting, draw, options } = useRows(source, true, first);
  const { step } = source;

  function stepping(by: TimeStep["by"], back: boolean): Handler {
    if (!step) return "Only a history's rows as of a time can step through time.";
    return async () => {
      const next = await performRead(shell, "Finding the time", (context) => step(context, { by, back }, options));
      if (next) setSource({ ...next, initial: first.initial });
      else if (next === null) {
        const text = back ? "These rows have no earlier state." : "These rows have not changed since.";
        shell.notice.set({ kind: "warning", text });
      }
    };
  }

  const steps = bind("rows", {
    earlier: stepping("change", true),
    later: stepping("change", false),
    monthEarlier: stepping("month", true),
    monthLater: stepping("month", false),
  });
  return <Screen commands={[...steps, ...commands]} waiting={waiting} draw={(size) => draw(size, true)} />;
}
