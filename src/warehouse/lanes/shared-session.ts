import { Refusal } from "../../refusal.ts";
import type { Lane } from "../warehouse.ts";
import type { Link } from "./link.ts";

const SETTINGS_AS_SQL = `
  SELECT concat(
    string_agg(format('SELECT set_config(%L, %L, false);', name, current_setting(name)), ''),
    format('SELECT set_config(''role'', %L, false)', current_setting('role')))
  FROM pg_settings WHERE source = 'session' AND name NOT LIKE 'transaction\\_%'`;

/** Where all lanes have one session, keeps the REPL's settings and transaction apart from the other lanes' work. */
export class SharedSession {
  replIsIn = false;
  private session = 0;
  private restoreRepl = "";

  async switchTo(lane: Lane, link: Link): Promise<void> {
    if (link.session !== this.session) {
      this.session = link.session;
      this.replIsIn = false;
      this.restoreRepl = "";
    }
    if (this.replIsIn === (lane === "repl")) return;
    if (this.replIsIn) await this.putReplAside(link);
    else await link.runOrDrop(this.restoreRepl);
    this.replIsIn = !this.replIsIn;
  }

  private async putReplAside(link: Link): Promise<void> {
    if (link.transaction !== "idle") {
      throw new Refusal({
        code: "open_transaction",
        cause: "The REPL has an open transaction, and the practice warehouse has only that one session.",
        fix: "End it with COMMIT or ROLLBACK in the REPL.",
        retryable: true,
      });
    }
    const { rows } = await link.run((client) => client.query<{ concat: string }>(SETTINGS_AS_SQL));
    this.restoreRepl = rows[0]?.concat ?? "";
    await link.runOrDrop("RESET ROLE; RESET ALL");
  }
}
