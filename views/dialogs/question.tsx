import type { ReactElement } from "react";
import type { Line, Part } from "../../src/format/line.ts";
import { bind } from "../keys/commands.ts";
import { useScroll } from "../parts/use-scroll.ts";
import type { Shell } from "../shell/shell.ts";
import { Dialog } from "./dialog.tsx";

export interface Question {
  readonly title: Part;
  lines(width: number): readonly Line[];
  /** What a yes does, for the footer. */
  readonly verb: string;
}

function YesOrNo({ question, done }: { readonly question: Question; done(yes?: boolean): void }): ReactElement {
  const scroll = useScroll();
  const no = (): void => done(false);
  const commands = bind("dialog", { yes: { run: () => done(true), hint: question.verb }, no });
  return (
    <Dialog
      title={question.title}
      width={76}
      close={no}
      commands={[...commands, ...scroll.commands]}
      draw={({ width, height }) => scroll.show(question.lines(width), height)}
    />
  );
}

export async function confirm(shell: Shell, question: Question): Promise<boolean> {
  const answer = shell.layers.ask<boolean>((done) => <YesOrNo question={question} done={done} />);
  return (await shell.keys.untilSeen(answer)) === true;
}
