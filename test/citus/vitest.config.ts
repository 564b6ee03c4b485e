import { defineConfig } from "vitest/config";
import usual from "../vitest.config.ts";

if (!process.env.YORE_TEST_CITUS) throw new Error("Set YORE_TEST_CITUS to a superuser's URL of a Citus coordinator.");
process.env.YORE_TEST_DB = process.env.YORE_TEST_CITUS;
process.env.YORE_TEST_RUNS ??= "4";

export default defineConfig({
  ...usual,
  test: {
    ...usual.test,
    // Citus fails where two databases join the cluster at once.
    fileParallelism: false,
    include: [
      "test/citus/*.cluster.ts",
      "test/history/**/*.property.test.ts",
      "test/history/engine/{backfills,replays,dated}.test.ts",
    ],
  },
});
