import { createContext, use, useLayoutEffect, useRef, useState } from "react";
import type { Input } from "../keys/key-queue.ts";
import type { Shell } from "./shell.ts";
import { useWatched } from "./watched.ts";

export interface LayerPlace {
  readonly id: number;
  /** No other screen covers it, though a dialog may. */
  readonly visible: boolean;
  /** It has the keyboard. */
  readonly top: boolean;
}

export const ShellContext = createContext<Shell | undefined>(undefined);
export const LayerContext = createContext<LayerPlace>({ id: 0, visible: true, top: true });

export function useShell(): Shell {
  const shell = use(ShellContext);
  if (!shell) throw new Error("A screen was drawn outside the workbench");
  return shell;
}

export function useInput(input: Input): void {
  const { keys } = useShell();
  const { id } = use(LayerContext);
  useLayoutEffect(() => keys.register(id, input));
}

/** The shell's revision as of when this screen last showed, so that hidden screens read nothing. */
export function useRevision(): number {
  const current = useWatched(useShell().revision);
  const seen = useRef(current);
  if (use(LayerContext).visible) seen.current = current;
  return seen.current;
}

/** An object that stays the same for as long as the values do. */
export function useIdentity(values: readonly unknown[]): object {
  const last = useRef(values);
  if (values.some((value, index) => !Object.is(value, last.current[index]))) last.current = values;
  return last.current;
}

/** Works a value out again only when one of `inputs` has changed. Unlike useMemo's, they need not be read by `work`. */
export function useDerived<T>(work: () => T, inputs: readonly unknown[]): T {
  const identity = useIdentity(inputs);
  const kept = useRef<{ identity: object; value: T }>(undefined);
  if (kept.current?.identity !== identity) kept.current = { identity, value: work() };
  return kept.current.value;
}

/** Keeps what `work` gives for each number, such as a width, until one of `inputs` changes. */
export function useCached<T>(work: (key: number) => T, inputs: readonly unknown[]): (key: number) => T {
  const cache = useDerived(() => new Map<number, T>(), inputs);
  return (key) => {
    const value = cache.get(key) ?? work(key);
    cache.set(key, value);
    return value;
  };
}

/** State that goes back to its initial value whenever `subject` changes. */
export function useStateOf<T>(subject: unknown, initial: T): [T, (value: T) => void] {
  const identity = useIdentity([subject]);
  const [state, setState] = useState({ identity, value: initial });
  return [state.identity === identity ? state.value : initial, (value) => setState({ identity, value })];
}
