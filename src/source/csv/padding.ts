/** Files that are typed by hand often have a space after each separator, which belongs to no cell. */

/** Whether the header and the first row under it both put a space before each further cell that has no quotes. */
export function isPadded(separator: string, header: readonly string[], below: string): boolean {
  if (!header.slice(1).every((cell) => /^ \S/.test(cell) && !cell.endsWith(" "))) return false;
  const [firstRow = ""] = below
    .replace(/"[^"]*"/g, '""')
    .trimStart()
    .split(/[\r\n]/, 1);
  return firstRow
    .split(separator)
    .slice(1)
    .every((cell) => /^([ "]|$)/.test(cell));
}

/** Takes the spaces after each separator out of a text that starts with a row. Quoted cells are stepped over. */
export function unpad(text: string, separator: string): string {
  return text.replace(new RegExp(`(?:([${separator}]) *|(^|[\\r\\n]))("[^"]*(?:""[^"]*)*"?)?`, "g"), "$1$2$3");
}
