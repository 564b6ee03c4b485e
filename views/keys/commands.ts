import {
  accent,
  bold,
  countFitting,
  dim,
  joined,
  type Line,
  line,
  type Size,
  spread,
  widthOf,
} from "../../src/format/line.ts";
import type { EditorKey } from "../../src/repl/editor-state.ts";
import { type Binding, bindings, type Scope } from "./bindings.ts";

/** What a key does on one screen just now. */
export interface Command extends Binding {
  readonly scope: Scope;
  /** In the table of bindings, whose order the help keeps. */
  readonly place: number;
  readonly run?: () => unknown;
  /** Why it cannot be used just now. */
  readonly disabled?: string;
}

/** A function runs; text is the reason that the key is disabled; anything false leaves the key unbound. */
export type Handler = (() => unknown) | string | { run: () => unknown; hint: string } | false | undefined;

/** It works and shows in the help, but takes no room in the footer. */
export function unhinted(run: () => unknown): Handler {
  return { run, hint: "" };
}

const written: readonly Binding[] = Object.values(bindings).flatMap((scope) => Object.values(scope));

/** The footer lists commands in the order given here. */
export function bind<S extends Scope>(
  scope: S,
  handlers: Partial<Record<keyof (typeof bindings)[S], Handler>>,
): Command[] {
  const table: Readonly<Record<string, Binding>> = bindings[scope];
  return Object.entries<Handler>(handlers).flatMap(([action, handler]) => {
    const binding = table[action];
    if (!handler || !binding) return [];
    const command = { ...binding, scope, place: written.indexOf(binding) };
    if (typeof handler === "string") return { ...command, disabled: handler };
    return { ...command, ...(typeof handler === "function" ? { run: handler } : handler) };
  });
}

/** A key as the table of bindings spells it. A paste has no such name, so it can never run a command. */
export function keyName({ name, text }: EditorKey): string | undefined {
  if (name === "paste") return undefined;
  return name !== "text" ? name : text === " " ? "space" : text;
}

export function commandFor(commands: readonly Command[], key: EditorKey): Command | undefined {
  const name = keyName(key);
  return name === undefined ? undefined : commands.find(({ keys }) => keys.includes(name));
}

const labels: Readonly<Record<string, string>> = {
  escape: "esc",
  up: "↑",
  down: "↓",
  left: "←",
  right: "→",
  pageup: "pgup",
  pagedown: "pgdn",
};

export function keyLabel(name: string): string {
  return labels[name] ?? name;
}

/** Each command with only the keys that reach it: an earlier command wins a key that two share. */
export function reachable(commands: readonly Command[]): Command[] {
  return commands
    .map((command, index) => {
      const isFree = (name: string): boolean => commands.findIndex(({ keys }) => keys.includes(name)) === index;
      return { ...command, keys: command.keys.filter(isFree) };
    })
    .filter(({ keys }) => keys.length > 0);
}

/** `a apply` */
export function hintLine({ keys, hint, label }: Binding, word: string | undefined = hint): Line {
  return line(bold(accent(label ?? keyLabel(keys[0] ?? ""))), " ", dim(word));
}

/** As many hints as fit. The one for help is never dropped, since it leads to the rest. */
export function footerLines(commands: readonly Command[], { width, height }: Size): Line[] {
  const hinted = reachable(commands).filter(({ hint, disabled }) => hint && !disabled);
  const help = hinted.find(({ hint }) => hint === "help");
  const hints = hinted.filter((one) => one !== help).map((one) => hintLine(one));
  return Array.from({ length: height }, (_, row) => {
    const end = row === height - 1 && help && hintLine(help);
    const room = width - (end ? widthOf(end) + 2 : 0);
    const fitting = countFitting(hints, "  ", room);
    return spread(joined(hints.splice(0, fitting), "  "), end, width);
  });
}
