import { accent, bold, dim, line, padded, widest } from "../../src/format/line.ts";
import { choose } from "../dialogs/menu.tsx";
import type { Shell } from "../shell/shell.ts";
import { scopeTitles } from "./bindings.ts";
import { bind, type Command, keyLabel, reachable } from "./commands.ts";

/** The help is a menu too: Enter runs the command under the cursor. */
async function showHelp(shell: Shell, commands: readonly Command[]): Promise<void> {
  const listed = reachable(commands);
  const keysOf = ({ keys }: Command): string => keys.map(keyLabel).join(" ");
  const keysWidth = widest(listed.map(keysOf));
  const scopes = [...new Set(listed.map(({ scope }) => scope))].sort((a, b) => +(a === "move") - +(b === "move"));
  const choices = scopes.flatMap((scope) =>
    listed
      .filter((command) => command.scope === scope)
      .map((command) => ({
        value: command,
        group: scopeTitles[scope],
        label: line(
          bold(accent(padded(keysOf(command), keysWidth + 2))),
          command.disabled ? dim(command.does) : command.does,
        ),
        note: command.disabled,
      })),
  );
  const chosen = await choose(shell, { title: "Keys", choices });
  if (chosen?.disabled) shell.notice.set({ kind: "warning", text: chosen.disabled });
  else chosen?.run?.();
}

/** The commands that follow a screen's own. */
export function everywhereCommands(shell: Shell, own: readonly Command[]): Command[] {
  const { layers } = shell;
  const isConnected = shell.warehouse.get() !== undefined;
  const commands: Command[] = bind("everywhere", {
    back: layers.get().length > 1 && { run: () => layers.close(), hint: "back" },
    prompt: isConnected ? () => layers.open({ screen: "repl" }) : "Connect first.",
    sessions: isConnected ? () => layers.open({ screen: "sessions" }, ["sessions"]) : "Connect first.",
    connect: isConnected && (() => layers.open({ screen: "connect" }, ["connect"])),
    refresh: isConnected && shell.refresh,
    cancel: () => shell.tasks.cancel(),
    suspend: shell.suspend,
    quit: shell.quit,
    help: () => showHelp(shell, [...own, ...commands]),
  });
  return commands;
}
