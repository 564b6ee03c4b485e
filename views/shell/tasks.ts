import { Watched } from "./watched.ts";

/** Work in progress. Its step changes without notice: the status line looks at it on a timer. */
export interface Task {
  step: string;
  startedAt: number;
  readonly controller: AbortController;
  /** The layer whose keys wait for it. Background reads have none. */
  readonly holds?: number;
}

export interface TaskHandle {
  readonly signal: AbortSignal;
  progress(step: string): void;
}

export class Tasks extends Watched<readonly Task[]> {
  constructor() {
    super([]);
  }

  async track<T>(
    step: string,
    { holds, controller = new AbortController() }: Partial<Pick<Task, "holds" | "controller">>,
    work: (handle: TaskHandle) => Promise<T>,
  ): Promise<T> {
    const task: Task = { step, startedAt: performance.now(), controller, holds };
    const progress = (next: string): void => {
      task.step = next;
    };
    this.set([...this.get(), task]);
    try {
      return await work({ signal: controller.signal, progress });
    } finally {
      this.set(this.get().filter((other) => other !== task));
    }
  }

  holding(layer: number): Task | undefined {
    return this.get().find(({ holds }) => holds === layer);
  }

  /** The time that the user took to answer a question is no part of the work. */
  restartClocks(): void {
    for (const task of this.get()) if (task.holds !== undefined) task.startedAt = performance.now();
  }

  /** False if there was nothing left to cancel. */
  cancel(): boolean {
    const running = this.get().filter(({ controller }) => !controller.signal.aborted);
    for (const { controller } of running) controller.abort();
    return running.length > 0;
  }

  /** Resolves once nothing is running. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (this.get().length > 0) return;
        stop();
        resolve();
      };
      const stop = this.subscribe(check);
      check();
    });
  }
}
