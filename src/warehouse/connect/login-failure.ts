import pg from "pg";
import { type Problem, Refusal } from "../../refusal.ts";
import { describeEndpoint, type Endpoint, type Settings } from "./settings.ts";

const NETWORK_REASONS: Readonly<Record<string, string>> = {
  ECONNREFUSED: "nothing listens there",
  ENOENT: "nothing listens there",
  ENOTFOUND: "the host's name is unknown",
  EAI_AGAIN: "the host's name could not be looked up",
};

/** Why one attempt to log in failed. `inTls` tells that TLS was asked for and not yet set up. */
export function loginFailure(error: unknown, settings: Settings, endpoint: Endpoint, inTls: boolean): Refusal {
  if (error instanceof Refusal) return error;
  const place = describeEndpoint(endpoint);
  if (error instanceof pg.DatabaseError) return new Refusal(rejection(error, settings, place), "failed");
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (message.startsWith("Unknown authentication")) {
    const cause = `${place} asks for a kind of login that yore does not have, such as Kerberos.`;
    return new Refusal({ code: "login_refused", cause, fix: "Log in with a password or a certificate." }, "failed");
  }
  if (!inTls || code === "ETIMEDOUT") return unreachable(place, NETWORK_REASONS[code] ?? (message || code));
  const cause = `TLS with ${place} failed: ${message.trim()}.`;
  const fix = "Check sslmode, sslrootcert, sslcert and sslkey, and that the host is the one its certificate names.";
  return new Refusal({ code: "tls_failed", cause, fix }, "failed");
}

function unreachable(place: string, reason: string): Refusal {
  const fix = "Check the host and port, and that the server is running.";
  return new Refusal(
    { code: "unreachable", cause: `Cannot reach ${place}: ${reason}.`, fix, retryable: true },
    "failed",
  );
}

function rejection({ code, message }: pg.DatabaseError, { user, database }: Settings, place: string): Problem {
  // PgBouncer has no SQLSTATE of its own for a wrong password.
  if (code === "28P01" || /(password|SASL) authentication failed/.test(message)) {
    const fix = "Check the user's name and the password, which may come from PGPASSWORD or the password file.";
    return { code: "wrong_password", cause: `${place} did not accept the password of ${user}.`, fix };
  }
  if (code === "3D000") {
    const fix = "Name one that exists, at the end of the URL or as dbname.";
    return { code: "unknown_database", cause: `${place} has no database ${database}.`, fix };
  }
  const cause = `${place} turned ${user} away: ${message}.`;
  if (code === "57P03" || code === "53300") {
    return { code: "unreachable", cause, fix: "Try again shortly.", retryable: true };
  }
  return { code: "login_refused", cause, fix: "Check user, sslmode and options, or ask the server's administrator." };
}
