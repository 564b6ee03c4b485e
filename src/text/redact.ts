const mask = "***";

/** Up to the last @, since people leave @ and / in passwords unescaped. */
const inUrl = /(:\/\/[^\s:/]*:)\S*@/g;
const inUrlQuery = /([?&](?:ssl)?password=)[^\s&']*/gi;

/** A literal that was never closed runs to the end of the text. */
const sqlLiteral = String.raw`E'(?:[^'\\]|\\.|'')*'?|(?:U&)?'(?:[^']|'')*'?|"[^"]*"?|(?<tag>\$\w*\$).*?(?:\k<tag>|$)`;
const inClause = new RegExp(
  String.raw`(\b(?:ssl)?password\b(?:"(?=\s+'))?(?:\s|/\*[^*]*\*/|--[^\n]*\n)*)(?:${sqlLiteral})`,
  "gis",
);

/** The doubled quotes are those of connection text inside a SQL literal, as dblink takes it. */
const settingValue = String.raw`''(?:[^'\\]|\\.)+''|'(?:[^'\\]|\\.|'')*'?|(?:[^\s'\\]|\\.)+`;
const inSetting = new RegExp(String.raw`(?<![?&])(\b(?:ssl|pg)?password\s*=\s*)(${settingValue})`, "gis");
const connectionKeyword = /\b(?:host|hostaddr|port|dbname|user|service)\s*=/;

/** Text with the passwords of URLs, `key=value` connection text and SQL's PASSWORD clauses masked. */
export function redactPasswords(text: string): string {
  const isConnectionText = connectionKeyword.test(text);
  return text
    .replace(inUrlQuery, `$1${mask}`)
    .replace(inUrl, `$1${mask}@`)
    .replace(inClause, (whole: string, head: string, _tag: unknown, offset: number, all: string): string =>
      endsQuotedName(all, offset, head) ? whole : `${head}'${mask}'`,
    )
    .replace(inSetting, (whole: string, head: string, value: string): string => {
      if (value.startsWith("'")) return value.startsWith("''") ? `${head}${mask}` : `${head}'${mask}'`;
      // `a.password = b.password` compares two columns.
      return /\s/.test(head) && !isConnectionText ? whole : `${head}${mask}`;
    });
}

/** In `'password'` and `"password"`, the quote after the word closes something and opens nothing. */
function endsQuotedName(text: string, offset: number, head: string): boolean {
  const next = text[offset + head.length];
  return /^\w+$/.test(head) && (next === '"' || text[offset - 1] === next);
}
