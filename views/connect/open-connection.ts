import { connect, openDemo } from "../../src/commands/connect.ts";
import { paragraph } from "../../src/format/line.ts";
import { asRefusal, type Refusal } from "../../src/refusal.ts";
import type { Warehouse } from "../../src/warehouse/warehouse.ts";
import { firstScreen } from "../board/home.ts";
import { askForm } from "../dialogs/form.tsx";
import type { Destination } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";
import type { TaskHandle } from "../shell/tasks.ts";

const practiceWelcome = "Try anything here. N moves the shop on by a day, and Z resets it.";

async function open(shell: Shell, { db, reset = false }: Destination, handle: TaskHandle): Promise<Warehouse> {
  if (db !== "demo") return connect({ db, ...handle });
  const current = shell.warehouse.get();
  if (current?.info.embedded && !reset) return current;
  if (current?.info.embedded) {
    // Its folder has room for one server.
    shell.warehouse.set(undefined);
    await current.close();
  }
  return openDemo({ reset, ...handle });
}

function askPassword(shell: Shell, db: string | undefined, refusal: Refusal): Promise<Warehouse | undefined> {
  return askForm(shell, {
    title: "Password",
    intro: (width) => paragraph(refusal.problems[0]?.cause ?? "", width),
    fields: [{ label: "Password", kind: "password", help: "It is used for this session, and stored nowhere." }],
    verb: "connect",
    step: "Connecting",
    submit: ([password], handle) => connect({ db, password, ...handle }),
  });
}

/** Opens the first screen on the new warehouse, or gives the reason that it could not. Any earlier one stays until then. */
export async function openConnection(shell: Shell, destination: Destination): Promise<Refusal | undefined> {
  const step = destination.db === "demo" ? "Opening the practice warehouse" : "Connecting";
  let warehouse: Warehouse | undefined;
  try {
    warehouse = await shell.tasks.track(step, { holds: shell.layers.topId }, (task) => open(shell, destination, task));
  } catch (error) {
    const refusal = asRefusal(error);
    shell.keys.drop();
    if (refusal.has("password_required") || refusal.has("wrong_password")) {
      warehouse = await askPassword(shell, destination.db, refusal);
    }
    if (!warehouse) return refusal;
  }
  const earlier = shell.warehouse.get();
  shell.warehouse.set(warehouse);
  shell.store.setConnection(warehouse.info.address);
  shell.layers.start(firstScreen(shell));
  if (warehouse.info.embedded && !shell.notice.get()) shell.notice.set({ kind: "done", text: practiceWelcome });
  if (earlier !== warehouse) await earlier?.close();
  return undefined;
}
