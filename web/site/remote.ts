// The module in a worker of its own, which can be stopped at any moment.

import type { Call } from "../lib/engine.js";
import type { Answer } from "./lab-worker.js";

export class Stopped extends Error {}

export class Remote {
  readonly #worker = new Worker(new URL("lab-worker.js", import.meta.url), { type: "module" });
  #reject: ((error: Error) => void) | undefined;

  constructor(private readonly onCompiled?: (done: number, total: number) => void) {}

  /** Await each call before making the next. */
  call<T = void>(call: Call): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      this.#worker.onerror = () => reject(new Error("Carom could not be loaded. Try again later."));
      this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => {
        if ("compiled" in data) this.onCompiled?.(...data.compiled);
        else if ("error" in data) reject(new Error(data.error));
        else resolve(data.value as T);
      };
      this.#worker.postMessage(call);
    });
  }

  /** A call that is under way rejects with {@link Stopped}. */
  stop(): void {
    this.#worker.terminate();
    this.#reject?.(new Stopped());
  }
}
