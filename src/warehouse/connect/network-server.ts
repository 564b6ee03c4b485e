import { Refusal } from "../../refusal.ts";
import { queryOnce } from "../lanes/exchanges.ts";
import type { Link } from "../lanes/link.ts";
import type { Server } from "../lanes/server.ts";
import { login } from "./login.ts";
import { describeEndpoint, type Endpoint, type Settings } from "./settings.ts";

const OLDEST_MAJOR = 14;

/** For each value of target_session_attrs, the condition that a server must meet. */
const SESSION_TESTS: Readonly<Record<string, string>> = {
  "read-write": "NOT current_setting('transaction_read_only')::boolean",
  "read-only": "current_setting('transaction_read_only')::boolean",
  primary: "NOT pg_is_in_recovery()",
  standby: "pg_is_in_recovery()",
};

export function networkServer(settings: Settings): Server {
  const { user, database, address, keywords } = settings;
  const wanted = keywords.target_session_attrs || "any";
  const passes = wanted === "prefer-standby" ? ["standby", "any"] : [wanted];
  let endpoints = settings.endpoints;

  async function open(signal: AbortSignal): Promise<Link> {
    const failures = new Map<Endpoint, Refusal>();
    for (const pass of passes) {
      for (const endpoint of endpoints) {
        try {
          const link = await openAt(settings, endpoint, pass, signal);
          // Every lane should see the same server, for as long as it is up.
          endpoints = [endpoint, ...endpoints.filter((other) => other !== endpoint)];
          return link;
        } catch (error) {
          if (!(error instanceof Refusal && error.has("unreachable"))) throw error;
          failures.set(endpoint, error);
        }
      }
    }
    const problems = [...failures.values()].flatMap((failure) => failure.problems);
    throw new Refusal(problems, "failed");
  }

  return { identity: { user, database, address, embedded: false }, open };
}

async function openAt(settings: Settings, endpoint: Endpoint, wanted: string, signal: AbortSignal): Promise<Link> {
  const link = await login(settings, endpoint, signal);
  const place = describeEndpoint(endpoint);
  try {
    const major = Math.floor(link.serverVersion / 10000);
    if (major < OLDEST_MAJOR) {
      const fix = `yore needs PostgreSQL ${OLDEST_MAJOR} or later.`;
      throw new Refusal({ code: "server_too_old", cause: `${place} runs PostgreSQL ${major}.`, fix });
    }
    const test = SESSION_TESTS[wanted];
    if (test && (await link.run((client) => queryOnce(client, `SELECT WHERE ${test}`, []), signal)).rows.length === 0) {
      const fix = "Check host and target_session_attrs.";
      throw new Refusal({ code: "unreachable", cause: `${place} is not ${wanted}.`, fix, retryable: true });
    }
    return link;
  } catch (error) {
    await link.close();
    throw error;
  }
}
