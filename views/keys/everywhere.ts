import { accent, bold, dim, line, padded, widest } from "../../src/format/line.ts";
import { choose } from "../dialogs/menu.tsx";
import type { Shell } from "../shell/shell.ts";
import { scopeTitles } from "./bindings.ts";
import { bind, type Command, type Handler, keyLabel, reachable, unhinted } from "./commands.ts";

const headingOf = ({ job, scope }: Command): string => job ?? scopeTitles[scope];

/** Under their headings. The screen's own come first, as its footer leads to them; those that it shares follow. */
function byJob(commands: readonly Command[]): Command[] {
  const last = [scopeTitles.browse, scopeTitles.practice, scopeTitles.everywhere, scopeTitles.move];
  const headings = [...new Set([...commands.filter(({ disabled }) => !disabled), ...commands].map(headingOf))];
  return headings
    .sort((a, b) => last.indexOf(a) - last.indexOf(b))
    .flatMap((heading) =>
      commands.filter((command) => headingOf(command) === heading).sort((a, b) => a.place - b.place),
    );
}

/** The help is a menu too: Enter runs the command under the cursor. */
async function showHelp(shell: Shell, commands: readonly Command[]): Promise<void> {
  const listed = byJob(reachable(commands));
  const keysOf = ({ keys }: Command): string => keys.map(keyLabel).join(" ");
  const keysWidth = widest(listed.map(keysOf));
  const choices = listed.map((command) => ({
    value: command,
    group: headingOf(command),
    label: line(
      bold(accent(padded(keysOf(command), keysWidth + 2))),
      command.disabled ? dim(command.does) : command.does,
    ),
    note: command.disabled,
  }));
  const chosen = await choose(shell, { title: "Keys", choices, verb: "run" });
  if (chosen?.disabled) shell.notice.set({ kind: "warning", text: chosen.disabled });
  else chosen?.run?.();
}

/** The commands that follow a screen's own. */
export function everywhereCommands(shell: Shell, own: readonly Command[]): Command[] {
  const { layers } = shell;
  const isConnected = shell.warehouse.get() !== undefined;
  // Further in, the footer keeps its room for the screen's own keys.
  const isHome = layers.get().length === 1;
  const atHome = (run: () => unknown): Handler => (isHome ? run : unhinted(run));
  const commands: Command[] = bind("everywhere", {
    back: !isHome && { run: () => layers.close(), hint: "back" },
    prompt: isConnected ? atHome(() => layers.open({ screen: "repl" })) : "Connect first.",
    sessions: isConnected ? () => layers.open({ screen: "sessions" }, ["sessions"]) : "Connect first.",
    connect: isConnected && (() => layers.open({ screen: "connect" }, ["connect"])),
    refresh: isConnected && shell.refresh,
    cancel: () => shell.tasks.cancel(),
    suspend: shell.suspend,
    quit: atHome(shell.quit),
    help: () => showHelp(shell, [...own, ...commands]),
  });
  return commands;
}
