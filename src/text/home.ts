import { resolve } from "node:path";
import envPaths from "env-paths";

/** The folder of the session store and the practice warehouse. It may not exist yet. */
export function yoreHome(): string {
  const paths = envPaths("yore", { suffix: "" });
  // env-paths calls the XDG state folder `log`; elsewhere `log` is a folder that cleaners empty.
  return resolve(process.env.YORE_HOME || (process.platform === "linux" ? paths.log : paths.data));
}
