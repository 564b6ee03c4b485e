import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import { Refusal } from "../../refusal.ts";
import { cancelled } from "../interruptions.ts";
import { Link } from "../lanes/link.ts";
import { requestCancel } from "./cancel-request.ts";
import { loginFailure } from "./login-failure.ts";
import { findPassword } from "./password.ts";
import type { Endpoint, Settings } from "./settings.ts";
import { type Encryption, encryptionsToTry } from "./tls-options.ts";

const DEFAULT_TIMEOUT_SECONDS = 15;
/** For each but the last of a host's addresses: time for two lost packets, yet no long wait on a dead IPv6 route. */
const DEFAULT_ADDRESS_SECONDS = 4;
/** Node then sends ten probes a second apart, so a peer that vanishes during a statement is noticed in 20 s. */
const DEFAULT_KEEPALIVE_SECONDS = 10;
/** Failures that the other kind of encryption may not have, the least telling first. */
const WORTH_ANOTHER_TRY = ["tls_failed", "login_refused", "wrong_password"] as const;

/** Logs in to one host, with TLS or without as sslmode says. */
export async function login(settings: Settings, endpoint: Endpoint, signal: AbortSignal): Promise<Link> {
  const rank = (failure: Refusal): number => WORTH_ANOTHER_TRY.findIndex((code) => failure.has(code));
  let best: Refusal | undefined;
  for (const encryption of encryptionsToTry(settings, endpoint)) {
    const outcome = await attempt(settings, endpoint, encryption, signal);
    if (outcome instanceof Link) return outcome;
    if (rank(outcome) < 0) throw outcome;
    if (!best || rank(outcome) > rank(best)) best = outcome;
  }
  throw best;
}

async function attempt(
  settings: Settings,
  endpoint: Endpoint,
  ssl: Encryption,
  signal: AbortSignal,
): Promise<Link | Refusal> {
  if (signal.aborted) return cancelled();
  const { keywords } = settings;
  const mustBind = keywords.channel_binding === "require";
  const seen = { inTls: false, bindingOffered: false, serverProof: false };
  const link = new Link(
    {
      host: endpoint.address,
      port: endpoint.port,
      user: settings.user,
      database: settings.database,
      password: (): Promise<string> =>
        mustBind && !seen.bindingOffered ? Promise.reject(noChannelBinding()) : findPassword(settings, endpoint),
      ssl: ssl && { ...ssl },
      // Like libpq, take as many as the server asks for.
      ...{ scramMaxIterations: 0 },
      enableChannelBinding: mustBind,
      options: keywords.options,
      application_name: keywords.application_name || keywords.fallback_application_name || "yore",
      keepAlive: keywords.keepalives !== "0",
      keepAliveInitialDelayMillis: (Number(keywords.keepalives_idle) || DEFAULT_KEEPALIVE_SECONDS) * 1000,
    },
    (running) => requestCancel(running, endpoint),
  );
  if (settings.timeZone) startWith(link.client, { timezone: settings.timeZone });
  const { connection } = link.client;
  connection.once("connect", () => {
    seen.inTls = ssl !== false;
  });
  connection.once("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    seen.bindingOffered = ssl !== false && mechanisms.includes("SCRAM-SHA-256-PLUS");
  });
  connection.once("authenticationSASLFinal", () => {
    seen.serverProof = true;
  });

  const seconds = Number(keywords.connect_timeout || DEFAULT_TIMEOUT_SECONDS);
  const giveUp = (): void => {
    connection.stream.destroy(Object.assign(new Error(`no answer in ${seconds} s`), { code: "ETIMEDOUT" }));
  };
  const timer = seconds > 0 ? setTimeout(giveUp, seconds * 1000) : undefined;
  // connect_timeout counts for each address. Node would give one 250 ms, and must move on before the timer ends.
  const secondsEach = keywords.connect_timeout && seconds > 0 ? seconds - 0.1 : DEFAULT_ADDRESS_SECONDS;
  setDefaultAutoSelectFamilyAttemptTimeout(Math.round(secondsEach * 1000));
  connection.stream.on("connectionAttempt", () => timer?.refresh());
  signal.addEventListener("abort", giveUp);
  try {
    await link.client.connect();
    if (mustBind && !seen.serverProof) throw noChannelBinding();
    return link;
  } catch (error) {
    link.destroy("the login failed");
    return signal.aborted ? cancelled() : loginFailure(error, settings, endpoint, seen.inTls);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
  }
}

function noChannelBinding(): Refusal {
  const cause = "channel_binding=require, but the server did not ask for a SCRAM password over TLS.";
  return new Refusal({ code: "login_refused", cause, fix: "Check the host, or remove channel_binding." }, "failed");
}

/** As libpq sends them. The driver's only way is `options`, which older poolers refuse. */
function startWith(client: object, parameters: Readonly<Record<string, string>>): void {
  const starting = client as { getStartupConf(): object };
  const usual = starting.getStartupConf();
  starting.getStartupConf = (): object => ({ ...usual, ...parameters });
}
