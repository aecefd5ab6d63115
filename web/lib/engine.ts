// Loads the WebAssembly module, and makes its calls one at a time, in order.

import { begin, type Exchange, jspi } from "./host.js";
import init, { type InitOutput } from "./wasm/carom.js";

/** Why a call failed. The message names the cause. */
export class CaromError extends Error {
  override name = "CaromError";

  constructor(
    /**
     * `input`: a scene or an argument is wrong, or past a limit. `checkpoint`: one is damaged, or from a later release.
     * `device`: the GPU is missing, lost or too small. `crash`: the module has stopped, until the page is loaded again.
     */
    readonly kind: "input" | "checkpoint" | "device" | "crash",
    message: string,
  ) {
    super(message);
  }
}

/** A call's result, and the bytes or pictures that came with it. */
export interface Reply<T> {
  value: T;
  attached: Record<string, unknown>;
  memory: WebAssembly.Memory;
}

export interface Call {
  /** The number of the object to call or to make. */
  target?: number;
  method: string;
  arguments?: object;
  files?: [string, Uint8Array][];
  /** The call keeps its turn, and waits for this. */
  ready?: Promise<unknown>;
}

let loading: Promise<InitOutput> | undefined;
let serve: (() => Promise<void> | void) | undefined;
let queue: Promise<unknown> = Promise.resolve();
let crash: CaromError | undefined;
let lastTarget = 0;

/** A number for a new object. */
export const newTarget = (): number => ++lastTarget;

/** Starts to fetch and compile the module, if no call has yet. A fetch that fails is tried again by the next call. */
export function load(): Promise<InitOutput> {
  return (loading ??= init().catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
}

/** JSON would turn a number that is not finite into null, and a typed array into an object. */
function plain(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new CaromError("input", `${/^\d+$/.test(key) ? "an item of a list" : key} is ${value}, and must be finite`);
  }
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

/** `use` runs before any later call, which may overwrite a picture. */
export async function callWith<T, R>(call: Call, use: (reply: Reply<T>) => R): Promise<R> {
  const { target = 0, method, files = [] } = call;
  // The arguments are read now, so the caller is free to change them.
  const request = JSON.stringify({ target, method, arguments: call.arguments ?? {} }, plain);
  const result = queue.then(async () => {
    const { memory, serve: bare } = await load();
    await call.ready;
    if (crash) throw crash;
    const exchange: Exchange = { request, files, attached: {} };
    begin(exchange);
    try {
      await (serve ??= jspi.promising?.(bare) ?? bare)();
    } catch (error) {
      throw (crash = new CaromError(
        "crash",
        `Carom has stopped: ${exchange.panic ?? `${String(error)}; it may have run out of memory`}`,
      ));
    }
    if (exchange.refusal) throw new CaromError(exchange.refusal.kind as CaromError["kind"], exchange.refusal.message);
    return use({ value: JSON.parse(exchange.reply ?? "null") as T, attached: exchange.attached, memory });
  });
  queue = result.catch(() => undefined);
  return result;
}

export function call<T = void>(call: Call): Promise<T> {
  return callWith<T, T>(call, ({ value }) => value);
}

type Context = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

/** Copies a reply's picture, if it has one. The GPU leaves it on a canvas, and the CPU in the module's memory. */
export function paste(
  { attached: { picture }, memory }: Reply<unknown>,
  context: Context,
  size: [number, number],
): void {
  if (typeof picture === "number") {
    const pixels = new Uint8ClampedArray(memory.buffer, picture, 4 * size[0] * size[1]);
    context.putImageData(new ImageData(pixels, ...size), 0, 0);
  } else if (picture instanceof OffscreenCanvas) {
    context.save();
    context.resetTransform();
    [context.globalAlpha, context.globalCompositeOperation] = [1, "copy"];
    context.drawImage(picture, 0, 0);
    context.restore();
  }
}
