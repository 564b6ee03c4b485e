import { useWindowSize } from "ink";
import { type ReactElement, useEffect, useLayoutEffect, useRef, useState } from "react";
import { clamp, pane } from "../../src/format/layout.ts";
import { dim, type Line, type Size, warning } from "../../src/format/line.ts";
import { styled } from "../../src/format/styled.ts";
import { formatStyle } from "../../src/format/theme.ts";
import { asRefusal } from "../../src/refusal.ts";
import { applyCompletion, editKey, initialEditor, setText } from "../../src/repl/editor.ts";
import type { EditorAction, EditorKey, EditorState } from "../../src/repl/editor-state.ts";
import { editorView } from "../../src/repl/editor-view.ts";
import { editExternally } from "../../src/repl/external-editor.ts";
import { isComplete } from "../../src/repl/script.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { useShell } from "../shell/hooks.ts";
import { perform, report } from "../shell/perform.ts";
import type { Screens } from "../shell/routes.ts";
import { useWatched } from "../shell/watched.ts";
import { replSession } from "./repl-session.ts";

/** SQL and every command, at a prompt. */
export function Repl({ text: recalled }: Screens["repl"]): ReactElement {
  const shell = useShell();
  const width = useWindowSize().columns - 2;
  const session = replSession(shell, width);
  const { repl, editor } = session;
  const [state, transcript, warehouse] = [
    useWatched(editor),
    useWatched(session.transcript),
    useWatched(shell.warehouse),
  ];
  const [isRunning, setRunning] = useState(false);
  const [scrolledBack, setScrolledBack] = useState(0);
  const drawn = useRef({ height: 1, most: 0 }).current;
  const prompt = warehouse ? repl.prompt(warehouse) : "> ";
  useLayoutEffect(() => {
    if (recalled !== undefined) editor.set(setText(editor.get(), recalled));
  }, [editor, recalled]);
  // Its SQL may have changed what the other screens show.
  useEffect(() => shell.refresh, [shell]);

  const promptLines = (shown: EditorState, height: number, drawCursor: boolean): Line[] =>
    editorView(shown, { prompt, width, height, style: formatStyle, drawCursor }).lines.map(styled);

  async function run(text: string): Promise<void> {
    session.print(promptLines(setText(initialEditor([]), text), Number.POSITIVE_INFINITY, false), width);
    setRunning(true);
    const result = await perform(shell, "Running", (context) => repl.run(context, text, session.output(width)));
    setRunning(false);
    if (result?.ok === false) shell.keys.drop();
    if (result?.quit) shell.layers.close();
    const toEdit = result?.edit;
    if (toEdit === undefined) return;
    await shell
      .lend(() => editor.set(setText(editor.get(), editExternally(toEdit))))
      .catch((error) => report(shell, asRefusal(error)));
  }
  async function complete({ text, cursor }: EditorState): Promise<void> {
    const found = await perform(shell, "Completing", (context) => repl.complete(context, text, cursor));
    if (found) editor.set(applyCompletion(editor.get(), found));
  }
  function act(action: EditorAction): void {
    if (action.kind === "submit") void run(action.text);
    else if (action.kind === "complete") void complete(editor.get());
    else if (action.kind === "clear") session.transcript.set([]);
    else if (action.kind !== "interrupt") shell.layers.close();
  }
  function onKey(key: EditorKey): boolean {
    if (key.name === "pageup" || key.name === "pagedown") return false;
    const { state: next, action } = editKey(editor.get(), key, isComplete);
    editor.set(next);
    setScrolledBack(0);
    if (action) act(action);
    return action?.kind !== "interrupt";
  }
  const scroll = (pages: number) => (): void =>
    setScrolledBack(clamp(scrolledBack + pages * (drawn.height - 1), 0, drawn.most));
  // The editor takes the others itself; they are bound for the footer.
  const shown = (): void => {};
  const commands = bind("repl", {
    leave: shown,
    complete: shown,
    search: shown,
    pageUp: scroll(1),
    pageDown: scroll(-1),
    help: shown,
  });

  function draw(size: Size): Line[] {
    const height = size.height - 2;
    const lines = [...transcript, ...(isRunning ? [] : promptLines(state, height - 1, true))];
    Object.assign(drawn, { height, most: Math.max(0, lines.length - height) });
    const top = Math.max(0, drawn.most - scrolledBack);
    const aside = repl.mayWrite ? warning("writes are on") : dim("SQL is read-only");
    const position = drawn.most > 0 && `lines ${top + 1}-${top + height} of ${lines.length}`;
    return pane({ title: "SQL and commands", aside, position, open: true }, size, () => lines.slice(top, top + height));
  }
  return <Screen typing commands={commands} onKey={onKey} draw={draw} />;
}
