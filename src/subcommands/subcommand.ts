import type { SessionStore } from "../../sessions/model.ts";
import type { Context } from "../commands/context.ts";
import type { Output } from "../format/output.ts";
import type { Expanded } from "../format/row-text.ts";
import type { LoadOptions, Receipt } from "../history/index.ts";
import type { AskingFlags } from "./table/asking.ts";
import type { DefiningFlags } from "./table/defining.ts";
import type { LoadingFlags } from "./table/loading.ts";
import type { MendingFlags } from "./table/mending.ts";

/** Every option of every command, as parsed. */
export interface Flags extends LoadOptions, DefiningFlags, LoadingFlags, AskingFlags, MendingFlags {
  readonly db?: string;
  readonly json?: boolean;
  readonly csv?: boolean;
  readonly raw?: boolean;
  readonly target?: string;
  readonly source?: string;
  readonly file?: readonly string[];
  readonly encoding?: string;
  readonly perValue?: boolean;
  readonly key?: readonly string[];
  readonly out?: string;
  readonly yes?: boolean;
  readonly force?: boolean;
  readonly limit?: number;
  readonly search?: string;
  readonly clear?: boolean;
  readonly reset?: boolean;
  readonly nextDay?: boolean;
}

/** What a command needs of the place where it runs: a shell, or a REPL. */
export interface Host {
  readonly output: Output;
  readonly store: SessionStore;
  /** Someone is there to answer `confirm`. */
  readonly canAsk: boolean;
  /** The warehouse is the practice one, whose definitions need no files. */
  readonly demo: boolean;
  /** How a REPL wants rows drawn. */
  readonly display?: { readonly expanded: Expanded; readonly rowLimit: number };
  connect(): Promise<Context>;
  /** Told of each run. */
  onReceipt?(receipt: Receipt): void;
}

export interface Call extends Host {
  readonly args: readonly string[];
  readonly flags: Flags;
  /** Set while the command works on one of several definitions. */
  readonly name?: string;
}

/** Prints its result and returns the exit code, or throws a refusal. */
export type Handler = (call: Call) => Promise<number>;

export interface OptionSpec {
  /** `-y, --yes` or `--at <time>` */
  readonly flags: string;
  readonly meaning: string;
  /** Throws an Error that says what it expected. */
  parse?(text: string, earlier: unknown): unknown;
}

/** How a command is typed. */
export interface Syntax {
  readonly name: string;
  readonly summary: string;
  /** `<def>` or `[pattern]`, to its meaning. */
  readonly args: Readonly<Record<string, string>>;
  readonly options: readonly OptionSpec[];
  /** What follows the command's name. */
  readonly examples: readonly string[];
}

export interface Subcommand extends Syntax {
  /** It keeps no session of its own in the store. */
  readonly unrecorded?: boolean;
  /** Loads the handler, so that starting one command does not pay for the others. */
  load(): Promise<Handler>;
}
