import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/**
 * - `drop`: hang up on both sides.
 * - `drop-answer`: pass the bytes on, and hang up when the server answers.
 * - `freeze`: keep the sockets open and pass nothing more, as a half-open connection does.
 */
export type Fault = "drop" | "drop-answer" | "freeze";

/** Stands between yore and a test's server, and breaks connections. `url` leads through it. */
export async function startProxy(serverUrl: string) {
  const server = new URL(serverUrl);
  const pairs = new Set<{ client: Socket; upstream: Socket; fault?: Fault }>();

  const listener = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: Number(server.port || 5432), host: server.hostname, noDelay: true });
    const pair = { client, upstream, fault: undefined as Fault | undefined };
    pairs.add(pair);
    client.on("data", (bytes) => {
      pair.fault ??= proxy.onSend?.(bytes.toString("latin1"));
      if (pair.fault === "drop") client.destroy();
      else if (pair.fault !== "freeze") upstream.write(bytes);
    });
    upstream.on("data", (bytes) => {
      if (pair.fault === "drop-answer") client.destroy();
      else if (pair.fault !== "freeze") client.write(bytes);
    });
    upstream.on("error", () => {}).on("close", () => pair.fault === "freeze" || client.end());
    client
      .on("error", () => {})
      .on("close", () => {
        upstream.destroy();
        pairs.delete(pair);
      });
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");

  const url = new URL(serverUrl);
  url.host = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
  url.searchParams.set("sslmode", "disable");

  const proxy = {
    url: url.href,
    /** Sees what the client sends, SQL included, and may answer with a fault for that connection. */
    onSend: undefined as ((sent: string) => Fault | undefined) | undefined,
    freezeAll() {
      for (const pair of pairs) pair.fault = "freeze";
    },
    dropAll() {
      for (const { client } of pairs) client.destroy();
    },
    async stop() {
      proxy.dropAll();
      await once(listener.close(), "close");
    },
  };
  return proxy;
}
