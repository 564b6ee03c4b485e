export interface Binding {
  readonly keys: readonly string[];
  readonly does: string;
  /** Its word in the footer. Without one, it shows only in the help. */
  readonly hint?: string;
  /** How the footer names it, where one hint stands for a pair of keys. */
  readonly label?: string;
  /** Its heading in the help, where that is not its screen's name. */
  readonly job?: string;
}

export function key(keys: string, does: string, hint?: string): Binding {
  return { keys: keys.split(" "), does, hint };
}

export function job<Action extends string>(name: string, keys: Record<Action, Binding>): Record<Action, Binding> {
  const entries = Object.entries<Binding>(keys).map(([action, binding]) => [action, { ...binding, job: name }]);
  return Object.fromEntries(entries);
}
