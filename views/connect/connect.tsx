import { type ReactElement, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { centred, pane } from "../../src/format/layout.ts";
import { accent, bold, dim, type Line, line, type Size, spread, warning } from "../../src/format/line.ts";
import type { Refusal } from "../../src/refusal.ts";
import { timeAgo } from "../../src/text/time.ts";
import { askForm } from "../dialogs/form.tsx";
import { problemsLines } from "../draw/problems.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { useList } from "../parts/use-list.ts";
import { useShell } from "../shell/hooks.ts";
import type { Destination, Screens } from "../shell/routes.ts";
import { openConnection } from "./open-connection.ts";

interface Way {
  readonly label: Line;
  readonly aside: string;
  go(): unknown;
}

const banner: readonly Line[] = [
  line(dim("├"), accent("━━━━━"), dim("┿"), warning("━━━━━━━━"), dim("┤ · · ├"), accent("━━━━━━▶"), "  ", bold("yore")),
  dim("keeps the history of PostgreSQL tables"),
];

const connectionHelp =
  "A URL, key=value text or a database's name, as psql takes them. Empty uses the PG variables and psql's defaults. A password is asked for if one is needed.";

export function Connect({ start }: Screens["connect"]): ReactElement {
  const shell = useShell();
  const [state, setState] = useState<{ busy?: Destination; error?: Refusal }>({ busy: start });
  const typed = useRef("");
  async function go(destination: Destination): Promise<void> {
    setState({ busy: destination });
    setState({ error: await openConnection(shell, destination) });
  }
  const begin = useEffectEvent(() => void (start && go(start)));
  useEffect(() => begin(), []);

  async function other(): Promise<void> {
    const placeholder = "postgres://user@host:5432/database";
    const fields = [{ label: "Connect to", value: typed.current, placeholder, help: connectionHelp }];
    const db = await askForm(shell, { title: "New connection", fields, verb: "connect", submit: ([text]) => text });
    if (db === undefined) return;
    typed.current = db;
    await go({ db: db || undefined });
  }
  const demo = (): Promise<void> => go({ db: "demo" });
  const isChoosing = !state.busy;
  // The store is not opened for the first frame of a start that knows where to go.
  const recent = useMemo(() => (isChoosing ? shell.store.recentConnections() : []), [shell, isChoosing]);
  const ways: Way[] = [
    ...recent
      .filter(({ address }) => address !== "demo")
      .map(({ address, usedAt }) => ({ label: line(address), aside: timeAgo(usedAt), go: () => go({ db: address }) })),
    { label: line("Connect to your own warehouse…"), aside: "n", go: other },
    { label: line("Try the practice warehouse", dim("  a made-up shop, no server needed")), aside: "d", go: demo },
  ];
  const list = useList(ways);

  function draw(size: Size): Line[] {
    if (state.busy) {
      const note = state.busy.db === "demo" ? "Opening the practice warehouse…" : "Connecting…";
      return centred([...banner, [], line(note)], size);
    }
    const width = Math.min(size.width - 2, 76);
    const problems = state.error ? [[], ...problemsLines(state.error.problems, width)] : [];
    const height = Math.max(4, Math.min(list.height + 2, 12, size.height - problems.length - 3));
    const row = ({ label, aside }: Way, room: number): Line => spread(label, dim(aside), room);
    const box = pane({ title: "Connect", focused: true }, { width, height }, (inner) => list.draw(inner, row));
    return centred([...banner, [], ...box, ...problems], size);
  }
  const commands = state.busy ? [] : [...bind("connect", { choose: list.item?.go, other, demo }), ...list.commands];
  return <Screen commands={commands} draw={draw} />;
}
