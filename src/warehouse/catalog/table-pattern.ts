/** The two halves of a pattern such as `stage.cust*`, each as a LIKE pattern. */
export interface TablePattern {
  readonly schema?: string;
  readonly name: string;
}

/** Reads a pattern as psql does: `*` and `?` are wildcards, and letters fold unless they stand in double quotes. */
export function parseTablePattern(pattern: string): TablePattern {
  const parts: string[] = [];
  let part = "";
  for (const [token, quoted] of pattern.trim().matchAll(/"((?:[^"]|"")*)"?|[^"]/gu)) {
    if (quoted !== undefined) part += escapeLike(quoted.replaceAll('""', '"'));
    else if (token === "*") part += "%";
    else if (token === "?") part += "_";
    else if (token !== ".") part += escapeLike(token.replace(/[A-Z]/, (letter) => letter.toLowerCase()));
    else {
      parts.push(part);
      part = "";
    }
  }
  return { schema: parts.at(-1) || undefined, name: part || "%" };
}

export function escapeLike(text: string): string {
  return text.replace(/[\\%_]/g, "\\$&");
}
