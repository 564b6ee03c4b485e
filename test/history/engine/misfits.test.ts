import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, workshop } from "./workshop.ts";

const db = useDatabase();

test.each([
  ["a load", {}, {}],
  ["a load with marked deletes", {}, { deleted_when: "gone" }],
  ["a backfill", { at: day(2), until: day(3) }, {}],
  ["a replay", { atColumn: "at" }, {}],
  ["a log", {}, { event_time: "at", deleted_when: "gone" }],
])("the plan of %s shows no NULL for a value that does not fit, and no delete of its key", async (_, options, more) => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src (id text, v text, at date DEFAULT '${day(2)}', gone boolean);
     INSERT INTO $s.src VALUES ('1', 'long'), ('2', 'long'), ('3', 'b'), ('4', 'a'), ('5', 'long'), ('six', 'a');
     CREATE TABLE $s.hist (id int, v varchar(2), valid_from date, valid_to date, CHECK (num_nulls(v, valid_from) = 0 OR id = 2));
     INSERT INTO $s.hist VALUES (1, 'a', '${day(1)}'), (2, NULL, '${day(1)}'), (3, 'a', '${day(1)}'), (4, 'a', '${day(1)}')`,
    { data_columns: ["v"] },
  );
  const { summary, changes } = await shop.plan(options, more);
  expect(summary.blockers.map(({ code }) => code)).toEqual(["value_does_not_fit", "value_does_not_fit"]);
  expect(summary.counts).toEqual({ inserted: 0, updated: 1, deleted: 0, inplace: 0, unchanged: 1 });
  expect(await changes.sample(db.context(), 9)).toMatchObject([{ key: ["3"], old: ["a"], new: ["b"] }]);
});
