import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { badConnection, type Keywords, keywordsFromEnvironment } from "./keywords.ts";
import { formatConnection, parseConnection } from "./parse-connection.ts";
import { readService } from "./service-file.ts";
import { type UserFiles, userFiles } from "./user-files.ts";

/** Where libpq is built to look: on Linux distributions, and elsewhere. */
export const SOCKET_FOLDERS = ["/var/run/postgresql", "/tmp"];

export interface Endpoint {
  /** The name that a certificate and the password file must match, or a socket's folder. */
  readonly host: string;
  /** What is dialled: `hostaddr`, else `host`. */
  readonly address: string;
  readonly port: number;
}

/** A connection, resolved once from all the places that psql looks in. */
export interface Settings {
  readonly keywords: Keywords;
  readonly user: string;
  readonly database: string;
  readonly endpoints: readonly Endpoint[];
  readonly files: UserFiles;
  /** PGTZ, which has no keyword. */
  readonly timeZone: string | undefined;
  /** As a URL with no password. */
  readonly address: string;
}

/** The text (or DATABASE_URL) counts first, then its service, then the PG* variables. `password` was typed in. */
export function resolveSettings(text: string | undefined, env: NodeJS.ProcessEnv, password?: string): Settings {
  const stated = text ? parseConnection(text) : parseConnection(env.DATABASE_URL ?? "", "$DATABASE_URL");
  const service = stated.service ?? env.PGSERVICE;
  const given = { ...(service ? readService(service, env) : {}), ...stated, ...(password ? { password } : {}) };
  const keywords = { ...keywordsFromEnvironment(env, given), ...given };
  const user = keywords.user || loginName();
  const database = keywords.dbname || user;
  return {
    keywords,
    user,
    database,
    endpoints: listEndpoints(keywords),
    files: userFiles(env),
    timeZone: /^(default)?$/i.test(env.PGTZ ?? "") ? undefined : env.PGTZ,
    address: formatConnection({ ...keywords, user, dbname: database, password: undefined, sslpassword: undefined }),
  };
}

export function isSocket(endpoint: Endpoint): boolean {
  return endpoint.address.startsWith("/");
}

export function socketPath(folder: string, port: number): string {
  return join(folder, `.s.PGSQL.${port}`);
}

export function describeEndpoint(endpoint: Endpoint): string {
  return isSocket(endpoint) ? socketPath(endpoint.address, endpoint.port) : `${endpoint.host}:${endpoint.port}`;
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    throw badConnection("No user is given, and this process's user id has no name.", "Name one in --db or PGUSER.");
  }
}

function listEndpoints(keywords: Keywords): Endpoint[] {
  const split = (list: string | undefined): string[] => (list ? list.split(",").map((item) => item.trim()) : []);
  const [hosts, addresses, ports] = [split(keywords.host), split(keywords.hostaddr), split(keywords.port)];
  const length = Math.max(hosts.length, addresses.length, 1);
  const uneven = (list: string[]): boolean => list.length > 0 && list.length !== length;
  if (uneven(hosts) || uneven(addresses) || (ports.length > 1 && uneven(ports))) {
    throw badConnection("The lists in host, hostaddr and port differ in length.", "Give one port, or one a host.");
  }
  return Array.from({ length }, (_, index) => {
    const port = Number(ports[ports.length > 1 ? index : 0] || 5432);
    const host = hosts[index] || addresses[index] || defaultHost(port);
    return { host, address: addresses[index] || host, port };
  });
}

function defaultHost(port: number): string {
  if (process.platform === "win32") return "localhost";
  return SOCKET_FOLDERS.find((folder) => existsSync(socketPath(folder, port))) ?? "/var/run/postgresql";
}
