import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { distance } from "fastest-levenshtein";
import type { Context } from "../commands/context.ts";
import { wroteText } from "../commands/export.ts";
import { runStatement } from "../commands/sql.ts";
import type { Output } from "../format/output.ts";
import { json } from "../subcommands/options.ts";
import { parseArguments, usageRefusal } from "../subcommands/parse.ts";
import { printNotices, printRefusal } from "../subcommands/print.ts";
import { printList } from "../subcommands/print-rows.ts";
import { dataFormat, RowPrinter } from "../subcommands/row-printer.ts";
import type { Host, Subcommand } from "../subcommands/subcommand.ts";
import { subcommands } from "../subcommands/table.ts";
import { printable, printableLines } from "../text/cell.ts";
import { expandHome } from "../text/expand-home.ts";
import { suggestNearest } from "../text/nearest.ts";
import { reasonOf } from "../text/system-reason.ts";
import { formatDuration } from "../text/time.ts";
import { splitWords } from "../text/words.ts";
import { parseTablePattern } from "../warehouse/catalog/table-pattern.ts";
import type { Warehouse } from "../warehouse/warehouse.ts";
import { Completer } from "./complete.ts";
import { copy, type Running } from "./copy.ts";
import type { Completion } from "./editor-state.ts";
import { replHelp } from "./help.ts";
import { metaCommands } from "./meta-commands.ts";
import { inOwnSession } from "./own-session.ts";
import { type ReplOutput, type ResultFormat, Results } from "./results.ts";
import { runLines } from "./run-lines.ts";
import { parseScript, type Step } from "./script.ts";
import { initialSettings, type Settings } from "./settings.ts";

export interface ReplOptions extends Pick<Host, "store" | "onReceipt"> {
  /** False for a script, where nobody can answer a question or use an editor. */
  readonly interactive?: boolean;
  /** `--json`, `--csv` or `--raw` for every result. */
  readonly format?: ResultFormat;
}

export interface ReplResult {
  readonly ok: boolean;
  readonly quit?: true;
  /** Text to open in the user's editor, and then to put at the prompt. */
  readonly edit?: string;
  /** The last result did not fit the pane. */
  readonly overflowed?: boolean;
}

const deepestFile = 16;

const schemasSql = `SELECT nspname AS name, pg_catalog.pg_get_userbyid(nspowner) AS owner,
    (SELECT count(*) FROM pg_catalog.pg_class WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'v', 'm', 'f')) AS tables,
    pg_catalog.obj_description(n.oid, 'pg_namespace') AS comment
  FROM pg_catalog.pg_namespace n
  WHERE nspname LIKE $1 AND ($1 <> '%' OR nspname !~ '^(pg_|information_schema$)') ORDER BY 1`;

/** All of the REPL but its terminal, which is the workbench's pane or `yore repl`. */
export class Repl {
  private readonly settings: Settings = initialSettings();
  private readonly completer: Completer = new Completer();
  readonly results: Results;
  private lastSql: string = "";
  private warehouse: Warehouse | undefined;
  private session: number | undefined;
  /** How many files of `\i` are running, one inside the other. */
  private depth: number = 0;

  constructor(private readonly options: ReplOptions) {
    this.results = new Results(this.settings, options.format ?? {}, options.interactive !== false);
  }

  get mayWrite(): boolean {
    return this.settings.write;
  }

  /** As in psql, `*` marks an open transaction and `!` a failed one. */
  prompt(warehouse: Warehouse): string {
    this.follow(warehouse);
    const state = { idle: "", open: " *tx", failed: " !tx" }[warehouse.replTransaction()];
    return `${printable(warehouse.info.database)}${this.settings.write ? " [write]" : ""}${state}${this.results.file ? ` >${printable(this.results.file)}` : ""}> `;
  }

  complete(context: Context, text: string, cursor: number): Promise<Completion> {
    this.follow(context.warehouse);
    return this.completer.complete(inOwnSession(context), text, cursor);
  }

