/**
 * The build gives this to Ink in place of its tokenizer, which segments every row of every frame into graphemes and
 * copies the styles for each: more than half of a frame's time and most of its garbage. The results are the same.
 */
import {
  type AnsiCode,
  reduceAnsiCodesIncremental,
  type StyledChar,
  type Token,
  tokenize as tokenizeAny,
} from "@alcalzone/ansi-tokenize";
import { isNarrow } from "../../src/format/width.ts";

export { styledCharsToString } from "@alcalzone/ansi-tokenize";

const styleCode = new RegExp(`(${String.fromCharCode(27)}\\[[\\d;]+m)`);

/** The theme has only a few. */
const codeTokens = new Map<string, Token[]>();

function tokensOfCode(code: string): Token[] {
  const tokens = codeTokens.get(code) ?? tokenizeAny(code);
  codeTokens.set(code, tokens);
  return tokens;
}

export function tokenize(row: string): Token[] {
  const tokens: Token[] = [];
  for (const [index, piece] of row.split(styleCode).entries()) {
    if (index % 2 === 1) tokens.push(...tokensOfCode(piece));
    else if (!isNarrow(piece)) tokens.push(...tokenizeAny(piece));
    else for (const value of piece) tokens.push({ type: "char", value, fullWidth: false });
  }
  return tokens;
}

export function styledCharsFromTokens(tokens: readonly Token[]): StyledChar[] {
  const characters: StyledChar[] = [];
  let styles: AnsiCode[] = [];
  for (const token of tokens) {
    if (token.type === "ansi") styles = reduceAnsiCodesIncremental(styles, [token]);
    else if (token.type === "char")
      characters.push({ type: "char", value: token.value, fullWidth: token.fullWidth, styles });
  }
  return characters;
}
