/** `npm run bench [-- PART…]` prints a Markdown table. A part is picked by any piece of its name. */
import { cpus, totalmem } from "node:os";
import { startServer } from "../support/server.ts";
import { benchAsking } from "./asking.ts";
import { benchBatch, benchFirstLog, benchGrowth, benchUpdatedAt } from "./dated.ts";
import { benchCsv } from "./files.ts";
import { benchFirstLoad, benchLoad, benchScale, benchSmall, variants } from "./loads.ts";
import { benchSavedPlan, benchStatus } from "./many.ts";
import { benchMending } from "./mending.ts";
import { benchBackfill, benchFile, benchReplay } from "./past.ts";
import { benchDemoStart, benchRemote } from "./remote.ts";
import { benchRepairing } from "./repairing.ts";
import { type Figure, openRig, type Rig } from "./rig.ts";
import { benchScreens } from "./screens.ts";
import { benchWeek } from "./week.ts";

const server = await startServer({
  settings: { fsync: "on", shared_buffers: "2GB", max_wal_size: "16GB", autovacuum: "off" },
});
process.once("SIGINT", () => server.stop().finally(() => process.exit(130)));

const parts: Record<string, (rig: Rig) => Promise<Figure[]>> = {
  ...Object.fromEntries(
    Object.entries(variants).map(([name, variant]) => [`load: ${name}`, (rig: Rig) => benchLoad(rig, name, variant)]),
  ),
  first: benchFirstLoad,
  small: benchSmall,
  backfill: benchBackfill,
  "replay: 10,000": (rig) => benchReplay(rig, 10_000),
  "replay: 100,000": async (rig) => [
    ...(await benchReplay(rig, 100_000)),
    ...(await benchReplay(rig, 100_000, "catchUp")),
    ...(await benchReplay(rig, 100_000, "stamped")),
  ],
  "replay: 1,000,000": (rig) => benchReplay(rig, 1_000_000),
  "replay, after a load: 1,000,000": (rig) => benchReplay(rig, 1_000_000, "catchUp"),
  growth: benchGrowth,
  "log: first": benchFirstLog,
  "log: batch": benchBatch,
  updated_at: benchUpdatedAt,
  csv: (rig) => benchCsv(rig, server.url),
  file: benchFile,
  remote: (rig) => benchRemote(rig, server.url),
  questions: (rig) => benchAsking(rig, server.url),
  status: benchStatus,
  saved: (rig) => benchSavedPlan(rig),
  mending: (rig) => benchMending(rig),
  repairing: (rig) => benchRepairing(rig),
  demo: benchDemoStart,
  scale: benchScale,
  week: (rig) => benchWeek(rig, server.url),
  screens: (rig) => rig.clear().then(() => benchScreens(server.url)),
};

const wanted = process.argv.slice(2);
const rig = await openRig(server.url);
try {
  const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GB`;
  console.log(`${machine}, Node ${process.version}, PostgreSQL ${await rig.value("SHOW server_version")}\n`);
  console.log("| Work | Figure | Goal |\n|---|---|---|");
  for (const [name, run] of Object.entries(parts)) {
    if (wanted.length > 0 && !wanted.some((piece) => name.includes(piece))) continue;
    for (const { work, figure, goal } of await run(rig)) console.log(`| ${work} | ${figure} | ${goal} |`);
  }
} finally {
  await rig.close();
  await server.stop();
}
