import { useEffect, useState } from "react";
import { useShell } from "../shell/hooks.ts";

/** Lets the next key through once every update before it has been committed. */
export function Keyboard(): null {
  const { keys } = useShell();
  // Ordinary state, so that it is committed together with whatever the last key changed.
  const [turn, setTurn] = useState(keys.turn.get);
  useEffect(() => {
    setTurn(keys.turn.get());
    return keys.turn.subscribe(() => setTurn(keys.turn.get()));
  }, [keys]);
  useEffect(() => {
    const next = setImmediate(() => keys.proceed(turn));
    return () => clearImmediate(next);
  }, [keys, turn]);
  return null;
}
