/** The column of exactly this name, else its one case-insensitive match. */
export function matchColumn<T extends { readonly name: string }>(columns: readonly T[], name: string): T | undefined {
  const exact = columns.find((column) => column.name === name);
  if (exact) return exact;
  const folded = name.toLowerCase();
  const matches = columns.filter((column) => column.name.toLowerCase() === folded);
  return matches.length === 1 ? matches[0] : undefined;
}

export function namesOf(columns: readonly { readonly name: string }[]): string[] {
  return columns.map((column) => column.name);
}
