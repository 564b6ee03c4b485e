import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Refusal } from "../../../src/refusal.ts";
import { yoreHome } from "../../../src/text/home.ts";
import { networkServer } from "../../../src/warehouse/connect/network-server.ts";
import { resolveSettings } from "../../../src/warehouse/connect/settings.ts";
import { openWarehouse } from "../../../src/warehouse/lanes/lane-warehouse.ts";
import { connectTo, execAt, neverAborted } from "../../support/database.ts";
import { findOnPath, freePort, postgresBin, startServer, type TestServer } from "../../support/server.ts";
import { makeCertificates } from "./certificates.ts";

const home = yoreHome();
const WHO = `SELECT concat_ws(' ', current_user,
  CASE WHEN ssl THEN 'tls' WHEN client_port = -1 THEN 'socket' ELSE 'plain' END,
  CASE WHEN pg_is_in_recovery() THEN 'standby' END, current_setting('my.option', true))
  FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE pid = pg_backend_pid()`;

const HBA = `
local all all trust
host all postgres 127.0.0.1/32 trust
host replication postgres 127.0.0.1/32 trust
host all by_scram 127.0.0.1/32 scram-sha-256
host all by_md5 127.0.0.1/32 md5
host all by_clear 127.0.0.1/32 password
hostssl all tls_only 127.0.0.1/32 scram-sha-256
hostnossl all plain_only 127.0.0.1/32 scram-sha-256
hostssl all by_cert 127.0.0.1/32 cert
`;

type Env = Record<string, string>;

async function yoreLogin(text: string, env: Env) {
  try {
    const warehouse = await openWarehouse(networkServer(resolveSettings(text, env)), neverAborted);
    onTestFinished(() => warehouse.close());
    expect(warehouse.info.address).not.toMatch(/s3cr|unlock/);
    return (await warehouse.use("read", neverAborted, (db) => db.query(WHO))).rows[0]?.[0];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    expect(error.message).not.toMatch(/s3cr|unlock/);
    return `!${error.problems[0]?.code}`;
  }
}

function psqlLogin(text: string, env: Env) {
  return promisify(execFile)(join(postgresBin ?? "", "psql"), ["-XAtw", "-c", WHO, "-d", text], { env }).then(
    ({ stdout }) => stdout.trim(),
    () => "refused",
  );
}

