/** Every command of a week, on a table unlike the usual one: at three sizes, and through each interface. */
import { resolve } from "node:path";
import { formatCount } from "../../src/text/count.ts";
import { splitWords } from "../../src/text/words.ts";
import { keys as keyBytes, launch, without } from "../views/terminal.ts";
import { usual } from "./data.ts";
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

async function startWeek(rig: Rig, keys: number) {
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

async function timeCommands(rig: Rig, run: (line: string) => number) {
  const taken = new Map(Object.entries(COMMANDS).map(([name, lines]) => [name, lines.map(run)[0]]));
  await rig.sql("UPDATE b.contract_history SET valid_to = valid_to + interval '1 day' WHERE number % 10 = 0");
  taken.set("repair, a tenth of the closed versions", run("repair contract --yes"));
  return taken.set("erase", run(`erase contract ${KEY} --yes --force`));
}

/** From the board: the keys that lead to an answer, and what then shows. The last key is timed. */
const SCREENS: Record<string, [string, string, string]> = {
  plan: ["", keyBytes.enter, " 1 of "],
  runs: ["", "r", "keys changed by each run"],
  timeline: [`t${KEY}`, keyBytes.enter, "number = 35"],
  asof: ["o", keyBytes.enter, "holder"],
  diff: ["D2024-01-15", keyBytes.enter, " 1 of "],
  trend: ["", "T", "in step"],
  check: ["", "c", "is sound"],
};

async function timeScreens(rig: Rig, url: string) {
  const taken = new Map<string, number>();
  for (const [name, [first, last, shown]] of Object.entries(SCREENS)) {
    const options = { args: ["--db", url], cwd: rig.folder, env: { YORE_HOME: rig.folder }, timeoutMs: 180_000 };
    const yore = launch({ program: resolve("dist/yore.mjs"), ...options, columns: 120, rows: 40 });
    try {
      // The board plans by itself, and a person would see that before going on.
      await yore.sees("contract", /● +contract|plans it/, without("ctrl+c cancels"));
      await yore.press(first);
      const start = performance.now();
      await yore.press(last, shown);
      taken.set(name, (performance.now() - start) / 1000);
    } finally {
      await yore.stop();
    }
  }
  return taken;
}

export async function benchWeek(rig: Rig, url: string, keys = usual.keys): Promise<Figure[]> {
  const inShell = (line: string) => rig.yore(...splitWords(line));
  const atSize = async (size: number) => {
    await startWeek(rig, size);
    return { screens: await timeScreens(rig, url), shell: await timeCommands(rig, inShell) };
  };
  const small = await atSize(1000);
  const { shell, screens } = await atSize(keys);
  await startWeek(rig, keys);
  const repl = await timeCommands(rig, (line) => rig.repl(`\\${line}`));
  const large = await atSize(keys * 10);
  return [...shell].map(([name, taken]) => ({
    work: `${name}, ${formatCount(keys)} keys`,
    figure: [
      `${seconds(taken)}; REPL ${seconds(repl.get(name))}`,
      `1,000 keys ${seconds(small.shell.get(name))}; tenfold ${times(large.shell.get(name) / taken)}`,
      ...(screens.has(name)
        ? [`screen ${[small.screens, screens, large.screens].map((one) => seconds(one.get(name))).join(", ")}`]
        : []),
    ].join("; "),
    goal: "13x",
  }));
}
