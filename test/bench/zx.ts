import { execSync } from "node:child_process";
import { changeSource, usual } from "./data.ts";
import { startHistory } from "./loads.ts";
import { openRig, dayOf } from "./rig.ts";
const rig = await openRig("postgres://postgres@127.0.0.1:5545/postgres");
const shape={...usual, keys:+process.argv[2]};
const run=(...a)=>{execSync(": > /tmp/pg/blog"); console.log(a.join(" "), rig.yore(...a), "\n"+execSync("/tmp/slow 70 | awk '$1>25'; cp /tmp/pg/blog /tmp/fast_"+a[0]+".log").toString())};
await startHistory(rig, shape);
if (process.argv[3]=="back") {
await rig.sql(...changeSource(shape, 1), "CREATE TABLE b.middle AS TABLE b.src", ...changeSource(shape, 2), "VACUUM ANALYZE");
const m=["apply","load.yaml","--yes","--source", "b.middle", "--at", dayOf(10)];
run(...m); rig.yore("undo","load.yaml","--yes"); rig.yore("apply","load.yaml","--yes","--at",dayOf(20)); await rig.settle(); run(...m);
} else {
await rig.sql("UPDATE b.src SET c0=c0+1","VACUUM FULL b.src","VACUUM ANALYZE");
run("apply","load.yaml","--yes","--force","--at",dayOf(10)); await rig.settle();
run("retract","load.yaml","2","--yes","--force");
}
await rig.close();
