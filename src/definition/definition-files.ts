import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { Refusal } from "../refusal.ts";
import { reasonOf } from "../text/system-reason.ts";
import { maxDefinitionBytes, tooLarge } from "./yaml-file.ts";

const yamlEnding = /\.ya?ml$/i;

/** Whether a reference can only be a file's, and not a name. */
export function isPath(ref: string): boolean {
  return yamlEnding.test(ref) || /[/\\]/.test(ref);
}

export function definitionName(path: string): string {
  return parse(path).name;
}

function definitionsIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).filter((name) => yamlEnding.test(name) && !name.startsWith("."));
  } catch {
    return [];
  }
}

/**
 * ./histories, else the nearest one above that holds a definition. Definitions hold SQL, so one that another user has
 * left in a shared parent such as /tmp is passed over.
 */
function historiesFolder(): string {
  const here = "histories";
  if (fs.existsSync(here)) return here;
  const trusted = [0, process.getuid?.(), fs.statSync(".").uid];
  for (let parent = resolve(".."); ; parent = dirname(parent)) {
    const folder = join(parent, here);
    if (definitionsIn(folder).length > 0 && trusted.includes(fs.lstatSync(folder).uid))
      return relative(".", folder) || ".";
    if (parent === dirname(parent)) return here;
  }
}

export function savedPaths(): string[] {
  const folder = historiesFolder();
  return definitionsIn(folder)
    .sort()
    .map((name) => join(folder, name));
}

/** The file that a path, or a base name under histories/, refers to. */
export function findDefinitionFile(ref: string): string | undefined {
  const folder = historiesFolder();
  const saved = [`${ref}.yaml`, `${ref}.yml`, ref].map((name) => join(folder, name));
  const candidates = isPath(ref) ? [ref, ...saved] : [...saved, ref];
  return candidates.find((path) => fs.existsSync(path) && !fs.statSync(path).isDirectory());
}

/** Where a definition of this path or name is saved. */
export function pathToSave(ref: string): string {
  if (isPath(ref)) return ref;
  return savedPaths().find((path) => definitionName(path) === ref) ?? join(historiesFolder(), `${ref}.yaml`);
}

export function readDefinitionFile(path: string): string {
  try {
    if (fs.statSync(path).size > maxDefinitionBytes) throw tooLarge(path);
    return new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(path));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = `${path} cannot be read: ${reasonOf(error)}.`;
    throw new Refusal({ code: "unreadable_file", cause, fix: "Check its permissions, and save it as UTF-8." });
  }
}

/** The file is either as it was or whole, whatever stops the write. A link and the file's mode are kept. */
export function writeDefinitionFile(path: string, text: string, overwrite: boolean): void {
  const exists = fs.existsSync(path);
  if (exists && !overwrite) {
    throw new Refusal({
      code: "file_exists",
      cause: `${path} exists already.`,
      fix: "Choose another name, or add --force to replace it.",
    });
  }
  const real = exists ? fs.realpathSync(path) : path;
  const draft = join(dirname(real), `.yore-${randomBytes(4).toString("hex")}.tmp`);
  try {
    fs.mkdirSync(dirname(real), { recursive: true });
    fs.writeFileSync(draft, text, { flush: true, mode: exists ? fs.statSync(real).mode : undefined });
    fs.renameSync(draft, real);
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    const cause = `${path} cannot be written: ${reasonOf(error)}.`;
    throw new Refusal({ code: "unwritable_file", cause, fix: "Save it in a folder that you can write." }, "failed");
  }
}
