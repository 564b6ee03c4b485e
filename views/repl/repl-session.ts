import { dim, type Line, widthOf, wrapped } from "../../src/format/line.ts";
import type { Output } from "../../src/format/output.ts";
import { styledLines } from "../../src/format/styled.ts";
import { formatStyle } from "../../src/format/theme.ts";
import { initialEditor } from "../../src/repl/editor.ts";
import type { EditorState } from "../../src/repl/editor-state.ts";
import { Repl } from "../../src/repl/repl.ts";
import { keepReceipt } from "../preview/plan-actions.ts";
import type { Shell } from "../shell/shell.ts";
import { Watched } from "../shell/watched.ts";

/** What outlasts the REPL's screen, so that it opens as it was left. */
export interface ReplSession {
  readonly repl: Repl;
  readonly editor: Watched<EditorState>;
  readonly transcript: Watched<readonly Line[]>;
  print(lines: readonly Line[], width: number): void;
  output(width: number): Output;
}

const keptLines = 5000;
const greeting = "End SQL with a semicolon. It is read-only until \\write on. \\? lists commands.";
const sessions = new WeakMap<Shell, ReplSession>();

function createSession(shell: Shell, width: number): ReplSession {
  const transcript = new Watched<readonly Line[]>(wrapped(dim(greeting), width));
  function print(lines: readonly Line[], room: number): void {
    const rows = lines.slice(-keptLines).flatMap((row) => (widthOf(row) > room ? wrapped(row, room) : [row]));
    transcript.set([...transcript.get(), ...rows].slice(-keptLines));
  }
  return {
    repl: new Repl({ store: shell.store, onReceipt: (receipt) => keepReceipt(shell, receipt) }),
    editor: new Watched(initialEditor(shell.store.history(1000))),
    transcript,
    print,
    output(room) {
      const write = (text: string): void =>
        text === "" ? undefined : print(styledLines(text.replace(/\n$/, "")), room);
      return { write, note: write, width: room, terminal: true, style: formatStyle };
    },
  };
}

export function replSession(shell: Shell, width: number): ReplSession {
  const session = sessions.get(shell) ?? createSession(shell, width);
  sessions.set(shell, session);
  return session;
}
