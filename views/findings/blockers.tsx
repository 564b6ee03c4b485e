import type { ReactElement } from "react";
import { counted } from "../../src/text/count.ts";
import { following } from "../define/advice.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useFindings } from "./use-findings.ts";

/** All that stands in a plan's way, or should be read before it is applied. */
export function Blockers({ remarks, waysOf }: Screens["blockers"]): ReactElement {
  const shell = useShell();
  const { item, commands, draw } = useFindings(remarks);
  // Each way works on the preview, and the plan that these came from goes with it.
  const ways = (item ? waysOf(item) : []).map((way) => ({
    ...way,
    run() {
      shell.layers.backTo("preview");
      return way.run();
    },
  }));
  const advice = bind("findings", { advice: following(shell, ways) || "This names nothing to do here." });
  const { length } = remarks.filter(({ weight }) => !weight);
  const title = length > 0 ? `${counted(length, "blocker")}: nothing can be applied yet` : "Read before you apply";
  return <Screen commands={[...advice, ...commands]} draw={(size) => draw({ title }, size)} />;
}
