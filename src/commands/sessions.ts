import { typedWords } from "../text/words.ts";

const answersForYou = /^['"]?(-y|--yes|--force|--clear|--db=.*?)['"]?;?$/;

/** A stored command as it goes back at the prompt: in its backslash form, and asking again before it writes. */
export function recallCommand(text: string): string {
  const subcommand = /^yore\s+(.*)$/s.exec(text)?.[1];
  return (subcommand === undefined ? text : `\\${subcommand}`).replace(/\\[a-z].*/g, (line) => {
    const words = typedWords(line);
    const kept = words.filter((word, at) => !answersForYou.test(word) && word !== "--db" && words[at - 1] !== "--db");
    return kept.length === words.length ? line : kept.join(" ");
  });
}
