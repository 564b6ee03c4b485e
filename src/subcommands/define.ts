import { define as defineOne, sourceOption } from "../commands/define.ts";
import { defineMany, type ManyOptions, type Outcome } from "../commands/define-many.ts";
import { saveDefinition } from "../commands/definitions.ts";
import { atSource } from "../commands/examine/examine-source.ts";
import { defineFromDbt } from "../commands/from-dbt.ts";
import { listTables } from "../commands/tables.ts";
import { pathToSave } from "../definition/definition-files.ts";
import { readOptions, withRelativePaths } from "../definition/edit.ts";
import type { OptionValues } from "../definition/options.ts";
import { optionNamed, optionNames, sourceOptions } from "../definition/options.ts";
import { parseDefinitions } from "../definition/parse.ts";
import { advisedOptions } from "../format/advised-options.ts";
import { jsonLine } from "../format/json-lines.ts";
import type { Output } from "../format/output.ts";
import { folded, problemJson, problemText } from "../format/problem.ts";
import { Refusal } from "../refusal.ts";
import { printable, printableLines } from "../text/cell.ts";
import { expandHome } from "../text/expand-home.ts";
import { suggestNearest } from "../text/nearest.ts";
import { joinWords } from "../text/words.ts";
import { usageRefusal } from "./parse.ts";
import { printNotices } from "./print.ts";
import type { Call, Flags } from "./subcommand.ts";

