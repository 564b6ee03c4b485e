import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { execAt, postgresBin, startServer } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys } from "./terminal.ts";

const { enter, esc } = keys;

test.skipIf(!postgresBin)(
  "a password is asked for, masked and kept nowhere, and the connection is offered again",
  async () => {
    const server = await startServer({
      hba: "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256",
    });
    onTestFinished(() => server.stop());
    await execAt(server.url, "CREATE ROLE analyst LOGIN PASSWORD 'open-sesame'");
    const user = desk(`postgres://analyst@127.0.0.1:${server.port}/postgres`);
    const yore = user.open();
    await yore.sees("Password");
    await yore.press(`guess${enter}`, "•••••", "✗");
    await yore.press(`open-sesame${enter}`, "Browse", "analyst@postgres", "query or files.", "n new history");
    yore.type("q");
    await yore.exited;
    const home = join(user.cwd, ".state");
    const stored = readdirSync(home).map((name) => readFileSync(join(home, name), "latin1"));
    expect(yore.state.output + stored.join("")).not.toContain("sesame");

    const next = user.open({ args: [] });
    await next.sees(`▸postgresql://analyst@127.0.0.1:${server.port}/postgres`);
    await next.press(enter, "Password");
  },
);

test("npm start with no connection opens the practice warehouse, where one key moves the data on", async () => {
  const user = desk("");
  // The user's own definition of that name must not take the practice one's place.
  user.define("customer", "target: stage.customer_history\nsource: stage.customer\n");
  const yore = user.open({ args: [], env: { npm_lifecycle_event: "start" }, timeoutMs: 110_000 });
  await yore.press(enter, "practice warehouse", /any value. → NULL/);
  await yore.press("N", "A day has passed");
  await yore.press(`${esc}t1042${enter}`, "Mari Kask", "deleted for");
  expect(yore.screen()).toContain("5 versions");
});
