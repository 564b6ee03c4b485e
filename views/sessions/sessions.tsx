import { type ReactElement, useState } from "react";
import type { SavedDraft, SessionEvent, SessionSummary } from "../../sessions/model.ts";
import { recallCommand } from "../../src/commands/sessions.ts";
import { beside, centred, clamp, pane, textPane } from "../../src/format/layout.ts";
import { dim, type Line, paragraph, type Size, spread, warning } from "../../src/format/line.ts";
import { timeAgo } from "../../src/text/time.ts";
import { draftOfStored, draftTitle, newDraft } from "../define/draft.ts";
import { discardDraft } from "../define/save-draft.ts";
import { yamlLines } from "../draw/yaml.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { paneCommands } from "../parts/use-cursor.ts";
import { filterCommands, useFilter } from "../parts/use-filter.ts";
import { useList } from "../parts/use-list.ts";
import { useDerived, useRevision, useShell } from "../shell/hooks.ts";
import { eventLine, sessionLine } from "./session-lines.ts";

type Entry = SavedDraft | SessionSummary;

const groupOf = (entry: Entry): string => ("yaml" in entry ? "Drafts" : "Sessions");
const textOf = (event: SessionEvent): string => (event.kind === "command" ? event.text : event.definition);

function entryLine(entry: Entry, width: number): Line {
  if (!("yaml" in entry)) return sessionLine(entry, width);
  return spread(warning(draftTitle(draftOfStored(entry))), dim(timeAgo(entry.savedAt)), width);
}

/** Earlier sessions and unsaved drafts, from the local store. */
export function Sessions(): ReactElement {
  const shell = useShell();
  const { store, layers } = shell;
  const filter = useFilter();
  const entries = useDerived(
    (): Entry[] => [
      ...store.drafts().filter(({ yaml }) => filter.matches(yaml)),
      ...store.sessions({ search: filter.text || undefined, limit: 500 }),
    ],
    [filter.text, useRevision()],
  );
  const list = useList(entries, { subject: filter.text, groupOf });
  const { item } = list;
  const draft = item && "yaml" in item ? draftOfStored(item) : undefined;
  const session = useDerived(() => (item && !("yaml" in item) ? store.session(item.id) : undefined), [item]);
  const events = useDerived(() => session?.events ?? [], [session]);
  const firstMatch = useDerived(() => events.findIndex((event) => filter.matches(textOf(event))), [events]);
  const eventList = useList(events, { subject: events, initial: Math.max(0, firstMatch) });
  const [wantedFocus, setFocus] = useState<"list" | "events">("list");
  const inList = wantedFocus === "list" || events.length === 0;
  const event = inList ? undefined : eventList.item;

  function reopen(chosen: SessionEvent): void {
    if (chosen.kind === "command") layers.open({ screen: "repl", text: recallCommand(chosen.text) });
    else if (chosen.definition) layers.open({ screen: "define", draft: newDraft(chosen.definition) });
    else layers.open({ screen: "runs", history: { target: chosen.target } });
  }
  const open = draft
    ? { run: () => layers.open({ screen: "define", draft }, ["sessions"]), hint: "pick up" }
    : event
      ? { run: () => reopen(event), hint: event.kind === "command" ? "put at the prompt" : "open" }
      : events.length > 0 && (() => setFocus("events"));
  const copied = draft?.yaml ?? (event && textOf(event));
  const own = [
    ...bind("sessions", {
      open,
      search: () => {
        setFocus("list");
        filter.start();
      },
      discard: draft && (() => discardDraft(shell, draft)),
      copy: copied !== undefined && (() => shell.copy(copied, draft ? "the draft" : "the text")),
    }),
    ...bind("everywhere", { back: !inList && { run: () => setFocus("list"), hint: "sessions" } }),
    ...paneCommands<"list" | "events">(events.length > 0 ? ["list", "events"] : [], wantedFocus, setFocus),
  ];

  function details({ width, height }: Size): Line[] {
    if (draft) return textPane({ title: "Draft" }, { width, height }, (inner) => yamlLines(draft.yaml, inner.width));
    const whole = event ? (event.kind === "command" ? paragraph : yamlLines)(textOf(event), width - 4) : [];
    const lower = event ? Math.min(whole.length + 2, Math.floor(height / 2)) : 0;
    const frame = { title: session?.connection ?? undefined, focused: !inList, position: eventList.text };
    const rows = pane(frame, { width, height: height - lower }, (inner) =>
      events.length > 0
        ? eventList.draw(inner, eventLine, !inList)
        : centred([dim(item ? "Nothing was typed or run." : "Nothing here.")], inner),
    );
    return [...rows, ...textPane({}, { width, height: lower }, () => whole)];
  }
  function draw({ width, height }: Size): Line[] {
    if (!inList && width < 120) return details({ width, height });
    const frame = { title: filter.label ?? "History on this machine", focused: inList, position: list.text };
    const entryPane = (size: Size): Line[] => pane(frame, size, (inner) => list.draw(inner, entryLine, inList));
    if (width < 120) {
      const upper = clamp(list.height + 2, 3, Math.ceil(height * 0.6));
      return [...entryPane({ width, height: upper }), ...details({ width, height: height - upper })];
    }
    const left = clamp(Math.floor(width * 0.45), 20, 70);
    return beside(entryPane({ width: left, height }), details({ width: width - left, height }));
  }
  const commands = [...filterCommands(filter, own), ...(inList ? list : eventList).commands];
  return <Screen commands={commands} onKey={filter.onKey} typing={filter.typing} draw={draw} />;
}
