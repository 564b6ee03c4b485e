export interface Binding {
  readonly keys: readonly string[];
  readonly does: string;
  /** Its word in the footer. Without one, it shows only in the help. */
  readonly hint?: string;
}

export function key(keys: string, does: string, hint?: string): Binding {
  return { keys: keys.split(" "), does, hint };
}