export function define(call: Call): Promise<number> {
  const sources = call.args.map(expandHome);
  const [source] = sources;
  if ((source === undefined) === (call.flags.fromDbt === undefined)) {
    throw usageRefusal("define takes either a source or --from-dbt.", "Name a table, a pattern, a query or a file.");
  }
  const kinds = new Set(sources.map(sourceOption));
  if (sources.length > 1 && (kinds.size > 1 || kinds.has("query"))) {
    throw usageRefusal("Several sources must all be tables, or all files.", "Put a query in quotes.");
  }
  const isMany = kinds.has("source") && (sources.length > 1 || /[*?]/.test(source?.replace(/"[^"]*"/g, "") ?? ""));
  return source === undefined || isMany ? many(call, sources) : one(call, source, sources.slice(1));
}

/** Read as a line of a definition would be, and refused in the same words. */
function optionOf(text: string): OptionValues {
  const [, typed = text, value] = /^([\w-]+)\s*[=:]\s*(.+)$/s.exec(text) ?? [];
  const name = optionNamed(typed);
  if (!name || value === undefined || sourceOptions.includes(name)) {
    const nearest = name ? "" : suggestNearest(typed, optionNames);
    throw usageRefusal(`--option does not take ${text}.`, nearest || "Give NAME=VALUE, for any option but the source.");
  }
  const yaml = `${name}: ${value}\n`;
  const read = readOptions(yaml)[name];
  if (read === undefined) parseDefinitions(yaml, { overrides: { target: "any", source: "any" } });
  return { [name]: read };
}

/** There is no definition yet to follow such advice in. */
function withOptionAdvice(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  const problems = error.problems.map((problem) => {
    const [name] = problem.code === "bad_option" ? [] : advisedOptions([problem]);
    return name ? { ...problem, fix: `${problem.fix} With define, give it as --option ${name}=VALUE.` } : problem;
  });
  throw new Refusal(problems, error.status);
}

function statedBy(flags: Flags): OptionValues {
  const stated: OptionValues = {
    target: flags.target,
    source_db: flags.sourceDb,
    key_columns: flags.key,
    updated_at: flags.updatedAt,
    event_time: flags.eventTime,
    event_order: flags.eventOrder,
    at_column: flags.atColumn,
    sheet: flags.sheet,
    rows_at: flags.rowsAt,
  } as OptionValues;
  const given = Object.fromEntries(Object.entries(stated).filter(([, value]) => value !== undefined));
  return Object.assign({}, ...(flags.option ?? []).map(optionOf), given);
}

function definitionJson(yaml: string, notes: readonly string[], path: string | undefined): object {
  const { target, source, query, file, key_columns = null } = readOptions(yaml);
  return { target, source: source ?? query ?? file?.[0] ?? null, key_columns, yaml, path: path ?? null, notes };
}

function printYaml(output: Output, yaml: string): void | Promise<void> {
  return output.write(output.terminal ? printableLines(yaml) : yaml);
}

async function one({ args, flags, output, connect, display }: Call, source: string, more: string[]): Promise<number> {
  const { save, force, encoding, adopt } = flags;
  const request = { source, more, stated: statedBy(flags), encoding, adopt };
  const made = await defineOne(await connect(), request).catch(withOptionAdvice);
  const name = save === true ? made.name : save;
  const yaml = withRelativePaths(made.yaml, name && pathToSave(expandHome(name)));
  const path = name === undefined ? undefined : saveDefinition(expandHome(name), yaml, { overwrite: force });
  const json = { ...definitionJson(yaml, made.notes, path), ...(!made.ofHistory && { source: args[0] }) };
  if (flags.json) await output.write(jsonLine(json));
  // What was suggested is there to be reviewed, also when it is saved.
  else if (name === undefined || made.notes.length > 0) await printYaml(output, yaml);
  printNotices(output, made.notes);
  if (flags.json || name === undefined) return 0;
  const { source: table, query, file } = readOptions(yaml);
  const [purpose, command] = (table ?? query ?? file) ? ["see what it would load", "plan"] : ["check it", "check"];
  const words = joinWords([command, name, ...(encoding ? ["--encoding", encoding] : [])]);
  await output.write(`${printable(`Saved ${path}. To ${purpose}: ${display ? "\\" : "yore "}${words}`)}\n`);
  return 0;
}

function refuseUnfit(flags: Flags): void {
  const single = [
    "key",
    "force",
    "adopt",
    "encoding",
    "updatedAt",
    "eventTime",
    "eventOrder",
    "atColumn",
    "sheet",
    "rowsAt",
    "option",
  ] as const;
  const unfit = [...single, ...(flags.fromDbt ? (["target", "sourceDb"] as const) : [])].find((name) => flags[name]);
  if (unfit) {
    const flag = `--${unfit.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    throw usageRefusal(`${flag} is for defining one source.`, "Leave it out, or name one table.");
  }
  if (flags.target !== undefined && !flags.target.includes("*")) {
    throw usageRefusal(
      "Each table needs a target of its own.",
      "Let a * stand for its name: --target 'dwh.*_history'.",
    );
  }
}

async function many(call: Call, patterns: readonly string[]): Promise<number> {
  const { flags, output, display } = call;
  refuseUnfit(flags);
  const { fromDbt, target, sourceDb } = flags;
  const save = typeof flags.save === "string" ? expandHome(flags.save) : flags.save;
  const options: ManyOptions = { save, target, sourceDb, each: (outcome) => printOutcome(call, outcome) };
  const context = await call.connect();
  const tables = await atSource(context, sourceDb, async (there) => {
    const found = [];
    for (const pattern of patterns) {
      const matches = await listTables(there, { pattern });
      const fix = "yore tables lists them. For files, give the ending too: '*.csv'.";
      if (matches.length === 0)
        throw new Refusal({ code: "unknown_table", cause: `No table matches ${pattern}.`, fix });
      found.push(...matches);
    }
    return found;
  });
  const outcomes = fromDbt
    ? await defineFromDbt(context, expandHome(fromDbt), options)
    : await defineMany(context, tables, options);
  const count = (status: Outcome["status"]): number => outcomes.filter((one) => one.status === status).length;
  const next =
    save === true && count("defined") > 0 ? ` To see what they would load: ${display ? "\\" : "yore "}status` : "";
  const summary = `${count("defined")} ${save ? "saved" : "defined"}, ${count("skipped")} skipped, ${count("failed")} failed.${next}\n`;
  if (save && !flags.json) await output.write(summary);
  else output.note(summary);
  return count("failed") > 0 ? 1 : 0;
}

/** Unsaved definitions are printed as one list, which is a file that yore runs. */
async function printOutcome({ output, flags }: Call, outcome: Outcome): Promise<void> {
  const { subject, status } = outcome;
  const about = (text: string): string => `${subject}: ${text}`;
  if (status === "failed") {
    output.note(problemText({ ...outcome.problem, cause: about(outcome.problem.cause) }, output));
    if (flags.json) await output.write(jsonLine({ subject, status, errors: [problemJson(outcome.problem)] }));
  } else if (status === "skipped") {
    if (flags.json) await output.write(jsonLine({ subject, status, reason: outcome.reason }));
    else output.note(`${output.style.dim(printable(`- ${about(outcome.reason)}`))}\n`);
  } else {
    const { name, yaml, notes, path } = outcome;
    const { target, key_columns } = readOptions(yaml);
    const saved = printable(`${path}  ${subject} → ${target}, by ${key_columns?.join(", ")}`);
    if (flags.json) await output.write(jsonLine({ subject, status, name, ...definitionJson(yaml, notes, path) }));
    else if (path) await output.write(folded(`${output.style.green("✓")} ${saved}\n`, output));
    else await printYaml(output, `- ${yaml.replace(/\n(?=.)/g, "\n  ")}`);
    printNotices(output, notes.map(about));
  }
}
