import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, inject, type TestContext } from "vitest";
import type { Context } from "../../src/commands/context.ts";
import { networkServer } from "../../src/warehouse/connect/network-server.ts";
import { resolveSettings } from "../../src/warehouse/connect/settings.ts";
import { embeddedServer } from "../../src/warehouse/embedded/embedded-server.ts";
import { openWarehouse } from "../../src/warehouse/lanes/lane-warehouse.ts";
import type { Cell, Connection, Warehouse } from "../../src/warehouse/warehouse.ts";

export { postgresBin, startServer } from "./server.ts";

const serverUrl = inject("serverUrl");
export const realServer = serverUrl !== "";
/** The server is a Citus coordinator: see test/citus. */
export const cluster = Boolean(process.env.YORE_TEST_CITUS);
export const neverAborted = new AbortController().signal;

/** Roles and databases belong to the whole server, which other runs may share. */
export function uniqueName(prefix: string) {
  return `${prefix}_${randomBytes(4).toString("hex")}`;
}

/** The caller closes it. */
export function connectTo(url: string) {
  return openWarehouse(networkServer(resolveSettings(url, {})), neverAborted);
}

export function openEmbedded(folder: string, reset = false) {
  return openWarehouse(embeddedServer(folder, { reset }), neverAborted);
}

/** Runs each statement by itself, on a connection of its own. */
export async function execAt(url: string, ...statements: string[]) {
  const warehouse = await connectTo(url);
  try {
    for (const sql of statements) await warehouse.use("plan", neverAborted, (db) => db.script(sql));
  } finally {
    await warehouse.close();
  }
}

/** The URLs of a coordinator's workers, with its login. */
export async function workersOf(coordinator: string) {
  const warehouse = await connectTo(coordinator);
  const { rows } = await warehouse
    .use("plan", neverAborted, (db) =>
      db.query("SELECT nodename, nodeport FROM pg_dist_node WHERE groupid <> 0 AND noderole = 'primary'"),
    )
    .finally(() => warehouse.close());
  return rows.map(([hostname, port]) => Object.assign(new URL(coordinator), { hostname, port }).href);
}

/** Citus knows its nodes for each database, so a new one is made on all of them. */
async function spreadOverCluster(coordinator: string, database: string) {
  const inside = (url: string) => Object.assign(new URL(url), { pathname: database }).href;
  const place = (url: string) => `'${new URL(url).hostname}', ${new URL(url).port || 5432}`;
  await execAt(
    inside(coordinator),
    "CREATE EXTENSION citus",
    `SELECT citus_set_coordinator_host(${place(coordinator)})`,
  );
  for (const worker of await workersOf(coordinator)) {
    await execAt(worker, `CREATE DATABASE ${database}`);
    await execAt(inside(worker), "CREATE EXTENSION citus");
    await execAt(inside(coordinator), `SELECT citus_add_node(${place(worker)})`);
  }
}

/** Gives the test file a database of its own. On the embedded server, a test that asks for a URL is skipped. */
export function useDatabase() {
  const name = uniqueName("yore_test");
  const roles: string[] = [];
  const opened: Warehouse[] = [];
  let warehouse: Warehouse;
  let outsider: Warehouse;
  let schemas = 0;
  let runningTest: TestContext | undefined;

  function urlFor(user?: string) {
    if (!realServer) {
      runningTest?.skip("it needs a real server");
      return "";
    }
    const url = new URL(serverUrl);
    url.pathname = name;
    if (user) Object.assign(url, { username: user, password: user });
    return url.href;
  }

  async function open(url: string) {
    const another = await connectTo(url);
    opened.push(another);
    return another;
  }

  beforeEach((context) => {
    runningTest = context;
    return () => {
      runningTest = undefined;
    };
  });

  beforeAll(async () => {
    if (!realServer) {
      warehouse = outsider = await openEmbedded(join(inject("runFolder"), name));
      opened.push(warehouse);
      return;
    }
    await execAt(serverUrl, `CREATE DATABASE ${name}`);
    if (cluster) await spreadOverCluster(serverUrl, name);
    [warehouse, outsider] = await Promise.all([open(urlFor()), open(urlFor())]);
  });

  afterAll(async () => {
    await Promise.all(opened.map((each) => each.close()));
    const drops = [`DROP DATABASE ${name} WITH (FORCE)`, ...roles.map((role) => `DROP ROLE IF EXISTS ${role}`)];
    if (realServer) await execAt(serverUrl, ...drops);
    for (const url of cluster ? await workersOf(serverUrl) : []) await execAt(url, drops[0]);
  });

  const outside = <T>(work: (db: Connection) => Promise<T>) => outsider.use("plan", neverAborted, work);
  const exec = (sql: string) => outside((db) => db.script(sql));

  return {
    name,
    get url() {
      return urlFor();
    },
    get warehouse() {
      return warehouse;
    },
    context: (overrides: Partial<Context> = {}): Context => ({
      warehouse,
      signal: neverAborted,
      progress() {},
      confirm: async () => true,
      recorder: { recordOutcome() {} },
      ...overrides,
    }),
    /** `exec` and `rows` have a session of their own, as another user of the warehouse would. */
    exec,
    rows: async (sql: string, parameters?: Cell[]) => (await outside((db) => db.query(sql, parameters))).rows,
    async schema() {
      const schema = `s${++schemas}`;
      await exec(`CREATE SCHEMA ${schema}`);
      return schema;
    },
    /** One more warehouse on this database, closed with the file. */
    connect: (url?: string) => open(url ?? urlFor()),
    /** A login role with no rights, dropped with the file. */
    async role(prefix = "role") {
      const role = uniqueName(prefix);
      const url = urlFor(role);
      await exec(`CREATE ROLE ${role} LOGIN PASSWORD '${role}'`);
      roles.push(role);
      return { name: role, url };
    },
  };
}

export type TestDatabase = ReturnType<typeof useDatabase>;
