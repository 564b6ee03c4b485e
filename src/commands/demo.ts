import { shopDefinitions } from "../demo/definitions.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./context.ts";

/** Moves the practice warehouse's sources on by a day, and says what changed. */
export async function advanceDemo(context: Context): Promise<string> {
  const { warehouse, signal } = context;
  if (!warehouse.info.embedded) {
    throw new Refusal({
      code: "not_demo",
      cause: `Only the practice warehouse can be moved on by a day, and this is ${warehouse.info.label}.`,
      fix: "Open it with: yore demo",
    });
  }
  const { nextDay } = await import("../demo/shop.ts");
  return warehouse.use("browse", signal, (db) => db.transaction(() => nextDay(db)));
}

/** Definitions that the practice warehouse answers to by name, with no file. */
export function demoDefinitions(): { name: string; yaml: string }[] {
  return Object.entries(shopDefinitions).map(([name, yaml]) => ({ name, yaml }));
}
