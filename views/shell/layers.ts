import type { ReactNode } from "react";
import type { Route, ScreenName } from "./routes.ts";
import { Watched } from "./watched.ts";

/** A screen or a dialog. Those beneath the top stay mounted, so going back finds them as they were. */
export type Layer = { readonly id: number } & (
  | { readonly route: Route; readonly dialog?: undefined }
  | { readonly route?: undefined; readonly dialog: ReactNode; dismiss(): void }
);

export class Layers extends Watched<readonly Layer[]> {
  #lastId = 0;

  constructor() {
    super([]);
  }

  get topId(): number {
    return this.get().at(-1)?.id ?? 0;
  }

  /** Opens a screen, in place of the topmost ones that are among `replacing`. */
  open(route: Route, replacing: readonly ScreenName[] = []): void {
    const stays = this.get().findLastIndex((layer) => !layer.route || !replacing.includes(layer.route.screen));
    this.set([...this.get().slice(0, stays + 1), { id: ++this.#lastId, route }]);
  }

  /** Leaves only this screen. */
  start(route: Route): void {
    this.set([{ id: ++this.#lastId, route }]);
  }

  /** Goes back to a screen that is open already. */
  backTo(screen: ScreenName): void {
    this.set(this.get().slice(0, this.get().findLastIndex(({ route }) => route?.screen === screen) + 1));
  }

  close(id: number = this.topId): void {
    this.set(this.get().filter((layer) => layer.id !== id));
  }

  /** Resolves with the dialog's answer, or undefined when it is closed without one. */
  ask<T>(dialog: (done: (answer?: T) => void) => ReactNode): Promise<T | undefined> {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const done = (answer?: T): void => {
        this.close(id);
        resolve(answer);
      };
      this.set([...this.get(), { id, dialog: dialog(done), dismiss: done }]);
    });
  }

  /** So that work which is waiting for an answer can end. */
  dismissDialogs(): void {
    for (const layer of this.get()) if (!layer.route) layer.dismiss();
  }
}
