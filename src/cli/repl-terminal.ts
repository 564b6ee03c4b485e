import type { Context } from "../commands/context.ts";
import type { PlanSummary } from "../history/index.ts";
import { applyCompletion, editKey, initialEditor, setText } from "../repl/editor.ts";
import type { EditorKey, EditorState } from "../repl/editor-state.ts";
import { type EditorView, editorView } from "../repl/editor-view.ts";
import { editExternally } from "../repl/external-editor.ts";
import type { Repl } from "../repl/repl.ts";
import { isComplete } from "../repl/script.ts";
import { printRefusal } from "../subcommands/print.ts";
import { printable } from "../text/cell.ts";
import { askToWrite } from "./ask.ts";
import { PromptArea } from "./prompt-area.ts";
import type { ShellHost } from "./shell-host.ts";
import { Terminal } from "./terminal.ts";

const historyLimit = 5000;

/** The REPL on an ordinary scrolling terminal. The prompt goes to standard error, so results can be redirected. */
class TerminalRepl {
  private readonly terminal: Terminal = new Terminal(process.stderr);
  private readonly area: PromptArea = new PromptArea(process.stderr);
  private state: EditorState;
  private busy: boolean = false;

  constructor(
    private readonly repl: Repl,
    private readonly context: Context,
    private readonly host: ShellHost,
  ) {
    this.state = initialEditor(host.store.history(historyLimit));
  }

  async run(): Promise<void> {
    const draw = (): void => {
      if (!this.busy && !this.terminal.hasKeys) this.area.draw(this.view(this.state, (process.stderr.rows || 24) - 1));
    };
    this.terminal.start();
    process.stderr.on("resize", draw);
    try {
      for (let goesOn = true; goesOn; ) {
        draw();
        const key = await this.terminal.next(this.context.signal);
        if (key) goesOn = await this.handle(key);
        else {
          this.leave(this.state);
          goesOn = false;
        }
      }
    } finally {
      process.stderr.off("resize", draw);
      this.terminal.stop();
    }
  }

  private view(state: EditorState, height: number): EditorView {
    const prompt = this.repl.prompt(this.context.warehouse);
    return editorView(state, { prompt, height, width: process.stderr.columns || 80, style: this.host.output.style });
  }

  private leave(state: EditorState): void {
    this.area.leave(this.view({ ...state, menu: undefined, search: undefined }, Number.POSITIVE_INFINITY).lines);
  }

  /** False when it is time to leave. */
  private async handle(key: EditorKey): Promise<boolean> {
    const before = this.state;
    if (key.name === "ctrl+z") {
      this.leave(before);
      this.terminal.suspend();
      return true;
    }
    const { state, action } = editKey(before, key, isComplete);
    this.state = state;
    if (action?.kind === "clear") this.area.clearScreen();
    if (action?.kind === "complete") {
      this.state = applyCompletion(
        state,
        await this.work((context) => this.repl.complete(context, state.text, state.cursor)),
      );
    }
    if (action?.kind === "submit" || action?.kind === "interrupt" || action?.kind === "exit") this.leave(before);
    if (action?.kind === "interrupt") this.host.output.note("To leave, type \\q or press Ctrl-D.\n");
    return action?.kind === "submit" ? this.submit(action.text) : action?.kind !== "exit";
  }

  private async submit(text: string): Promise<boolean> {
    const { output } = this.host;
    const { quit, edit } = await this.work((context) =>
      this.repl.run({ ...context, progress: this.context.progress }, text, output),
    );
    try {
      if (edit !== undefined)
        this.state = setText(
          this.state,
          this.terminal.lend(() => editExternally(edit)),
        );
    } catch (error) {
      this.state = setText(this.state, edit ?? "");
      await printRefusal(output, error, {});
    }
    return !quit;
  }

  /** Ctrl-C cancels this work alone; a signal to the process cancels it too. */
  private async work<T>(work: (context: Context) => Promise<T>): Promise<T> {
    const { progress } = this.host.output;
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, this.context.signal]);
    const confirm = (summary: PlanSummary): Promise<boolean> => {
      progress.stop();
      return askToWrite(this.terminal, summary, this.context.warehouse.info.label, signal);
    };
    this.busy = true;
    this.terminal.onInterrupt = () => controller.abort();
    try {
      return await work({ ...this.context, signal, confirm, progress() {} });
    } finally {
      progress.stop();
      this.terminal.onInterrupt = undefined;
      this.busy = false;
    }
  }
}

/** False if a signal ended it. */
export async function runOnTerminal(repl: Repl, context: Context, host: ShellHost): Promise<boolean> {
  const { label, embedded } = context.warehouse.info;
  const { bold, dim } = host.output.style;
  host.output.note(`${bold(printable(label))}${embedded ? ", the practice warehouse" : ""}\n`);
  host.output.note(`${dim("SQL is read-only until \\write on. Tab completes, \\? helps, \\q leaves.")}\n`);
  await new TerminalRepl(repl, context, host).run();
  return !context.signal.aborted;
}
