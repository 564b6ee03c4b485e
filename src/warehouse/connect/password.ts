import { createReadStream, existsSync, statSync } from "node:fs";
import { Refusal } from "../../refusal.ts";
import { describeEndpoint, type Endpoint, type Settings, SOCKET_FOLDERS } from "./settings.ts";

/** Called only when the server asks for a password. */
export async function findPassword(settings: Settings, endpoint: Endpoint): Promise<string> {
  const { keywords, user, database, files } = settings;
  if (keywords.password) return keywords.password;
  const file = keywords.passfile || files.passwords;
  const stats = existsSync(file) ? statSync(file) : undefined;
  const exposed = stats !== undefined && process.platform !== "win32" && (stats.mode & 0o077) !== 0;
  if (stats?.isFile() && !exposed) {
    // pgpass's main entry cannot be told which file to read.
    const { default: pgpass } = await import("pgpass/lib/helper.js");
    const host = SOCKET_FOLDERS.includes(endpoint.host) ? "localhost" : endpoint.host;
    const found = await new Promise<string | undefined>((resolve) =>
      pgpass.getPassword({ host, port: endpoint.port, database, user }, createReadStream(file), resolve),
    );
    if (found) return found;
  }
  throw new Refusal({
    code: "password_required",
    cause: `${describeEndpoint(endpoint)} asks for the password of ${user}.`,
    fix: exposed
      ? `${file} is ignored because others can read it: run chmod 600 on it.`
      : `Put it in ${file}, or set PGPASSWORD.`,
  });
}
