import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import pg from "pg";

export interface Figure {
  work: string;
  figure: string;
  goal: string;
}

const PRINT_MEMORY =
  "data:text/javascript,process.on('exit',()=>console.error('maxRSS='+process.resourceUsage().maxRSS))";

/** A connection for setting up and for the baselines, and whole `yore` processes on the same server. */
export async function openRig(url: string) {
  async function connect() {
    const opened = new pg.Client({ connectionString: url });
    await opened.connect();
    // As much memory as yore gives itself, and no time lost to compiling either.
    await opened.query("SET work_mem = '256MB'; SET maintenance_work_mem = '256MB'; SET jit = off");
    return opened;
  }
  const client = await connect();
  await client.query("CREATE EXTENSION IF NOT EXISTS pgcrypto");
  const folder = mkdtempSync(join(tmpdir(), "yore-bench-"));

  function start(node: string[], args: string[], input = "") {
    // Extra certificates add 50 ms to the start of any Node process, and none is needed here.
    const env = { ...process.env, DATABASE_URL: url, YORE_HOME: folder, NODE_EXTRA_CA_CERTS: undefined };
    const program = process.env.YORE_BENCH_PROGRAM ?? resolve("dist/yore.mjs");
    const begun = performance.now();
    const { status, stderr } = spawnSync(process.execPath, [...node, program, ...args], {
      cwd: folder,
      env,
      encoding: "utf8",
      input,
      stdio: ["pipe", "ignore", "pipe"],
    });
    if (status !== 0) throw new Error(`yore ${args.join(" ")} failed: ${stderr}`);
    return { seconds: (performance.now() - begun) / 1000, megabytes: Number(/maxRSS=(\d+)/.exec(stderr)?.[1]) / 1024 };
  }

  /** In a session of its own, as each run of a tool has. */
  async function sql(...statements: string[]) {
    const session = await connect();
    const begun = performance.now();
    for (const statement of statements) await session.query(statement);
    const taken = (performance.now() - begun) / 1000;
    await session.end();
    return taken;
  }

  return {
    folder,
    /** Gives the seconds taken. */
    sql,
    value: async (select: string) => Object.values((await client.query(select)).rows[0]).join(),
    yore: (...args: string[]) => start([], args).seconds,
    repl: (line: string) => start([], ["repl"], line).seconds,
    yoreWithMemory: (...args: string[]) => start(["--import", PRINT_MEMORY], args),
    define: (name: string, options: object) => writeFileSync(join(folder, `${name}.yaml`), JSON.stringify(options)),
    clear() {
      rmSync(join(folder, "histories"), { recursive: true, force: true });
      mkdirSync(join(folder, "histories"));
      return sql("DROP SCHEMA IF EXISTS b CASCADE", "CREATE SCHEMA b");
    },
    /** No one pays for the hint bits, dead rows or checkpoint that the set-up left. */
    settle: () => sql("VACUUM ANALYZE", "CHECKPOINT"),
    async close() {
      await client.end();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Rig = Awaited<ReturnType<typeof openRig>>;

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export const seconds = (value: number) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(2)} s`);
export const times = (ratio: number) => `${ratio.toFixed(1)}x`;
export const dayOf = (round: number) => new Date(Date.UTC(2024, 0, 1 + round)).toISOString().slice(0, 10);
