import type { Reporter, TestModule } from "vitest/node";

/** Lists the tests that this machine could not run. With YORE_TEST_NO_SKIPS set, any such test fails the run. */
export class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], _: unknown, reason: string) {
    const skipped = modules.flatMap((module) => [...module.children.allTests("skipped")]);
    if (skipped.length === 0 || skipped[0]?.project.globalConfig.testNamePattern) return;
    // A failed hook also skips its tests.
    if (reason !== "passed") return;
    const lines = skipped.map((test) => `  ${test.module.relativeModuleId}: ${test.fullName}`);
    console.log(["Skipped (the whole suite needs PostgreSQL's programs, PgBouncer and openssl):", ...lines].join("\n"));
    if (process.env.YORE_TEST_NO_SKIPS) process.exitCode = 1;
  }
}
