import { readdirSync } from "node:fs";
import { expandHome } from "../text/expand-home.ts";
import { joinWords } from "../text/words.ts";
import { startsAs } from "./completion-names.ts";

/** In order, with a slash after each folder's. A folder that cannot be read has none. */
function namesIn(folder: string): string[] {
  try {
    const entries = readdirSync(expandHome(folder) || ".", { withFileTypes: true });
    return entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
  } catch {
    return [];
  }
}

/** The paths that a word could be the start of, quoted where they need it. Hidden ones wait for their dot. */
export function completePath(word: string): string[] {
  const path = word.replace(/["']/g, "");
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const start = path.slice(folder.length);
  return namesIn(folder)
    .filter((name) => startsAs(name, start) && (start !== "" || !name.startsWith(".")))
    .map((name) => (name.endsWith("/") ? `${joinWords([folder + name.slice(0, -1)])}/` : joinWords([folder + name])));
}
