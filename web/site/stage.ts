// The canvas, and the worker that draws on it.

import { byId, make } from "./dom.js";
import type { Change, FromWorker, ToWorker } from "./protocol.js";

/** More pixels than these would cost a frame more than they show. */
const MAX_PIXELS_PER_POINT = 2;
const MAX_PIXELS = 2.6e6;

export class Stage {
  /** It has the focus and takes the input, since the canvas in it is replaced along with a worker. */
  readonly element = byId("stage");
  pixelsPerPoint = 1;
  #worker: Worker;
  /** Each "open" that has yet to be answered. */
  #openings: ((refusal?: string) => void)[] = [];

  constructor(private readonly listener: (message: FromWorker) => void) {
    this.#worker = this.#start();
    new ResizeObserver(() => this.#resize()).observe(this.element);
    // A move to another display changes the pixels, and not the size.
    addEventListener("resize", () => this.#resize());
  }

  change(change: Change): void {
    this.#post({ type: "change", change });
  }

  savePicture(name: string): void {
    this.#post({ type: "picture", name });
  }

  /** Resolves with the reason, if the scene is refused. */
  open(request: Omit<ToWorker & { type: "open" }, "type">): Promise<string | undefined> {
    this.#resize();
    this.#post({ type: "open", ...request });
    return new Promise((resolve) => this.#openings.push(resolve));
  }

  /** Abandons whatever the worker is doing, and starts another with no scene. */
  replaceWorker(reason: string): void {
    this.#worker.terminate();
    this.#openings.splice(0).forEach((resolve) => resolve(reason));
    this.#worker = this.#start();
  }

  #post(message: ToWorker): void {
    this.#worker.postMessage(message);
  }

  #start(): Worker {
    const worker = new Worker(new URL("playground-worker.js", import.meta.url), { type: "module" });
    const element = make("canvas");
    const canvas = element.transferControlToOffscreen();
    this.element.replaceChildren(element);
    worker.postMessage({ type: "start", canvas } satisfies ToWorker, [canvas]);
    worker.onerror = () =>
      this.listener({ type: "failed", message: "Carom could not be loaded. Try again later.", hasCrashed: false });
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.type === "opened") this.#openings.shift()?.(data.refusal);
      if (data.type === "cursor") this.element.style.cursor = data.cursor;
      if (data.type === "failed" && data.hasCrashed)
        this.#openings.splice(0).forEach((resolve) => resolve(data.message));
      this.listener(data);
    };
    return worker;
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.element;
    if (clientWidth === 0 || clientHeight === 0) return;
    const pixelsPerPoint = Math.min(
      devicePixelRatio,
      MAX_PIXELS_PER_POINT,
      Math.sqrt(MAX_PIXELS / (clientWidth * clientHeight)),
    );
    this.pixelsPerPoint = pixelsPerPoint;
    this.#post({
      type: "resize",
      size: [Math.ceil(clientWidth * pixelsPerPoint), Math.ceil(clientHeight * pixelsPerPoint)],
      pixelsPerPoint,
    });
  }
}
