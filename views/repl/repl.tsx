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
import { counted } from "../../src/text/count.ts";
import { askToSave } from "../dialogs/export.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { listSource } from "../rows/list-source.ts";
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

  function openGrid(): void {
    const result = repl.results.last;
    if (!result) return;
    const title = result.whole ? "Result" : `The first ${counted(result.rows.length, "row")} of the result`;
    shell.layers.open({ screen: "rows", source: listSource(title, result) });
  }

  async function run(text: string): Promise<void> {
    session.print(promptLines(setText(initialEditor([]), text), Number.POSITIVE_INFINITY, false), width);
    setRunning(true);
    const output = { ...session.output(width), paneHeight: drawn.height - 2 };
    const result = await perform(shell, "Running", (context) => repl.run(context, text, output));
    setRunning(false);
    if (result?.ok === false) shell.keys.drop();
    if (result?.quit) shell.layers.close();
    if (result?.overflowed) openGrid();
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
    if (["pageup", "pagedown", "ctrl+g", "ctrl+x"].includes(key.name)) return false;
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
  const noResult = "There is no result yet. Run a query first.";
  const commands = bind("repl", {
    leave: shown,
    complete: shown,
    grid: repl.results.last ? openGrid : noResult,
    export: repl.results.last
      ? () => askToSave(shell, "result", (context, path, { raw }) => repl.results.export(context, path, raw))
      : noResult,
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
