import { Duplex } from "node:stream";
import { Worker } from "node:worker_threads";
import { workerFile } from "./worker-file.ts";

type Done = (error?: Error | null) => void;

/** What pg takes for a socket, with the embedded server at its far end. Destroying it ends that server at once. */
export class WorkerSocket extends Duplex {
  /** Settles when the server no longer touches its folder. */
  readonly stopped: Promise<unknown>;
  private readonly worker: Worker;

  constructor(dataFolder: string) {
    super();
    // What the server prints must not land on the screen.
    this.worker = new Worker(workerFile, { workerData: dataFolder, execArgv: [], stdout: true, stderr: true });
    this.worker.on("message", (bytes: Uint8Array) => {
      if (bytes.length > 0) this.push(Buffer.from(bytes.buffer));
    });
    this.worker.on("error", (error) => this.destroy(error));
    this.stopped = new Promise((resolve) => this.worker.once("exit", resolve)).then(() => this.destroy());
  }

  connect(): void {
    process.nextTick(() => this.emit("connect"));
  }

  setNoDelay(): void {}

  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: Done): void {
    this.worker.postMessage(Buffer.concat(chunks.map(({ chunk }) => chunk)));
    done();
  }

  override _final(done: Done): void {
    this.worker.postMessage(null);
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    void this.worker.terminate();
    done(error);
  }
}
