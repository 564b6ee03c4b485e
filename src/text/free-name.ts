/** A name of yore's own beside users' columns. JSON Lines would keep only one of two namesakes. */
export function freeName(name: string, taken: readonly string[]): string {
  return taken.includes(name) ? freeName(`_${name}`, taken) : name;
}
