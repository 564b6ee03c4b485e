/** A correction of one key, and the retraction of a load that later ones have followed. */
import { changeSource, usual } from "./data.ts";
import { startHistory } from "./loads.ts";
import { dayOf, type Figure, median, type Rig, seconds, times } from "./rig.ts";

export async function benchMending(rig: Rig, shape = usual): Promise<Figure[]> {
  await startHistory(rig, shape);
  const loads: number[] = [];
  for (const round of [1, 2, 3]) {
    await rig.sql(...changeSource(shape, round));
    await rig.settle();
    loads.push(rig.yore("apply", "load.yaml", "--yes", "--at", dayOf(round)));
  }
  const undone = (...args: string[]) =>
    median(
      [0, 1, 2].map(() => {
        const taken = rig.yore(...args, "--yes");
        rig.yore("undo", "load.yaml", "--yes");
        return taken;
      }),
    );
  await rig.settle();
  const correction = undone("correct", "load.yaml", "4711", "--from", dayOf(1), "--delete");
  const retraction = undone("retract", "load.yaml", "2");
  return [
    { work: "correct, one key", figure: seconds(correction), goal: "" },
    {
      work: "retract, a load that two others have followed",
      figure: `${seconds(retraction)}, ${times(retraction / median(loads))} the time of a plain load`,
      goal: "",
    },
  ];
}
