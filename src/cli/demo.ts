import { advanceDemo, demoDefinitions } from "../commands/demo.ts";
import { jsonLine } from "../format/json-lines.ts";
import { lines } from "../format/output.ts";
import type { Call } from "../subcommands/subcommand.ts";

/** `yore demo` where no workbench opens: makes the practice warehouse ready for the other commands. */
export async function demo({ connect, output, flags }: Call): Promise<number> {
  const context = await connect();
  const changed = flags.nextDay ? await advanceDemo(context) : undefined;
  const definitions = demoDefinitions().map(({ name }) => name);
  const ready = [
    `The practice warehouse is ready, with the definitions ${definitions.join(", ")}.`,
    `Try: yore plan ${definitions[0]} --db demo`,
  ];
  await output.write(
    flags.json ? jsonLine({ status: "ready", definitions, changed }) : lines(changed ? [changed] : ready),
  );
  return 0;
}
