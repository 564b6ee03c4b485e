import { cancelled, connectionLost } from "../interruptions.ts";
import type { Connection, Lane, Warehouse, WarehouseInfo } from "../warehouse.ts";
import { LaneConnection } from "./lane-connection.ts";
import type { Link, TransactionState } from "./link.ts";
import type { Server } from "./server.ts";
import { SharedSession } from "./shared-session.ts";
import { Turns } from "./turns.ts";

const BROWSE_TIMEOUT_SECONDS = 30;
/** A link that has been silent for longer may have been dropped by a firewall, or slept through. */
const TRUSTED_SILENCE_MS = 5000;

interface Seat {
  readonly turns: Turns;
  link?: Link;
}

/** Connects once, which proves the login. That link goes to the first lane used; the others connect when needed. */
export async function openWarehouse(server: Server, signal: AbortSignal): Promise<Warehouse> {
  try {
    const first = await server.open(signal);
    return new LaneWarehouse(server, first.serverVersion, first);
  } catch (error) {
    await server.close?.();
    throw error;
  }
}

class LaneWarehouse implements Warehouse {
  readonly info: WarehouseInfo;
  private readonly server: Server;
  private readonly seats = new Map<Lane, Seat>();
  private readonly shared: SharedSession | undefined;
  private readonly running = new Map<AbortController, Promise<unknown>>();
  private spare: Link | undefined;
  private closed = false;

  constructor(server: Server, serverVersion: number, first?: Link) {
    const { user, database, embedded } = server.identity;
    this.info = { ...server.identity, label: `${user}@${database}`, serverVersion };
    this.server = server;
    this.spare = first;
    this.shared = embedded ? new SharedSession() : undefined;
  }

  async use<T>(lane: Lane, signal: AbortSignal, work: (db: Connection) => Promise<T>): Promise<T> {
    if (this.closed || signal.aborted) throw cancelled();
    const stop = new AbortController();
    const onAbort = (): void => stop.abort();
    signal.addEventListener("abort", onAbort);
    const done = this.seat(lane).turns.take(() => this.runOn(lane, stop.signal, work), stop.signal);
    this.running.set(stop, done);
    try {
      return await done;
    } finally {
      this.running.delete(stop);
      signal.removeEventListener("abort", onAbort);
    }
  }

  replTransaction(): TransactionState {
    const { link } = this.seat("repl");
    return !link || link.lost || this.shared?.replIsIn === false ? "idle" : link.transaction;
  }

  sibling(): Warehouse | undefined {
    return this.shared ? undefined : new LaneWarehouse(this.server, this.info.serverVersion);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const stop of this.running.keys()) stop.abort();
    await Promise.allSettled(this.running.values());
    const links = [this.spare, ...[...this.seats.values()].map((seat) => seat.link)];
    await Promise.all(links.map((link) => link?.close()));
    await this.server.close?.();
  }

  private seat(lane: Lane): Seat {
    const key = this.shared ? "repl" : lane;
    const seat = this.seats.get(key) ?? { turns: new Turns() };
    this.seats.set(key, seat);
    return seat;
  }

  private async runOn<T>(lane: Lane, signal: AbortSignal, work: (db: Connection) => Promise<T>): Promise<T> {
    const seat = this.seat(lane);
    const link = await this.liveLink(seat, signal);
    await this.shared?.switchTo(lane, link);
    const timeoutSeconds = lane === "browse" && !this.shared ? BROWSE_TIMEOUT_SECONDS : undefined;
    try {
      return await work(new LaneConnection(link, signal, { timeoutSeconds, canCopy: !this.shared }));
    } finally {
      link.onNotice = undefined;
      if (lane !== "repl" && link.transaction !== "idle") await link.runOrDrop("ROLLBACK");
      if (link.lost) seat.link = undefined;
    }
  }

  private async liveLink(seat: Seat, signal: AbortSignal): Promise<Link> {
    const old = seat.link ?? this.spare;
    if (old === this.spare) this.spare = undefined;
    seat.link = old;
    if (old && !this.shared && Date.now() - old.lastHeard > TRUSTED_SILENCE_MS) await old.runOrDrop("");
    if (old && !old.lost) return old;
    seat.link = undefined;
    // The next statement was meant for that transaction, and must not run outside it.
    if (old?.lost && old.transaction !== "idle") throw connectionLost(old.lost);
    seat.link = await this.server.open(signal);
    return seat.link;
  }
}
