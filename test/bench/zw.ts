import { execSync } from "node:child_process";
import { eventsSql } from "./dated.ts";
import { openRig } from "./rig.ts";
const rig = await openRig("postgres://postgres@127.0.0.1:5545/postgres");
const cpu=()=>{const p=execSync("head -1 $(psql -h 127.0.0.1 -p 5545 -U postgres -Atc 'show data_directory')/postmaster.pid").toString().trim(); const f=execSync(`sleep 0.7; cat /proc/${p}/stat`).toString().split(" "); return (+f[15]+ +f[16])/100};
const V="c0,c1,c2,c3,c4,c5,c6,c7,c8,c9";
await rig.clear();
await rig.sql(`CREATE TABLE b.log AS ${eventsSql(+process.argv[2], 1, 5)}`);
rig.define("log", { target: "b.yore", source: "b.log", key_columns: ["id"], event_time: "at" });
for (const m of JSON.parse(process.argv[3])) {
if (m) await rig.sql(`UPDATE b.log SET c0=c0-1 WHERE id%${m}=0 AND at::date='2020-01-04'`, "VACUUM FULL b.log");
await rig.sql("VACUUM ANALYZE b.log");
const t=async(n,f)=>{await rig.sql("DROP TABLE IF EXISTS b.yore,b.hand"); const a=cpu(); const w=await f(); console.log(m,n,"wall",w.toFixed(2),"cpu",(cpu()-a).toFixed(2))};
await t("hand",()=>rig.sql(`CREATE TABLE b.hand AS SELECT id, ${V}, at AS valid_from, lead(at) OVER (PARTITION BY id ORDER BY at) AS valid_to FROM b.log`,"CREATE UNIQUE INDEX ON b.hand (id, valid_to)"));
for (const p of ["/tmp/wt/fast/dist/old/yore.mjs","/tmp/wt/fast/dist/yore.mjs"].slice(process.argv[4]?1:0)) { process.env.YORE_BENCH_PROGRAM=p; await rig.sql("DROP TABLE IF EXISTS b.yore,b.yore_runs CASCADE"); execSync(`psql -h 127.0.0.1 -p 5545 -U postgres -Atc "select 'drop table b.'||tablename||';' from pg_tables where schemaname='b' and tablename like 'yore%'" | psql -q -h 127.0.0.1 -p 5545 -U postgres; : > /tmp/pg/blog`); await t(p,()=>rig.yore("apply","log.yaml","--yes"));}
console.log(execSync("/tmp/slow 60|awk '$1>40'").toString());
}
await rig.close();
