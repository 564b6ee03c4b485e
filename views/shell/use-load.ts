import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Context } from "../../src/commands/context.ts";
import { asRefusal, type Refusal } from "../../src/refusal.ts";
import { useIdentity, useRevision, useShell } from "./hooks.ts";
import type { Shell } from "./shell.ts";

export interface Loaded<T> {
  readonly value?: T;
  readonly error?: Refusal;
  readonly loading: boolean;
  /** The latest value, also while the next one loads. Drawing it spares a flicker. */
  readonly last?: T;
}

interface LoadSettings<T> {
  /** A refresh leaves it as it is, unless it failed. */
  readonly pinned?: boolean;
  /** Frees a value that is no longer wanted. */
  dispose?(value: T, context: Context): Promise<void>;
}

/** A read that is no longer wanted gets this long to finish, which is cheaper than a cancel. */
const graceMs = 300;

/** A read is safe to repeat, and the warehouse reconnects by itself on the next use. */
export async function reconnecting<T>(context: Context, read: (context: Context) => Promise<T>): Promise<T> {
  try {
    return await read(context);
  } catch (error) {
    if (!asRefusal(error).has("connection_lost")) throw error;
    context.progress("Reconnecting");
    return read(context);
  }
}

function discard<T>(shell: Shell, value: T, dispose: LoadSettings<T>["dispose"]): void {
  if (!dispose || !shell.warehouse.get()) return;
  // Temporary tables go with their connection anyway, so a failure here loses nothing.
  dispose(value, shell.context({ signal: new AbortController().signal, progress: () => {} })).catch(() => {});
}

/**
 * Reads in the background, and again whenever `inputs` change or the screen is refreshed. One read runs at a time,
 * and those overtaken while they wait never start, so holding a key down does not pile queries up.
 */
export function useLoad<T>(
  step: string,
  read: ((context: Context) => Promise<T>) | false | undefined,
  inputs: readonly unknown[],
  { pinned, dispose }: LoadSettings<T> = {},
): Loaded<T> {
  const shell = useShell();
  const [state, setState] = useState<{ request?: object; value?: T; error?: Refusal; last?: T }>({});
  const revision = useRevision();
  const retries = useRef({ revision, count: 0 });
  if (retries.current.revision !== revision) {
    retries.current = { revision, count: retries.current.count + (!pinned || state.error ? 1 : 0) };
  }
  const request = useIdentity([Boolean(read), retries.current.count, ...inputs]);
  const previous = useRef<Promise<unknown>>(undefined);

  const start = useEffectEvent((forRequest: object): (() => void) | undefined => {
    if (!read) return undefined;
    const controller = new AbortController();
    let wanted = true;
    let free = (): void => {
      // Cancelling restarts the embedded server, which would lose any plan.
      if (!shell.warehouse.get()?.info.embedded) setTimeout(() => wanted || controller.abort(), graceMs).unref();
    };
    const earlier = previous.current;
    previous.current = shell.tasks.track(step, { controller }, async (handle) => {
      await earlier;
      if (!wanted) return;
      try {
        const value = await reconnecting(shell.context(handle), read);
        free = () => discard(shell, value, dispose);
        if (wanted) setState({ request: forRequest, value, last: value });
        else free();
      } catch (error) {
        if (wanted) setState({ request: forRequest, error: asRefusal(error) });
      }
    });
    return () => {
      wanted = false;
      free();
    };
  });
  useEffect(() => start(request), [request]);

  if (!read) return { loading: false };
  return state.request === request ? { ...state, loading: false } : { loading: true, last: state.last };
}
