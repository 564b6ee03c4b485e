import { Box, type SuspendTerminal, useApp, useWindowSize } from "ink";
import { type ReactElement, type ReactNode, useEffect, useMemo } from "react";
import { Keyboard } from "./keys/keyboard.tsx";
import { Status } from "./parts/status.tsx";
import { Router } from "./router.tsx";
import { LayerContext, type LayerPlace, ShellContext } from "./shell/hooks.ts";
import type { Shell } from "./shell/shell.ts";
import { useWatched } from "./shell/watched.ts";

function Placed({ id, visible, top, children }: LayerPlace & { readonly children: ReactNode }): ReactElement {
  const place = useMemo(() => ({ id, visible, top }), [id, visible, top]);
  return <LayerContext value={place}>{children}</LayerContext>;
}

interface AppProps {
  readonly shell: Shell;
  onSuspension?(suspendTerminal: SuspendTerminal): void;
}

/** The topmost screen, with the topmost dialog and the status line over it. */
export function App({ shell, onSuspension }: AppProps): ReactElement {
  const { suspendTerminal } = useApp();
  useEffect(() => onSuspension?.(suspendTerminal), [onSuspension, suspendTerminal]);
  const { columns, rows } = useWindowSize();
  const layers = useWatched(shell.layers);
  const [top, screen] = [layers.at(-1), layers.findLast(({ route }) => route)];
  return (
    <ShellContext value={shell}>
      <Box width={columns} height={rows} flexDirection="column">
        {layers.map((layer) => (
          <Placed key={layer.id} id={layer.id} visible={layer === top || layer === screen} top={layer === top}>
            {layer.route ? <Router route={layer.route} /> : layer.dialog}
          </Placed>
        ))}
        <Status />
      </Box>
      <Keyboard />
    </ShellContext>
  );
}
