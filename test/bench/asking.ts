/** Questions to a history, against the quickest hand-written SQL found for each, run by psql. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { postgresBin } from "../support/server.ts";
import { rowsSql, usual, valuesOf } from "./data.ts";
import { type Figure, median, type Rig, seconds, times } from "./rig.ts";

const values = valuesOf(usual);
const [from, to] = ["2024-01-01", "2025-01-01"];
const during = (column: string) => `(SELECT * FROM b.h WHERE ${column} > '${from}' AND ${column} <= '${to}')`;
const [ended, begun, adjoin] = [during("valid_to"), during("valid_from"), "o.id = n.id AND o.valid_to = n.valid_from"];
const differs = (name: string) => `o.${name} IS DISTINCT FROM n.${name} AND o.id = n.id`;
const perColumn = values.map((name) => `count(*) FILTER (WHERE ${differs(name)})`);
const kind = "CASE WHEN o.id IS NULL THEN 'inserted' WHEN n.id IS NULL THEN 'deleted' ELSE 'updated' END";
const at = "coalesce(n.valid_from, o.valid_to)";
const pairs = `${ended} o FULL JOIN ${begun} n ON ${adjoin}`;
const changeRows = `SELECT ${kind}, ${at}, concat_ws(', ', ${values.map((name) => `CASE WHEN ${differs(name)} THEN '${name}' END`)}),
  coalesce(n.id, o.id), ${values.map((name) => `o.${name}, n.${name}`)} FROM ${pairs}`;
const firstRows = `${changeRows.replaceAll(to, "2024-01-02")} ORDER BY 2, 4 LIMIT 20`;
const months = "SELECT generate_series(timestamptz '2023-01-01', '2025-12-01', '1 month')";
const step = (time: string) => `width_bucket(${time} - interval '1 microsecond', ARRAY(${months}))`;
const levels = (spans: string) => `SELECT c3, step, sum(sum(n)) OVER (PARTITION BY c3 ORDER BY step)
  FROM (${spans}) s, LATERAL (VALUES (f, count), (t, -count)) m (step, n) GROUP BY 1, 2`;
const held = `SELECT id, ${values} FROM b.h WHERE valid_from <= '2024-06-01' AND (valid_to IS NULL OR valid_to > '2024-06-01')`;
const copy = (select: string) => `\\copy (${select.replaceAll("\n", " ")}) TO STDOUT CSV HEADER`;

/** Each way by hand is a list of statements, and the quickest way counts. */
const questions = [
  {
    work: "trend, 36 months by a column",
    goal: "1.5x",
    args: ["trend", "b.h", "--by", "c3", "--from", "2023-01", "--to", "2025-12", "--csv"],
    ways: [
      [levels(`SELECT c3, ${step("valid_from")} f, ${step("valid_to")} t, count(*) FROM b.h GROUP BY 1, 2, 3`)],
      // Quick while loads are few, as here.
      [
        levels(
          `SELECT c3, ${step("valid_from")} f, ${step("valid_to")} t, count(*) FROM b.h GROUP BY 1, valid_from, valid_to`,
        ),
      ],
    ],
  },
  {
    work: "changes of a year: counts and the first rows",
    goal: "1.5x",
    args: ["changes", "b.h", "--from", from, "--to", to],
    ways: [
      [`SELECT ${at}::date, ${kind}, count(*), ${perColumn} FROM ${pairs} GROUP BY 1, 2`, firstRows],
      // Before PostgreSQL 16 only this join runs in parallel. Deletes are the ends that it leaves over.
      [
        `SELECT n.valid_from, count(*), count(o.id), ${perColumn} FROM ${begun} n LEFT JOIN ${ended} o ON ${adjoin} GROUP BY 1`,
        `SELECT valid_to, count(*) FROM ${ended} o GROUP BY 1`,
        firstRows,
      ],
    ],
  },
  {
    work: "changes of a year, every row as CSV",
    goal: "1.5x",
    args: ["changes", "b.h", "--from", from, "--to", to, "--csv"],
    ways: [[copy(`${changeRows} ORDER BY 2, 4`)]],
  },
  {
    work: "asof, every row as CSV in key order",
    goal: "1.7x, aim 1.2x",
    args: ["asof", "b.h", "2024-06-01", "--csv"],
    ways: [[copy(`${held} ORDER BY id`)]],
  },
];

/** Five versions of each key over three years, with a load every day. */
export async function benchAsking(rig: Rig, url: string, keys = 1_000_000): Promise<Figure[]> {
  const start = (version: string) => `timestamptz '2023-01-01' + (${version} * 270 - id % 270) * interval '24 hours'`;
  const changing = { c0: "c0 + v", c3: "(ARRAY['bronze', 'silver', 'gold'])[1 + (id + v * (id % 2)) % 3]" };
  await rig.clear();
  await rig.sql(
    `CREATE TABLE b.h AS SELECT id, ${values.map((name) => `${changing[name] ?? name} AS ${name}`)},
       greatest(${start("v")}, '2023-01-01') AS valid_from, CASE WHEN v < 4 THEN ${start("(v + 1)")} END AS valid_to
     FROM (${rowsSql(usual, 1, keys)}) s, generate_series(0, 4) v ORDER BY valid_from, id`,
    "CREATE UNIQUE INDEX ON b.h (id, valid_to)",
  );
  await rig.settle();

  function psql(statements: string[]) {
    const settings = "SET work_mem = '256MB'; SET jit = off; SET TimeZone = UTC";
    const commands = [settings, ...statements].flatMap((statement) => ["-c", statement]);
    const begun = performance.now();
    execFileSync(join(postgresBin ?? "", "psql"), ["-Xq", "-v", "ON_ERROR_STOP=1", url, ...commands], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    return (performance.now() - begun) / 1000;
  }

  return questions.map(({ work, goal, args, ways }) => {
    const rounds = [0, 1, 2].map(() => [rig.yore(...args), ...ways.map(psql)]);
    const [own, ...byHand] = rounds[0].map((_, way) => median(rounds.map((round) => round[way])));
    const best = Math.min(...byHand);
    return { work, goal, figure: `${seconds(own)}, ${times(own / best)} the time of psql's ${seconds(best)}` };
  });
}
