import type { ReactElement } from "react";
import { clamp, filled } from "../../src/format/layout.ts";
import { dim, line, type Part, plainText, widest, wrapped } from "../../src/format/line.ts";
import { bind } from "../keys/commands.ts";
import { useFilter } from "../parts/use-filter.ts";
import { useList } from "../parts/use-list.ts";
import { useCached, useDerived } from "../shell/hooks.ts";
import type { Shell } from "../shell/shell.ts";
import { Dialog } from "./dialog.tsx";

export interface Choice<T> {
  readonly value: T;
  readonly label: Part;
  readonly group?: string;
  /** Shown under the list while the cursor is on it. */
  readonly note?: string;
}

export interface MenuRequest<T> {
  readonly title: Part;
  readonly intro?: string;
  readonly choices: readonly Choice<T>[];
  readonly initial?: number;
  /** What Enter does, for the footer. */
  readonly verb?: string;
}

const groupOf = ({ group }: Choice<unknown>): string | undefined => group;

function Menu<T>({ request, done }: { readonly request: MenuRequest<T>; done(value?: T): void }): ReactElement {
  const { title, intro, choices, initial } = request;
  const filter = useFilter();
  const shown = useDerived(
    () => choices.filter(({ label }) => filter.matches(plainText(line(label)))),
    [choices, filter.text],
  );
  const list = useList(shown, { subject: filter.text, initial: filter.text ? 0 : initial, groupOf });
  const { item } = list;
  // Room is kept for the longest note, so the box does not jump as the cursor moves.
  const noteRows = useCached(
    (width) => Math.min(4, Math.max(0, ...choices.map(({ note }) => (note ? wrapped(note, width).length : 0)))),
    [choices],
  );
  const close = (): void => done();
  const commands = bind("dialog", {
    accept: item && { run: () => done(item.value), hint: request.verb ?? "choose" },
    filter: choices.length > 5 && filter.start,
    close: filter.typing ? filter.clear : close,
  });
  return (
    <Dialog
      title={title}
      width={Math.max(intro ? 72 : 56, widest([title, ...choices.map(({ label }) => label)]) + 4)}
      close={close}
      onKey={filter.onKey}
      commands={[...commands, ...list.commands]}
      draw={(room) => {
        const noteHeight = noteRows(room.width);
        const above = intro ? [...wrapped(intro, room.width), []] : [];
        const free = room.height - noteHeight - above.length;
        const height = clamp(list.height, 1, Math.max(1, free));
        const rows = item ? list.draw({ ...room, height }, ({ label }) => label) : [dim("Nothing matches.")];
        const gap = list.height < free && noteHeight > 0 ? [[]] : [];
        const note = [...gap, ...filled(wrapped(dim(item?.note), room.width), noteHeight)];
        return {
          lines: [...above, ...rows, ...note],
          aside: filter.label,
          position: list.height > height && list.text,
        };
      }}
    />
  );
}

export function choose<T>(shell: Shell, request: MenuRequest<T>): Promise<T | undefined> {
  return shell.layers.ask<T>((done) => <Menu request={request} done={done} />);
}
