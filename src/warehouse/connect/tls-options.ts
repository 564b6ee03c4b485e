import { existsSync, statSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import type { ConnectionOptions, SecureVersion } from "node:tls";
import { badConnection } from "./keywords.ts";
import { readConnectionFile } from "./read-file.ts";
import { type Endpoint, isSocket, type Settings } from "./settings.ts";

/** `false` is no TLS. */
export type Encryption = ConnectionOptions | false;

/** What to try, in order, for the connection's sslmode. */
export function encryptionsToTry(settings: Settings, endpoint: Endpoint): Encryption[] {
  const { sslmode, sslrootcert } = settings.keywords;
  const mode = sslmode || (sslrootcert === "system" ? "verify-full" : "prefer");
  if (sslrootcert === "system" && mode !== "verify-full") {
    throw badConnection(`sslmode=${mode} is too weak for sslrootcert=system.`, "Use sslmode=verify-full.");
  }
  if (mode === "disable" || isSocket(endpoint)) return [false];
  const tls = tlsOptions(settings, endpoint, mode);
  if (mode === "allow") return [false, tls];
  return mode === "prefer" ? [tls, false] : [tls];
}

function tlsOptions(settings: Settings, { host }: Endpoint, mode: string): ConnectionOptions {
  const { keywords } = settings;
  return {
    host,
    servername: isIP(host) ? undefined : host,
    minVersion: (keywords.ssl_min_protocol_version || undefined) as SecureVersion | undefined,
    maxVersion: (keywords.ssl_max_protocol_version || undefined) as SecureVersion | undefined,
    ...(mode === "verify-full" ? {} : { checkServerIdentity: (): undefined => undefined }),
    ...trust(settings, mode),
    ...clientCertificate(settings),
  };
}

/** As in libpq, a root certificate that is there is used in every mode. */
function trust({ keywords, files }: Settings, mode: string): ConnectionOptions {
  if (keywords.sslrootcert === "system") return { rejectUnauthorized: true };
  const root = keywords.sslrootcert || join(files.certificates, "root.crt");
  const revoked = keywords.sslcrl || join(files.certificates, "root.crl");
  if (existsSync(root)) {
    const crl = existsSync(revoked) ? readConnectionFile(revoked) : undefined;
    return { rejectUnauthorized: true, ca: readConnectionFile(root), crl };
  }
  if (!mode.startsWith("verify")) return { rejectUnauthorized: false };
  throw badConnection(
    `sslmode=${mode} needs a root certificate, and ${root} does not exist.`,
    "Name the file in sslrootcert, or use sslrootcert=system for a public authority.",
  );
}

function clientCertificate({ keywords, files }: Settings): ConnectionOptions {
  const cert = keywords.sslcert || join(files.certificates, "postgresql.crt");
  const key = keywords.sslkey || join(files.certificates, "postgresql.key");
  if (!existsSync(cert)) return {};
  const stats = existsSync(key) && statSync(key);
  if (!stats) throw badConnection(`The key of ${cert} is not at ${key}.`, "Name its file in sslkey.");
  const forbidden = stats.uid === 0 ? 0o037 : 0o077;
  if (process.platform !== "win32" && stats.mode & forbidden) {
    throw badConnection(`Others can read the private key ${key}.`, "Run chmod 600 on it.");
  }
  return { cert: readConnectionFile(cert), key: readConnectionFile(key), passphrase: keywords.sslpassword };
}
