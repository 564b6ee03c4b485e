import { appendFile, writeFile } from "node:fs/promises";
import type { Context } from "../commands/context.ts";
import { exportBatches, exportFormat, exportRows, fileRefusal, formatOfEnding } from "../commands/export.ts";
import type { Output } from "../format/output.ts";
import { plain } from "../format/style.ts";
import { usageRefusal } from "../subcommands/parse.ts";
import type { Display, HeldRows, Printing } from "../subcommands/row-printer.ts";
import type { Flags } from "../subcommands/subcommand.ts";
import { counted } from "../text/count.ts";
import { expandHome } from "../text/expand-home.ts";
import { joinWords } from "../text/words.ts";
import { batchesOf } from "./copy.ts";
import type { Settings } from "./settings.ts";

/** `paneHeight` is given where a result that does not fit can open in a grid. */
export type ReplOutput = Output & Pick<Display, "paneHeight">;

export type ResultFormat = Pick<Flags, "json" | "csv" | "raw">;

/** Where a REPL's results go, and the last of them. */
export class Results {
  /** With the statement that gave it, if that can safely run again. */
  last: (HeldRows & { readonly sql: string | undefined }) | undefined;
  /** The file of `\o`, which takes results in place of the terminal. */
  file: string | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly format: ResultFormat,
    private readonly interactive: boolean,
  ) {}

  /** For results that the user must see, whatever `\o` says. */
  onTerminal(output: ReplOutput, sql?: string): Required<Printing> {
    const { expanded, rowLimit } = this.settings;
    const display: Display = {
      expanded,
      rowLimit: this.interactive ? rowLimit : Number.POSITIVE_INFINITY,
      paneHeight: output.paneHeight,
      keep: (rows) => {
        this.last = { ...rows, sql };
      },
    };
    return { output, display, flags: this.format };
  }

  printing(output: ReplOutput, sql?: string): Required<Printing> {
    const { file } = this;
    if (file === undefined) return this.onTerminal(output, sql);
    const toFile: Output = {
      terminal: false,
      width: Number.POSITIVE_INFINITY,
      style: plain,
      write: (text) => appendFile(expandHome(file), text).catch(failedToWrite(file)),
      note: (text) => output.note(text),
    };
    const { display, flags } = this.onTerminal(toFile, sql);
    const format = formatOfEnding(file);
    const byEnding = format === "json" ? { json: true } : { csv: true, raw: flags.raw };
    return {
      output: toFile,
      display: { ...display, rowLimit: Number.POSITIVE_INFINITY },
      flags: format ? byEnding : flags,
    };
  }

  /** As in psql, the file is emptied now, and each result is added to it. */
  async redirect(file: string | undefined): Promise<string> {
    if (file?.startsWith("|")) throw usageRefusal("\\o runs no programs.", "Give it a file's name.");
    if (file && ["xlsx", "html"].includes(formatOfEnding(file) ?? "")) {
      throw usageRefusal(`${file} can hold only one result.`, `Use \\export ${joinWords([file])} after the query.`);
    }
    if (file) await writeFile(expandHome(file), "").catch(failedToWrite(file));
    this.file = file;
    return file ? `Results go to ${file}, until \\o alone.` : "Results are shown here.";
  }

  /** Rows past those that were kept are read again, which only a statement that ran read-only allows. */
  export(context: Context, path: string, raw: boolean = this.format.raw ?? false): Promise<number> {
    const { last } = this;
    if (!last) throw usageRefusal("There is no result to export yet.", "Run a query first.");
    if (last.whole) return exportRows(context, last, path, { raw });
    if (last.sql === undefined || this.settings.write) {
      const fix = "Give a command --out FILE. For SQL that is safe to run again, use \\copy (…) to FILE.";
      throw usageRefusal(`Only the first ${counted(last.rows.length, "row")} of that result were kept.`, fix);
    }
    const batches = batchesOf(context, { sql: last.sql, mayWrite: false, onNotice() {} });
    return exportBatches(context, batches, path, exportFormat(path, raw));
  }
}

function failedToWrite(path: string): (error: unknown) => never {
  return (error) => {
    throw fileRefusal(error, path);
  };
}
