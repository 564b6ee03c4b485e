import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../refusal.ts";
import { cancelled } from "../interruptions.ts";
import { Link } from "../lanes/link.ts";
import type { Server } from "../lanes/server.ts";
import { lockFolder } from "./folder-lock.ts";
import { unpackFolder } from "./seed.ts";
import { WorkerSocket } from "./worker-socket.ts";

/** Names the major version of PGlite's PostgreSQL, since no other can read the files. */
const FORMAT = "1 postgresql-19\n";
const RESET = "Start it afresh with: yore demo --reset";

interface EmbeddedOptions {
  readonly reset: boolean;
  readonly lock?: typeof lockFolder;
}

/** PGlite on a folder, which stays locked until the server is closed. It serves one link at a time. */
export function embeddedServer(folder: string, { reset, lock = lockFolder }: EmbeddedOptions): Server {
  const unlock = lock(folder);
  const data = join(folder, "data");
  // Written after the first start, so a folder without it holds at most a half-made server.
  const formatFile = join(folder, "format");
  if (reset) rmSync(formatFile, { force: true });
  let socket: WorkerSocket | undefined;

  async function open(signal: AbortSignal): Promise<Link> {
    await socket?.stopped;
    if (signal.aborted) throw cancelled();
    const isNew = !existsSync(formatFile);
    if (isNew) startAfresh(data);
    else if (readFileSync(formatFile, "utf8") !== FORMAT) {
      const cause = "The practice warehouse was made by another version of yore.";
      throw new Refusal({ code: "demo_format", cause, fix: RESET });
    }
    socket = new WorkerSocket(data);
    const link = await start(socket, signal);
    if (isNew) writeFileSync(formatFile, FORMAT);
    return link;
  }

  async function close(): Promise<void> {
    await socket?.destroy().stopped;
    unlock();
  }

  return { identity: { user: "postgres", database: "demo", address: "demo", embedded: true }, open, close };
}

/** Where the build left no ready-made folder, the server makes an empty one. */
function startAfresh(data: string): void {
  rmSync(data, { recursive: true, force: true });
  const seed = new URL("practice.seed", import.meta.url);
  if (existsSync(seed)) unpackFolder(readFileSync(seed), data);
}

async function start(socket: WorkerSocket, signal: AbortSignal): Promise<Link> {
  // pg fills whatever is left empty from the PG* variables, which are meant for another server.
  const link = new Link({ stream: () => socket, user: "postgres", database: "postgres", ssl: false, options: " " });
  const stop = (): void => void socket.destroy();
  signal.addEventListener("abort", stop);
  try {
    await link.client.connect();
    // Its zone would be that of the machine that made the seed, and new histories take the connection's.
    await link.client.query("SET TimeZone = 'UTC'");
    return link;
  } catch (error) {
    if (signal.aborted) throw cancelled();
    const cause = `The practice warehouse did not start (${(error as Error).message}).`;
    throw new Refusal({ code: "demo_failed", cause, fix: RESET }, "failed");
  } finally {
    signal.removeEventListener("abort", stop);
  }
}
