import type { ReactElement } from "react";
import { counted } from "../../src/text/count.ts";
import { Screen } from "../parts/screen.tsx";
import { useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useFindings } from "./use-findings.ts";

/** All that stands in a plan's way, or should be read before it is applied. */
export function Blockers({ suggest, ...findings }: Screens["blockers"]): ReactElement {
  const { layers } = useShell();
  const { commands, draw } = useFindings(findings, (suggestion) => {
    layers.close();
    suggest(suggestion);
  });
  const { length } = findings.blockers;
  const title = length > 0 ? `${counted(length, "blocker")}: nothing can be applied yet` : "Notices";
  return <Screen commands={commands} draw={(size) => draw({ title }, size)} />;
}