  /** Runs each statement and command in turn, up to the first that fails. It prints its own errors and never throws. */
  async run(context: Context, text: string, output: ReplOutput): Promise<ReplResult> {
    this.follow(context.warehouse);
    const earlier = this.results.last;
    try {
      const { steps, unfinished } = parseScript(text);
      const all: Step[] = unfinished === "" ? [...steps] : [...steps, { kind: "sql", text: unfinished }];
      if (all.length > 0 && this.depth === 0) this.options.store.recordCommand(text.trim());
      for (const step of all) {
        const result = await (step.kind === "sql"
          ? this.sql(context, step.text, output)
          : this.command(context, step, output));
        if (!result.ok || result.quit || result.edit !== undefined) return result;
      }
      return { ok: true, overflowed: this.results.last !== earlier && this.results.last?.overflowed };
    } catch (error) {
      await printRefusal(output, error, this.options.format ?? {});
      return { ok: false };
    }
  }

  /** Leave to write is given for one warehouse. */
  private follow(warehouse: Warehouse): void {
    if (warehouse === this.warehouse) return;
    this.warehouse = warehouse;
    this.session = undefined;
    this.results.last = undefined;
    this.settings.write = false;
    this.completer.forget();
  }

  private running(output: Output): Omit<Running, "sql"> {
    return { mayWrite: this.settings.write, onNotice: (text) => output.note(`${printableLines(text)}\n`) };
  }

  private async sql(context: Context, sql: string, output: ReplOutput): Promise<ReplResult> {
    const printing = this.results.printing(output, this.settings.write ? undefined : sql);
    const started = performance.now();
    let printer: RowPrinter | undefined;
    this.lastSql = `${sql}${/--.*$/.test(sql) ? "\n" : ""};`;
    this.completer.forget();
    context.progress("Running the statement");
    const { tag, all, session } = await runStatement(context, {
      sql,
      ...this.running(output),
      onBatch: async ({ fields, rows }) => {
        if (fields.length === 0) return true;
        printer ??= await RowPrinter.start(printing, fields);
        await printer.add(rows);
        if (printer.full) context.progress("Reading the rest of the rows");
        return !printer.full;
      },
    });
    await printer?.end(all);
    if (tag !== "") await (dataFormat(printing.flags) ? output.note(`${tag}\n`) : output.write(`${tag}\n`));
    if (this.settings.timing)
      output.note(`${output.style.dim(`Time: ${formatDuration(performance.now() - started)}`)}\n`);
    if ((this.session ?? session) !== session) {
      printNotices(output, ["That ran on a new connection, without the old one's settings and temporary tables."]);
    }
    this.session = session;
    return { ok: true };
  }

  private async command(
    context: Context,
    step: Extract<Step, { kind: "command" }>,
    output: ReplOutput,
  ): Promise<ReplResult> {
    const { rest, pending } = step;
    const name = step.name.replace(/^(d[tn]?)\+$/, "$1");
    if (name === "q" || name === "quit") return { ok: true, quit: true };
    if (name === "g" && rest === "") return this.sql(context, pending || this.lastSql, output);
    if (name === "e" && rest === "" && this.options.interactive !== false)
      return { ok: true, edit: pending || this.lastSql };
    if (name === "g" || name === "e")
      throw usageRefusal(`\\${name} cannot be used this way.`, "See \\? for what it does.");
    if (pending !== "")
      throw usageRefusal(`The SQL before \\${name} has no semicolon, so neither was run.`, "End it with one.");
    if (name === "?" || name === "help") {
      const asked = subcommands.find((command) => command.name === rest.replace(/^\\/, ""));
      if (asked) return this.subcommand(context, asked, "--help", output);
      await output.write(replHelp(output.style));
      return { ok: true };
    }
    if (name === "i") return this.include(context, onePath(name, rest), output);
    const say = (text: string): void => output.note(`${printable(text)}\n`);
    const { results } = this;
    if (name === "dn") await this.listSchemas(context, rest, output);
    else if (name === "copy") await copy(context, rest, this.running(output), results.printing(output).output);
    else if (name === "o") say(await results.redirect(rest === "" ? undefined : onePath(name, rest)));
    else if (name === "export") say(wroteText(await results.export(context, onePath(name, rest)), onePath(name, rest)));
    else {
      const { set, choices } = metaCommands.find((command) => command.name === name) ?? {};
      if (!set) return this.subcommand(context, findSubcommand(name, rest), rest, output);
      const word = rest.toLowerCase();
      if (word !== "" && choices && !choices.includes(word)) {
        throw usageRefusal(`\\${name} does not take ${rest}.`, `Give ${choices.join(" or ")}.`);
      }
      say(set(this.settings, word, context.warehouse));
    }
    return { ok: true };
  }