describe.skipIf(!postgresBin || !findOnPath("openssl"))("logs in as psql does", () => {
  let server: TestServer;
  let standby: TestServer;
  let fill: (text: string) => string;

  beforeAll(async () => {
    makeCertificates(home);
    const files = Object.fromEntries(
      ["server.crt", "server.key", "ca.crt"].map((name) => [name, readFileSync(join(home, name))]),
    );
    server = await startServer({ hba: HBA, files, settings: { ssl: "on", ssl_ca_file: "ca.crt" } });
    const roles = ["by_scram", "by_clear", "tls_only", "plain_only", "by_cert"];
    await execAt(
      server.url,
      ...roles.map((role) => `CREATE ROLE ${role} LOGIN PASSWORD 's3cr:ét'`),
      "SET password_encryption = md5; CREATE ROLE by_md5 LOGIN PASSWORD 's3cr:ét'",
    );
    standby = await startServer({ standbyOf: server, settings: { ssl: "off" } });
    const places = {
      "~": home,
      $port: server.port,
      $standby: standby.port,
      $closed: await freePort(),
      $socket: server.folder,
    };
    fill = (text) =>
      Object.entries(places).reduce((filled, [name, place]) => filled.replaceAll(name, `${place}`), text);

    const passwords = "# mine\nlocalhost:1:*:*:other\n127.0.0.1:$port:postgres:by_scram:s3cr\\:ét\n";
    writeFileSync(join(home, ".pgpass"), "*:*:*:by_md5:s3cr\\:ét\n", { mode: 0o600 });
    writeFileSync(join(home, "passwords"), fill(passwords), { mode: 0o600 });
    writeFileSync(join(home, "exposed"), fill(passwords), { mode: 0o644 });
    writeFileSync(
      join(home, ".pg_service.conf"),
      "[other]\nport=1\n\n[dwh]\n# note\nuser=by_scram\npassword=s3cr:ét\nsslmode=disable\n",
    );
  });

  afterAll(() => Promise.all([server?.stop(), standby?.stop()]));

  /** Each row: the text, more variables, and who one is afterwards, or ! and the refusal's code. */
  test.each<[string, Env, string]>([
    ["postgres://by_scram:s3cr%3A%C3%A9t@127.0.0.1:$port/postgres", {}, "by_scram tls"],
    ["user=by_scram", { PGPASSWORD: "s3cr:ét" }, "by_scram tls"],
    ["user=by_clear password=s3cr:ét", { PGPASSWORD: "wrong" }, "by_clear tls"],
    ["user=by_md5", {}, "by_md5 tls"],
    ["user=by_scram passfile=~/passwords", {}, "by_scram tls"],
    ["user=by_scram", { PGPASSFILE: "~/exposed" }, "!password_required"],
    ["user=by_scram", {}, "!password_required"],
    ["user=by_scram password=s3cr", {}, "!wrong_password"],
    ["user=tls_only password=s3cr", {}, "!wrong_password"],
    ["user=stranger", {}, "!login_refused"],
    ["dbname=missing", {}, "!unknown_database"],
    ["host=$socket sslmode=verify-full", {}, "postgres socket"],
    ["postgres:///postgres?host=$socket", {}, "postgres socket"],
    ["service=dwh", { PGSSLMODE: "require" }, "by_scram plain"],
    ["sslmode=require", { PGSERVICE: "dwh" }, "by_scram tls"],
    ["service=missing", {}, "!bad_connection"],
    ["options='-c my.option=stated'", { PGOPTIONS: "-c my.option=variable" }, "postgres tls stated"],
    ["postgres", { PGOPTIONS: "-c my.option=variable" }, "postgres tls variable"],

    ["sslmode=disable", {}, "postgres plain"],
    ["sslmode=disable user=tls_only password=s3cr:ét", {}, "!login_refused"],
    ["sslmode=allow", {}, "postgres plain"],
    ["sslmode=allow user=tls_only password=s3cr:ét", {}, "tls_only tls"],
    ["sslmode=prefer user=plain_only password=s3cr:ét", {}, "plain_only plain"],
    ["sslmode=prefer port=$standby", {}, "postgres plain standby"],
    ["sslmode=prefer sslrootcert=~/other.crt", {}, "postgres plain"],
    ["sslmode=require", {}, "postgres tls"],
    ["sslmode=require port=$standby", {}, "!tls_failed"],
    ["sslmode=require sslrootcert=~/other.crt", {}, "!tls_failed"],
    ["sslmode=verify-ca", {}, "!bad_connection"],
    ["sslmode=verify-ca sslrootcert=~", {}, "!bad_connection"],
    ["sslmode=verify-ca sslrootcert=~/ca.crt", {}, "postgres tls"],
    ["sslmode=verify-ca", { PGSSLROOTCERT: "~/other.crt" }, "!tls_failed"],
    ["sslmode=verify-full sslrootcert=~/ca.crt", {}, "!tls_failed"],
    ["sslmode=verify-full sslrootcert=~/ca.crt host=localhost hostaddr=127.0.0.1", {}, "postgres tls"],
    ["sslmode=verify-full sslrootcert=system host=localhost hostaddr=127.0.0.1", {}, "!tls_failed"],
    ["user=by_cert", {}, "!login_refused"],
    ["user=by_cert sslcert=~/client.crt sslkey=~/client.key", {}, "by_cert tls"],
    ["user=by_cert sslcert=~/client.crt sslkey=~/locked.key sslpassword=unlock", {}, "by_cert tls"],
    ["user=by_cert sslcert=~/client.crt sslkey=~/locked.key sslpassword=no sslmode=require", {}, "!tls_failed"],
    ["user=by_cert sslcert=~/client.crt sslkey=~/exposed.key", {}, "!bad_connection"],
    ["channel_binding=require user=by_scram password=s3cr:ét", {}, "by_scram tls"],
    ["channel_binding=require user=by_clear password=s3cr:ét", {}, "!login_refused"],
    ["channel_binding=require", {}, "!login_refused"],

    ["port=$closed", {}, "!unreachable"],
    ["postgres://127.0.0.1:$closed,127.0.0.1:$port/postgres", {}, "postgres tls"],
    ["host=127.0.0.1,127.0.0.1 port=$standby,$port target_session_attrs=read-write", {}, "postgres tls"],
    ["host=127.0.0.1,127.0.0.1 port=$port,$standby target_session_attrs=prefer-standby", {}, "postgres plain standby"],
    ["target_session_attrs=prefer-standby", {}, "postgres tls"],
    ["target_session_attrs=standby", {}, "!unreachable"],
  ])("%s %j", async (text, more, expected) => {
    const base = { HOME: "~", PGHOST: "127.0.0.1", PGPORT: "$port", PGUSER: "postgres", PGDATABASE: "postgres" };
    const env = JSON.parse(
      fill(JSON.stringify({ ...base, PGPASSFILE: "~/.pgpass", PGSERVICEFILE: "~/.pg_service.conf", ...more })),
    );
    expect(await yoreLogin(fill(text), env)).toBe(expected);
    expect(await psqlLogin(fill(text), env)).toBe(expected.startsWith("!") ? "refused" : expected);
  });
});

describe("peers that no installed server can play", () => {
  const message = (type: string, body: string) =>
    Buffer.concat([Buffer.from(type), Buffer.from([0, 0, 0, body.length + 4]), Buffer.from(body)]);

  async function peer(...answer: Buffer[]) {
    const sockets: Socket[] = [];
    const listener = createServer((socket) => {
      sockets.push(socket.on("error", () => {}).once("data", () => socket.write(Buffer.concat(answer))));
    }).listen(0, "127.0.0.1");
    await once(listener, "listening");
    onTestFinished(() => {
      for (const socket of sockets) socket.destroy();
      listener.close();
    });
    return `host=127.0.0.1 port=${(listener.address() as AddressInfo).port} sslmode=disable`;
  }

  test("PostgreSQL 13 is refused", async () => {
    const old = await peer(message("R", "\0\0\0\0"), message("S", "server_version\x0013.9\0"), message("Z", "I"));
    await expect(connectTo(old)).rejects.toThrow("runs PostgreSQL 13. yore needs PostgreSQL 14 or later.");
  });

  test("a Kerberos login is refused", async () => {
    await expect(connectTo(await peer(message("R", "\0\0\0\x07")))).rejects.toThrow("such as Kerberos");
  });

  test("a silent one is given up at connect_timeout, or on an abort", async () => {
    const silent = await peer();
    await expect(connectTo(`${silent} connect_timeout=1`)).rejects.toThrow("no answer in 1 s");
    const stop = new AbortController();
    const opening = openWarehouse(networkServer(resolveSettings(`${silent} connect_timeout=0`, {})), stop.signal);
    stop.abort();
    await expect(opening).rejects.toMatchObject({ problems: [{ code: "cancelled" }] });
  });
});
