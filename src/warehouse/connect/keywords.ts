import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";

interface Rule {
  readonly env?: string;
  /** The values that yore can honour. */
  readonly oneOf?: readonly string[];
  readonly integer?: boolean;
}

const TLS_VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

const HONOURED = {
  host: { env: "PGHOST" },
  hostaddr: { env: "PGHOSTADDR" },
  port: { env: "PGPORT" },
  dbname: { env: "PGDATABASE" },
  user: { env: "PGUSER" },
  password: { env: "PGPASSWORD" },
  passfile: { env: "PGPASSFILE" },
  service: { env: "PGSERVICE" },
  options: { env: "PGOPTIONS" },
  application_name: { env: "PGAPPNAME" },
  fallback_application_name: {},
  connect_timeout: { env: "PGCONNECT_TIMEOUT", integer: true },
  keepalives: { integer: true },
  keepalives_idle: { integer: true },
  sslmode: { env: "PGSSLMODE", oneOf: ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] },
  sslrootcert: { env: "PGSSLROOTCERT" },
  sslcert: { env: "PGSSLCERT" },
  sslkey: { env: "PGSSLKEY" },
  sslpassword: {},
  sslcrl: { env: "PGSSLCRL" },
  ssl_min_protocol_version: { env: "PGSSLMINPROTOCOLVERSION", oneOf: TLS_VERSIONS },
  ssl_max_protocol_version: { env: "PGSSLMAXPROTOCOLVERSION", oneOf: TLS_VERSIONS },
  channel_binding: { env: "PGCHANNELBINDING", oneOf: ["disable", "prefer", "require"] },
  target_session_attrs: {
    env: "PGTARGETSESSIONATTRS",
    oneOf: ["any", "read-write", "read-only", "primary", "standby", "prefer-standby"],
  },
  client_encoding: { oneOf: ["UTF8", "utf8", "UTF-8", "utf-8", "auto"] },
  gssencmode: { env: "PGGSSENCMODE", oneOf: ["disable", "prefer"] },
  load_balance_hosts: { env: "PGLOADBALANCEHOSTS", oneOf: ["disable"] },
  sslcertmode: { env: "PGSSLCERTMODE", oneOf: ["allow"] },
  sslcompression: { oneOf: ["0"] },
  sslnegotiation: { env: "PGSSLNEGOTIATION", oneOf: ["postgres"] },
  sslsni: { env: "PGSSLSNI", oneOf: ["1"] },
} satisfies Record<string, Rule>;

/** libpq has these. A variable is listed where ignoring it would be less safe than the user asked for. */
const NOT_HONOURED: Readonly<Record<string, Rule>> = {
  require_auth: { env: "PGREQUIREAUTH" },
  requirepeer: { env: "PGREQUIREPEER" },
  requiressl: { env: "PGREQUIRESSL" },
  sslcrldir: { env: "PGSSLCRLDIR" },
  keepalives_interval: {},
  keepalives_count: {},
  tcp_user_timeout: {},
  replication: {},
  krbsrvname: {},
  gsslib: {},
  gssdelegation: {},
};

export type Keyword = keyof typeof HONOURED;
export type Keywords = { readonly [keyword in Keyword]?: string };
export type Pairs = readonly (readonly [keyword: string, value: string])[];

/** Refusals about connection text never quote a value: a misplaced character can put a password anywhere. */
export function badConnection(cause: string, fix: string): Refusal {
  return new Refusal({ code: "bad_connection", cause, fix });
}

/** Of a keyword given twice, the last counts. */
export function checkKeywords(pairs: Pairs, origin: string): Keywords {
  pairs.forEach(([keyword, value], index) => {
    if (Object.hasOwn(HONOURED, keyword)) checkValue(keyword as Keyword, value, origin);
    else throw refuseKeyword(keyword, origin, pairs[index - 1]?.[0].endsWith("password") ?? false);
  });
  return Object.fromEntries(pairs);
}

export function keywordsFromEnvironment(env: NodeJS.ProcessEnv, given: Keywords): Keywords {
  const found = Object.entries<Rule>({ ...HONOURED, ...NOT_HONOURED }).map(([keyword, rule]) => {
    const value = rule.env && !(keyword in given) && env[rule.env];
    return value ? checkKeywords([[keyword, value]], `$${rule.env}`) : {};
  });
  return Object.assign({}, ...found);
}

function checkValue(keyword: Keyword, value: string, origin: string): void {
  const { oneOf, integer }: Rule = HONOURED[keyword];
  const cause = `yore cannot honour the value of ${keyword} in ${origin}.`;
  if (value === "") return;
  if (oneOf && !oneOf.includes(value)) throw badConnection(cause, `Use one of: ${oneOf.join(", ")}.`);
  if (integer && !/^\s*-?\d{1,6}\s*$/.test(value)) throw badConnection(cause, "Use a whole number.");
  if (keyword === "port" && !value.split(",").every((port) => /^\s*\d*\s*$/.test(port) && Number(port) < 65536)) {
    throw badConnection(cause, "Use a number up to 65535.");
  }
}

function refuseKeyword(keyword: string, origin: string, followsPassword: boolean): Refusal {
  if (Object.hasOwn(NOT_HONOURED, keyword)) {
    return badConnection(`yore cannot honour the keyword ${keyword} in ${origin}.`, "Remove it.");
  }
  if (followsPassword) {
    const fix = "Correct it, or if it is part of the password, quote that (in a URL, percent-encode it).";
    return badConnection(`The keyword after the password in ${origin} is unknown.`, fix);
  }
  const fix = suggestNearest(keyword, Object.keys(HONOURED));
  return badConnection(`The keyword ${keyword} in ${origin} is unknown.`, fix);
}