  private async listSchemas(context: Context, pattern: string, output: ReplOutput): Promise<void> {
    const { warehouse, signal } = inOwnSession(context);
    const { name } = parseTablePattern(pattern);
    await printList(
      this.results.printing(output),
      await warehouse.use("browse", signal, (db) => db.query(schemasSql, [name])),
    );
  }

  /** As in psql, a `\q` in the file ends only the file. */
  private async include(context: Context, path: string, output: ReplOutput): Promise<ReplResult> {
    if (this.depth >= deepestFile) {
      throw usageRefusal(`Files run each other more than ${deepestFile} deep.`, `See whether ${path} runs itself.`);
    }
    const bytes = await readFile(expandHome(path)).catch((error: unknown) => {
      throw usageRefusal(`Cannot read ${path}: ${reasonOf(error)}.`, "Give the path of a file of SQL.");
    });
    const script = { input: Readable.from([bytes], { objectMode: false }), name: path, signal: context.signal };
    // No grid opens in the middle of a file.
    const inFile = output.paneHeight === undefined ? output : { ...output, paneHeight: undefined };
    this.depth++;
    return {
      ok: await runLines(script, (text) => this.run(context, text, inFile), output).finally(() => this.depth--),
    };
  }

  private async subcommand(
    context: Context,
    command: Subcommand,
    line: string,
    output: ReplOutput,
  ): Promise<ReplResult> {
    const { store, interactive = true, onReceipt } = this.options;
    const startsWithTable = /^<(table|source)>|\[pattern\]/.test(Object.keys(command.args)[0] ?? "");
    const words = splitWords(line, startsWithTable ? 0 : undefined);
    const parsed = parseArguments(command, words, { prefix: "\\", shared: [json], width: output.width });
    if ("help" in parsed) {
      await output.write(parsed.help);
      return { ok: true };
    }
    // What a command asks about must be seen, so it never goes to the file of \o.
    const asks = command.options.some(({ flags }) => flags.includes("--yes"));
    const printing = asks ? this.results.onTerminal(output) : this.results.printing(output);
    const flags = dataFormat(parsed.flags) ? parsed.flags : { ...printing.flags, ...parsed.flags };
    const host = { ...printing, store, canAsk: interactive, demo: context.warehouse.info.embedded };
    // A definition has to mean the same here as in a scheduler, so only these two follow the REPL's settings.
    const isCatalog = command.name === "tables" || command.name === "describe";
    const connect = async (): Promise<Context> => (isCatalog ? inOwnSession(context) : context);
    this.completer.forget();
    try {
      const run = await command.load();
      return { ok: (await run({ ...host, onReceipt, connect, args: parsed.args, flags })) !== 1 };
    } catch (error) {
      await printRefusal(output, error, flags);
      return { ok: false };
    }
  }
}

function findSubcommand(typed: string, rest: string): Subcommand {
  const lists = typed === "dt" || (typed === "d" && (rest === "" || /^[^"]*[*?]/.test(rest)));
  const name = lists ? "tables" : typed === "d" ? "describe" : typed;
  const found = subcommands.find((command) => command.name === name);
  if (found) return found;
  const names = [...subcommands, ...metaCommands].map((command) => command.name);
  // Any short name is a letter or two away from some other.
  const slips = typed.length < 3 ? 0 : typed.length < 6 ? 1 : 2;
  const isClose = (known: string): boolean =>
    distance(typed.toLowerCase().slice(0, 40), known) <= slips || (slips > 0 && known.startsWith(typed));
  const suggestion = suggestNearest(
    `\\${typed}`.slice(0, 40),
    names.filter(isClose).map((known) => `\\${known}`),
  );
  throw usageRefusal(`There is no command \\${typed}.`, `${suggestion} \\? lists them all.`.trimStart());
}

function onePath(command: string, rest: string): string {
  const [path, ...more] = splitWords(rest);
  if (path && more.length === 0) return path;
  throw usageRefusal(`\\${command} takes one file.`, "Give its name, in quotes if that has a space.");
}
