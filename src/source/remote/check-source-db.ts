import { refuseAt } from "../../refusal.ts";
import { parseConnection } from "../../warehouse/connect/parse-connection.ts";

/** A definition is copied into the ledger and the session store, so this must pass before it is kept anywhere. */
export function checkSourceDb(text: string, place: string): void {
  const { password, sslpassword, ...named } = parseConnection(text, `source_db (${place})`);
  if (password || sslpassword) {
    throw refuseAt(place, {
      code: "password_in_definition",
      cause: "source_db holds a password, and everyone who reads the ledger would see it.",
      fix: "Remove it, and put it in ~/.pgpass or a service file.",
    });
  }
  if (text === "demo" || Object.keys(named).length === 0) {
    throw refuseAt(place, {
      code: "bad_connection",
      cause: "source_db must name a database on a server.",
      fix: "Write postgres://USER@HOST/DATABASE, service=NAME or dbname=NAME.",
    });
  }
}
