import { joinWords, splitWords } from "../text/words.ts";

const answersForYou = /^(-y|--yes|--force|--clear|--db=.*)$/;

/** A stored command as it goes back at the prompt: in its backslash form, and asking again before it writes. */
export function recallCommand(text: string): string {
  const line = /^(?:yore\s+|\s*\\)(.*)$/s.exec(text)?.[1];
  if (line === undefined) return text;
  try {
    const words = splitWords(line.replace(/[\s;]+$/, ""));
    const kept = words.filter((word, at) => !answersForYou.test(word) && word !== "--db" && words[at - 1] !== "--db");
    return `\\${joinWords(kept)}`;
  } catch {
    return `\\${line.replace(/\s(-y|--yes|--force)\b/g, "")}`;
  }
}
