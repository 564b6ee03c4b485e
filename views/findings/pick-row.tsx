import { type ReactElement, useState } from "react";
import type { Dispute } from "../../src/commands/repair.ts";
import { clamp } from "../../src/format/layout.ts";
import { bold, dim, highlighted, type Line, line, padded, warning, widest } from "../../src/format/line.ts";
import { wholeValue } from "../../src/format/values.ts";
import { formatCount } from "../../src/text/count.ts";
import { Dialog } from "../dialogs/dialog.tsx";
import { bind } from "../keys/commands.ts";
import { useScroll } from "../parts/use-scroll.ts";
import type { Shell } from "../shell/shell.ts";

/** The mark of the row to keep; or to pass over this dispute, or all that remain. */
type Answer = { readonly keep: string } | "skip" | "rest";

const LEAST_WIDTH = 24;

/** The sides next to each other, each value whole, and the columns that differ first. */
function sideLines({ columns, sides }: Dispute, current: number, width: number): { head: Line; body: Line[] } {
  const nameWidth = Math.min(widest(columns), Math.floor(width / 4));
  const room = width - nameWidth - 2;
  const fitting = clamp(Math.floor(room / LEAST_WIDTH), 1, sides.length);
  const first = clamp(current - fitting + 1, 0, sides.length - fitting);
  const shown = sides.slice(first, first + fitting);
  const each = Math.floor(room / fitting);
  const heads = shown.map((_, index) => {
    const title = padded(`${first + index === current ? "▸" : " "} Row ${first + index + 1} of ${sides.length}`, each);
    return first + index === current ? highlighted(title) : dim(title);
  });
  const fields = columns.map((name, place) => ({
    name,
    place,
    differs: sides.some(({ values }) => values[place] !== sides[0]?.values[place]),
  }));
  const body = fields
    .toSorted((a, b) => Number(b.differs) - Number(a.differs))
    .flatMap(({ name, place, differs }) => {
      const cells = shown.map(({ values }) => wholeValue(values[place] ?? null, each - 2));
      const label = differs ? warning(padded(name, nameWidth), " ≠") : dim(padded(name, nameWidth + 2));
      return Array.from({ length: Math.max(...cells.map((rows) => rows.length)) }, (_, row) =>
        line(
          row === 0 ? label : padded("", nameWidth + 2),
          ...cells.map((rows) => padded(line("  ", differs ? bold(rows[row]) : rows[row]), each)),
        ),
      );
    });
  return { head: line(padded("", nameWidth + 2), ...heads), body };
}

interface PickProps {
  readonly dispute: Dispute;
  readonly place: string;
  done(answer?: Answer): void;
}

function PickRow({ dispute, place, done }: PickProps): ReactElement {
  const { sides } = dispute;
  const [current, setCurrent] = useState(0);
  const scroll = useScroll();
  const by = (step: number) => (): void => setCurrent((current + step + sides.length) % sides.length);
  const close = (): void => done();
  const commands = [
    ...bind("dispute", {
      next: by(1),
      previous: by(-1),
      keep: () => done({ keep: String(sides[current]?.mark) }),
      skip: () => done("skip"),
      rest: () => done("rest"),
    }),
    ...bind("dialog", { close: { run: close, hint: "cancel" } }),
    ...scroll.commands,
  ];
  return (
    <Dialog
      title={`Which row is right for ${dispute.key}?`}
      width={Math.max(84, 20 + 40 * sides.length)}
      close={close}
      commands={commands}
      draw={({ width, height }) => {
        const { head, body } = sideLines(dispute, current, width);
        const { lines, position } = scroll.show(body, height - 1);
        return { lines: [head, ...lines], position, aside: place };
      }}
    />
  );
}

/** Asks about each dispute in turn, out of `total`. Gives the marks of the rows to keep. */
export async function pickRows(
  shell: Shell,
  disputes: readonly Dispute[],
  total: number,
): Promise<string[] | undefined> {
  const marks: string[] = [];
  for (const [index, dispute] of disputes.entries()) {
    const place = `${index + 1} of ${formatCount(total)}`;
    const answer = await shell.layers.ask<Answer>((done) => <PickRow dispute={dispute} place={place} done={done} />);
    if (answer === undefined) return undefined;
    if (answer === "rest") break;
    if (answer !== "skip") marks.push(answer.keep);
  }
  return marks;
}
