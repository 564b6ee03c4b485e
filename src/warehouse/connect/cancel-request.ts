import { connect, type Socket } from "node:net";
import { serialize } from "pg-protocol";
import { type Link, PATIENCE_MS } from "../lanes/link.ts";
import { type Endpoint, isSocket, socketPath } from "./settings.ts";

/** The protocol's own request, on a new socket. Unlike pg_cancel_backend it needs no login, and a pooler routes it. */
export function requestCancel(link: Link, endpoint: Endpoint): Promise<void> {
  const { processID, secretKey } = link.client as unknown as { processID: number; secretKey: number };
  // The host's name may stand for several servers.
  const { remoteAddress } = link.client.connection.stream as Socket;
  const socket = isSocket(endpoint)
    ? connect(socketPath(endpoint.address, endpoint.port))
    : connect(endpoint.port, remoteAddress ?? endpoint.address);
  // The server hangs up once it has acted. Hanging up first would make PgBouncer drop the request.
  socket.write(serialize.cancel(processID, secretKey));
  socket.setTimeout(PATIENCE_MS, () => socket.destroy());
  return new Promise((resolve) => {
    socket.on("error", () => socket.destroy());
    socket.on("close", () => resolve()).resume();
  });
}
