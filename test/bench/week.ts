/** Every command of a week, in the shell and in the REPL, on a table unlike the usual one, at three sizes. */
import { formatCount } from "../../src/text/count.ts";
import { type Figure, type Rig, seconds, times } from "./rig.ts";

/** Contracts in no order, under a key of a text and a number, with a document among their values. */
function contractsSql(first: number, last: number) {
  return `SELECT 'site-' || n % 311 AS site, n::bigint * 7 AS number, (ARRAY['basic', 'plus', 'pro', 'max'])[1 + n % 4] AS plan,
    (n % 9000 / 7.0)::numeric(10,2) AS fee, 'holder' || n || '@example.org' AS email,
    jsonb_build_object('seats', n % 50, 'trial', n % 9 = 0) AS terms, date '2015-01-01' + n % 3000 AS signed
  FROM generate_series(${first}, ${last}) n ORDER BY hashint4(n)`;
}

/** Changes 1% of the contracts, ends 0.2% and adds as many. */
function monthSql(keys: number, month: number) {
  const drawn = `abs(hashint8extended(number, ${month}) % 1000)`;
  const added = keys / 500;
  return [
    `UPDATE b.contract SET fee = fee + 1, plan = CASE WHEN ${drawn} < 3 THEN 'max' ELSE plan END WHERE ${drawn} < 10`,
    `DELETE FROM b.contract WHERE ${drawn} >= 998 AND number > 70`,
    `INSERT INTO b.contract ${contractsSql(keys + (month - 1) * added + 1, keys + month * added)}`,
  ];
}

const KEY = "site-5 35";

/** A command that writes is followed by those that take it back. */
const COMMANDS: Record<string, string[]> = {
  define: ["define b.contract"],
  "ddl --views": ["ddl contract --views"],
  status: ["status"],
  plan: ["plan contract"],
  "plan --save": ["plan contract --save week.plan"],
  "apply --plan": ["apply --plan week.plan --yes", "undo contract --yes"],
  apply: ["apply contract --yes", "undo contract --yes"],
  "apply, a backfill": ["apply contract --yes --at 2024-02-15 --until next", "undo contract --yes"],
  "apply, a log of 1% of the keys": ["apply events.yaml --yes", "undo contract --yes"],
  runs: ["runs contract"],
  timeline: [`timeline contract ${KEY}`],
  "timeline --find": ["timeline contract --find holder5@"],
  asof: ["asof contract 2024-02-15"],
  "asof --out CSV": ["asof contract 2024-02-15 --out week.csv"],
  diff: ["diff contract 2024-01-15 now"],
  "changes --out a page": ["changes contract --from 2024-01-15 --out week.html"],
  "changes --out a workbook": ["changes contract --from 2024-01-15 --out week.xlsx"],
  trend: ["trend contract --by plan --sum fee"],
  check: ["check contract"],
  "correct, one key": [`correct contract ${KEY} --from 2024-02-10 --set fee=1 --yes`, "undo contract --yes"],
  "correct --where, 0.3% of the keys": [
    `correct contract --from 2024-02-10 --where "site = 'site-7'" --set fee=1 --yes`,
    "undo contract --yes",
  ],
  retract: ["retract contract 2 --yes", "undo contract --yes"],
  rename: ["rename contract email mail --yes", "rename contract mail email --yes"],
};

export async function startWeek(rig: Rig, keys: number) {
  await rig.clear();
  await rig.sql(`CREATE TABLE b.contract AS ${contractsSql(1, keys)}`);
  const history = { target: "b.contract_history", key_columns: ["site", "number"] };
  rig.define("histories/contract", { ...history, source: "b.contract", with_delete: true });
  rig.define("events", { ...history, source: "b.event", event_time: "at" });
  for (const month of [1, 2, 3]) {
    await rig.settle();
    rig.yore("apply", "contract", "--yes", "--at", `2024-0${month}-01`);
    await rig.sql(...monthSql(keys, month));
  }
  await rig.sql(
    `CREATE TABLE b.event AS SELECT site, number, plan, fee + 5 AS fee, email, terms, signed,
       timestamptz '2024-02-20' + number % 1000 * interval '1 hour' AS at FROM b.contract WHERE number % 100 = 0`,
  );
  await rig.settle();
}

const wordsOf = (line: string) => [...line.matchAll(/"(.*?)"|\S+/g)].map(([word, quoted]) => quoted ?? word);

export async function timeWeek(rig: Rig, run: (line: string) => number, erased: string) {
  const taken = new Map(Object.entries(COMMANDS).map(([name, lines]) => [name, lines.map(run)[0]]));
  await rig.sql("UPDATE b.contract_history SET valid_to = valid_to + interval '1 day' WHERE number % 10 = 0");
  taken.set("repair, a tenth of the closed versions", run("repair contract --yes"));
  return taken.set("erase", run(`erase contract ${erased} --yes --force`));
}
