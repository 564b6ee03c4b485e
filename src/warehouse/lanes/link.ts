import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { cancelled, connectionLost } from "../interruptions.ts";
import { Turns } from "./turns.ts";

export type TransactionState = "idle" | "open" | "failed";

/** Asks the server to stop the running statement. It never throws, and settles once the request can do no more. */
export type Cancel = (link: Link) => Promise<void>;

/** How long a server may take over something that needs no work, before its connection counts as dead. */
export const PATIENCE_MS = 3000;
const CANCEL_AGAIN_MS = 200;
/** Where only dropping the link stops a statement, a short one may finish first: temporary tables go with the link. */
const GRACE_MS = 1000;
const STATES: Readonly<Record<string, TransactionState>> = { I: "idle", T: "open", E: "failed" };

let linksOpened = 0;

/** One server session: runs one exchange at a time, cancels it on an abort, and knows when it is dead. */
export class Link {
  readonly session: number = ++linksOpened;
  readonly client: pg.Client;
  serverVersion = 0;
  transaction: TransactionState = "idle";
  /** Why the link is dead. */
  lost: string | undefined;
  lastHeard = 0;
  onNotice: ((text: string) => void) | undefined;
  private readonly cancel: Cancel | undefined;
  private readonly turns = new Turns();
  private onError: (error: Error) => void = () => {};
  private onReady: () => void = () => {};

  constructor(config: pg.ClientConfig, cancel?: Cancel) {
    this.cancel = cancel;
    // pg's own parsers drop microseconds, shift dates and round numbers.
    this.client = new pg.Client({ ...config, types: { getTypeParser: () => String } as pg.CustomTypesConfig });
    this.client.on("error", (error) => this.destroy(error.message));
    this.client.on("notice", ({ severity, message }) => this.onNotice?.(`${severity}: ${message}`));
    const { connection } = this.client;
    connection.once(config.ssl ? "sslconnect" : "connect", () => containParser(connection.stream));
    connection.on("errorMessage", (error: Error) => this.onError(error));
    connection.on("readyForQuery", ({ status }: { status: string }) => {
      this.transaction = STATES[status] ?? "idle";
      this.lastHeard = Date.now();
      this.onReady();
    });
    connection.on("parameterStatus", (status: { parameterName: string; parameterValue: string }) => {
      if (status.parameterName === "server_version") this.serverVersion = versionNumber(status.parameterValue);
    });
  }

  /** Throws the server's own error for a rejected statement, and a refusal for a cancel or a lost connection. */
  run<T>(exchange: (client: pg.Client) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.turns.take(async () => {
      if (this.lost) throw connectionLost(this.lost);
      const finished = new AbortController();
      let cancelling: Promise<void> | undefined;
      const onAbort = (): void => {
        cancelling = this.cancelUntil(finished.signal);
      };
      signal?.addEventListener("abort", onAbort);
      try {
        return await this.complete(exchange);
      } catch (error) {
        if (signal?.aborted) throw cancelled();
        if (this.lost) throw connectionLost(error instanceof pg.DatabaseError ? error.message : this.lost);
        throw error;
      } finally {
        signal?.removeEventListener("abort", onAbort);
        if (cancelling) finished.abort();
        // A request still on its way would hit the next statement.
        await cancelling;
      }
    }, signal);
  }

  /** Runs SQL that needs little work of the server, and drops the link if it fails or no answer comes. */
  async runOrDrop(sql: string, patience: number = PATIENCE_MS): Promise<void> {
    const timer = setTimeout(() => this.destroy("the server does not answer"), patience);
    await this.run((client) => client.query(sql)).catch((error: Error) => this.destroy(error.message));
    clearTimeout(timer);
  }

  destroy(reason: string): void {
    this.lost ??= reason;
    this.client.connection.stream.destroy();
    this.onError(new Error(reason));
    this.onReady();
  }

  async close(): Promise<void> {
    if (this.lost) return;
    this.lost = "it was closed";
    const timer = setTimeout(() => this.client.connection.stream.destroy(), PATIENCE_MS);
    await this.client.end();
    clearTimeout(timer);
    this.destroy(this.lost);
  }

  /**
   * pg reports an error before the server has said what became of the transaction, or hung up; and pg-cursor misses
   * an error at commit. So both the error and the end of the exchange are taken from the connection itself.
   */
  private async complete<T>(exchange: (client: pg.Client) => Promise<T>): Promise<T> {
    const ready = new Promise<void>((resolve) => {
      this.onReady = resolve;
    });
    try {
      return await new Promise<T>((resolve, reject) => {
        this.onError = reject;
        exchange(this.client).then(resolve, reject);
      });
    } finally {
      // An exchange that failed before it sent anything gets no answer.
      if (!(this.client as { readyForQuery?: boolean }).readyForQuery) await ready;
    }
  }

  /** The server ignores a request that overtakes its statement, so it is repeated. */
  private async cancelUntil(finished: AbortSignal): Promise<void> {
    const timer = setTimeout(() => this.destroy("a statement would not stop"), this.cancel ? PATIENCE_MS : GRACE_MS);
    while (!finished.aborted && !this.lost) {
      await this.cancel?.(this);
      await delay(CANCEL_AGAIN_MS, undefined, { signal: finished }).catch(() => {});
    }
    clearTimeout(timer);
  }
}

/** pg throws out of the socket's listener on a message it cannot read, such as a request for a Kerberos login. */
function containParser(stream: Duplex): void {
  for (const parse of stream.listeners("data") as ((bytes: Buffer) => void)[]) {
    stream.off("data", parse).on("data", (bytes: Buffer) => {
      try {
        parse(bytes);
      } catch (error) {
        stream.destroy(error as Error);
      }
    });
  }
}

/** "15.4 (Debian 15.4-1)" as 150004. */
function versionNumber(version: string): number {
  const [, major, minor] = /^(\d+)(?:\.(\d+))?/.exec(version) ?? [];
  return Number(major ?? 0) * 10000 + Number(minor ?? 0);
}
