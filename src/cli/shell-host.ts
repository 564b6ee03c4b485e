import type { SessionStore } from "../../sessions/model.ts";
import type { Context } from "../commands/context.ts";
import type { PlanSummary } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import type { Flags, Host } from "../subcommands/subcommand.ts";
import type { Warehouse } from "../warehouse/warehouse.ts";
import type { Stdio } from "./stdio.ts";

/** A command's surroundings when it is run from a shell. */
export class ShellHost implements Host {
  readonly demo: boolean;
  private warehouse: Warehouse | undefined;

  constructor(
    readonly output: Stdio,
    readonly store: SessionStore,
    readonly signal: AbortSignal,
    private readonly flags: Flags,
  ) {
    this.demo = flags.db === "demo";
  }

  get canAsk(): boolean {
    return process.stderr.isTTY === true && process.stdin.isTTY === true;
  }

  async connect(): Promise<Context> {
    const { signal, store, output } = this;
    this.warehouse ??= await this.open().catch((error: unknown) => this.openWithPassword(error));
    const { warehouse } = this;
    store.setConnection(warehouse.info.address);
    const confirm = async (summary: PlanSummary): Promise<boolean> => {
      output.progress.stop();
      const { askToWrite, onTerminal } = await import("./ask.ts");
      return onTerminal((terminal) => askToWrite(terminal, summary, warehouse.info.label, signal));
    };
    return { warehouse, signal, recorder: store, progress: (step) => output.progress.step(step), confirm };
  }

  async close(): Promise<void> {
    this.output.progress.stop();
    // What has been printed is the outcome; a connection that is already broken does not change it.
    const closing = this.warehouse?.close().catch(() => {});
    this.store.close();
    await closing;
  }

  private async open(password?: string): Promise<Warehouse> {
    const { connect } = await import("../commands/connect.ts");
    const { db, reset } = this.flags;
    return connect({ db, reset, password, signal: this.signal, progress: (step) => this.output.progress.step(step) });
  }

  private async openWithPassword(error: unknown): Promise<Warehouse> {
    if (!(error instanceof Refusal && error.has("password_required") && this.canAsk)) throw error;
    this.output.progress.stop();
    const { askPassword, onTerminal } = await import("./ask.ts");
    return this.open(await onTerminal((terminal) => askPassword(terminal, this.signal)));
  }
}
