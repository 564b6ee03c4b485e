import type { Context } from "../commands/context.ts";
import { runStatement } from "../commands/sql.ts";
import type { Output } from "../format/output.ts";
import { json } from "../subcommands/options.ts";
import { parseArguments, usageRefusal } from "../subcommands/parse.ts";
import { printNotices, printRefusal } from "../subcommands/print.ts";
import { dataFormat, RowPrinter } from "../subcommands/row-printer.ts";
import type { Flags, Host, Subcommand } from "../subcommands/subcommand.ts";
import { subcommands } from "../subcommands/table.ts";
import { printable, printableLines } from "../text/cell.ts";
import { suggestNearest } from "../text/nearest.ts";
import { formatDuration } from "../text/time.ts";
import { splitWords } from "../text/words.ts";
import type { Warehouse } from "../warehouse/warehouse.ts";
import { Completer } from "./complete.ts";
import type { Completion } from "./editor-state.ts";
import { replHelp } from "./help.ts";
import { metaCommands } from "./meta-commands.ts";
import { inOwnSession } from "./own-session.ts";
import { parseScript, type Step } from "./script.ts";
import { initialSettings, type Settings } from "./settings.ts";

export interface ReplOptions extends Pick<Host, "store" | "onReceipt"> {
  /** False for a script, where nobody can answer a question or use an editor. */
  readonly interactive?: boolean;
  /** `--json`, `--csv` or `--raw` for every result. */
  readonly format?: Pick<Flags, "json" | "csv" | "raw">;
}

export interface ReplResult {
  readonly ok: boolean;
  readonly quit?: true;
  /** Text to open in the user's editor, and then to put at the prompt. */
  readonly edit?: string;
}

/** All of the REPL but its terminal, which is the workbench's pane or `yore repl`. */
export class Repl {
  private readonly settings: Settings = initialSettings();
  private readonly completer: Completer = new Completer();
  private lastSql: string = "";
  private warehouse: Warehouse | undefined;
  private session: number | undefined;

  constructor(private readonly options: ReplOptions) {}

  get mayWrite(): boolean {
    return this.settings.write;
  }

  /** As in psql, `*` marks an open transaction and `!` a failed one. */
  prompt(warehouse: Warehouse): string {
    this.follow(warehouse);
    const state = { idle: "", open: " *tx", failed: " !tx" }[warehouse.replTransaction()];
    return `${printable(warehouse.info.database)}${this.settings.write ? " [write]" : ""}${state}> `;
  }

  complete(context: Context, text: string, cursor: number): Promise<Completion> {
    this.follow(context.warehouse);
    return this.completer.complete(inOwnSession(context), text, cursor);
  }

  /** Runs each statement and command in turn, up to the first that fails. It prints its own errors and never throws. */
  async run(context: Context, text: string, output: Output): Promise<ReplResult> {
    this.follow(context.warehouse);
    try {
      const { steps, unfinished } = parseScript(text);
      const all: Step[] = unfinished === "" ? [...steps] : [...steps, { kind: "sql", text: unfinished }];
      if (all.length > 0) this.options.store.recordCommand(text.trim());
      for (const step of all) {
        const result = await (step.kind === "sql"
          ? this.sql(context, step.text, output)
          : this.command(context, step, output));
        if (!result.ok || result.quit || result.edit !== undefined) return result;
      }
      return { ok: true };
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
    this.settings.write = false;
    this.completer.forget();
  }

  private display(): NonNullable<Host["display"]> {
    const { expanded, rowLimit } = this.settings;
    return { expanded, rowLimit: this.options.interactive === false ? Number.POSITIVE_INFINITY : rowLimit };
  }

  private async sql(context: Context, sql: string, output: Output): Promise<ReplResult> {
    const flags = this.options.format ?? {};
    const started = performance.now();
    let printer: RowPrinter | undefined;
    this.lastSql = `${sql}${/--.*$/.test(sql) ? "\n" : ""};`;
    this.completer.forget();
    context.progress("Running the statement");
    const { tag, all, session } = await runStatement(context, {
      sql,
      mayWrite: this.settings.write,
      onNotice: (text) => output.note(`${printableLines(text)}\n`),
      onBatch: async ({ fields, rows }) => {
        if (fields.length === 0) return true;
        printer ??= await RowPrinter.start({ output, flags, display: this.display() }, fields);
        await printer.add(rows);
        if (printer.full) context.progress("Reading the rest of the rows");
        return !printer.full;
      },
    });
    await printer?.end(all);
    if (tag !== "") await (dataFormat(flags) ? output.note(`${tag}\n`) : output.write(`${tag}\n`));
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
    output: Output,
  ): Promise<ReplResult> {
    const { rest, pending } = step;
    const name = step.name.replace(/^(dt?)\+$/, "$1");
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
    const { set, choices } = metaCommands.find((command) => command.name === name) ?? {};
    if (!set) return this.subcommand(context, findSubcommand(name, rest), rest, output);
    const word = rest.toLowerCase();
    if (word !== "" && choices && !choices.includes(word)) {
      throw usageRefusal(`\\${name} does not take ${rest}.`, `Give ${choices.join(" or ")}.`);
    }
    output.note(`${printable(set(this.settings, word, context.warehouse))}\n`);
    return { ok: true };
  }

  private async subcommand(context: Context, command: Subcommand, line: string, output: Output): Promise<ReplResult> {
    const { store, interactive = true, format, onReceipt } = this.options;
    const startsWithTable = /^<(table|source)>|\[pattern\]/.test(Object.keys(command.args)[0] ?? "");
    const words = splitWords(line, startsWithTable ? 0 : undefined);
    const parsed = parseArguments(command, words, { prefix: "\\", shared: [json], width: output.width });
    if ("help" in parsed) {
      await output.write(parsed.help);
      return { ok: true };
    }
    const flags = dataFormat(parsed.flags) ? parsed.flags : { ...format, ...parsed.flags };
    const host = { output, store, canAsk: interactive, demo: context.warehouse.info.embedded, display: this.display() };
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
  const names = [...subcommands, ...metaCommands].map((command) => `\\${command.name}`);
  throw usageRefusal(
    `There is no command \\${typed}.`,
    `${suggestNearest(`\\${typed}`.slice(0, 40), names)} \\? lists them all.`,
  );
}
