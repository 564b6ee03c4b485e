import type { SessionSummary } from "../../sessions/model.ts";
import { jsonLine } from "../format/json-lines.ts";
import { sessionsText, sessionText } from "../format/sessions-text.ts";
import { Refusal } from "../refusal.ts";
import { usageRefusal } from "./parse.ts";
import { printObjects } from "./print-objects.ts";
import { dataFormat } from "./row-printer.ts";
import type { Call } from "./subcommand.ts";

function summaryJson(session: SessionSummary): Record<string, unknown> {
  const { id, kind, startedAt, endedAt, connection, commands, runs, firstCommand } = session;
  return {
    id,
    kind,
    started_at: startedAt,
    ended_at: endedAt,
    connection,
    commands,
    runs,
    first_command: firstCommand,
  };
}

async function clear({ store, output, flags, args }: Call): Promise<void> {
  if (args.length > 0 || flags.search !== undefined) {
    throw usageRefusal("--clear erases every session, not some.", "Give it alone.");
  }
  if (!store.clear()) {
    const fix = "Mend what the notice names, then run it again.";
    throw new Refusal({ code: "store_unusable", cause: "The session history was not erased.", fix }, "failed");
  }
  await output.write(flags.json ? jsonLine({ status: "cleared" }) : "The session history is erased.\n");
}

async function list(call: Call): Promise<void> {
  const { search, limit = 50 } = call.flags;
  const found = call.store.sessions({ search, limit });
  if (!dataFormat(call.flags)) return call.output.write(sessionsText(found, call.output));
  const names = ["id", "kind", "started_at", "ended_at", "connection", "commands", "runs", "first_command"];
  await printObjects(call, names, found.map(summaryJson));
}

async function show(call: Call, id: string): Promise<void> {
  const { store, output, flags } = call;
  const session = store.session(Number(id));
  if (!session) {
    throw new Refusal({
      code: "unknown_session",
      cause: `There is no session ${id}.`,
      fix: "List them with: sessions",
    });
  }
  if (flags.json) return output.write(jsonLine({ ...summaryJson(session), events: session.events }));
  if (!dataFormat(flags)) return output.write(sessionText(session, output));
  const events = session.events.map((event) => ({ ...event }));
  await printObjects(call, ["at", "kind", "text", "action", "target", "outcome", "run", "milliseconds"], events);
}

export async function sessions(call: Call): Promise<number> {
  const [id] = call.args;
  await (call.flags.clear ? clear(call) : id === undefined ? list(call) : show(call, id));
  return 0;
}
