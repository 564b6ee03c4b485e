import { existsSync } from "node:fs";
import { join } from "node:path";
import { badConnection, checkKeywords, type Keywords } from "./keywords.ts";
import { readConnectionFile } from "./read-file.ts";
import { userFiles } from "./user-files.ts";

/** The first file that has the service counts: the user's, then the machine's. */
export function readService(name: string, env: NodeJS.ProcessEnv): Keywords {
  const files = [
    env.PGSERVICEFILE || userFiles(env).services,
    join(env.PGSYSCONFDIR || "/etc/postgresql-common", "pg_service.conf"),
  ];
  for (const file of files.filter((path) => existsSync(path))) {
    const keywords = readSection(file, name);
    if (keywords) return keywords;
  }
  const fix = `Add a [${name}] section there, or name the file in PGSERVICEFILE.`;
  throw badConnection(`The service ${name} is not in ${files.join(" or ")}.`, fix);
}

/** Not read as INI: quotes, ; and # are part of a value here. */
function readSection(file: string, name: string): Keywords | undefined {
  const lines = readConnectionFile(file)
    .toString()
    .split("\n")
    .map((line) => line.trim());
  const start = lines.findIndex((line) => line.startsWith(`[${name}]`));
  if (start < 0) return undefined;
  let keywords: Keywords = {};
  for (const [offset, line] of lines.slice(start + 1).entries()) {
    if (line.startsWith("[")) break;
    if (line === "" || line.startsWith("#")) continue;
    const place = `${file}:${start + offset + 2}`;
    const [, keyword, value = ""] = /^(\w+)=(.*)$/.exec(line) ?? [];
    if (!keyword || keyword === "service") {
      throw badConnection(`${place} is not a setting of a service.`, "Write key=value, with no spaces around =.");
    }
    keywords = { ...checkKeywords([[keyword, value]], place), ...keywords };
  }
  return keywords;
}
