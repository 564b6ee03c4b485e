import type { WarehouseInfo } from "../warehouse.ts";
import type { Link } from "./link.ts";

/** Where links come from: a server on the network, or the embedded one. */
export interface Server {
  readonly identity: Omit<WarehouseInfo, "label" | "serverVersion">;
  open(signal: AbortSignal): Promise<Link>;
  close?(): Promise<void>;
}
