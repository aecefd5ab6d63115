// Steps and draws the playground, so that the page's own thread is always free.

import { call, callWith, CaromError, newTarget, paste } from "../lib/engine.js";
import { compiling, gpuSupport } from "../lib/host.js";
import { messageOf } from "./dom.js";
import { drawFeedback, type Feedback } from "./feedback.js";
import type { Change, FromWorker, Menus, NamedBytes, Report, Size, ToWorker } from "./protocol.js";

/** In ms: the least time between reports while nothing is touched, and the wait for a display that may be hidden. */
const REPORT_INTERVAL = 120;
const HIDDEN_WAIT = 100;

const post = (message: FromWorker): void => postMessage(message);

let context: OffscreenCanvasRenderingContext2D | null = null;
let size: Size = { size: [1, 1], pixelsPerPoint: 1 };
/** The running playground, if there is one. */
let target: number | undefined;
const changes: Change[] = [];
/** Work that must not fall between the calls of one picture. */
const errands: (() => Promise<void>)[] = [];
let [isStale, isHurrying, owesReport, reportedAt] = [false, false, false, 0];
let pictureName: string | undefined;
let cursor = "";
let wake: (() => void) | undefined;

compiling.listener = (done, total) => post({ type: "compiling", done, total });

async function open({ opening, backend, files }: ToWorker & { type: "open" }): Promise<void> {
  const [old, next] = [target, newTarget()];
  try {
    if (backend !== "cpu") await gpuSupport();
    await call({ target: next, method: "newPlayground", arguments: { opening, backend }, files });
  } catch (error) {
    if (!(error instanceof CaromError) || error.kind === "crash") throw error;
    post({ type: "opened", refusal: error.message });
    return;
  }
  [target, isStale, isHurrying, changes.length, reportedAt] = [next, true, opening.frames !== undefined, 0, 0];
  if (old !== undefined) await call({ target: old, method: "free" });
  post({ type: "opened" });
}

async function tick(target: number, context: OffscreenCanvasRenderingContext2D): Promise<void> {
  const [shape, batch, wasStale] = [size, changes.splice(0), isStale];
  isStale = false;
  if (batch.some((change) => typeof change === "object" && ("onGpu" in change || "checking" in change)))
    await gpuSupport();
  const isNew = await callWith<boolean, boolean>(
    { target, method: "advance", arguments: { changes: batch, ...shape } },
    (reply) => {
      for (const [name, contents] of reply.attached.files as NamedBytes[]) post({ type: "file", name, contents });
      return reply.value;
    },
  );
  if (isNew || wasStale) {
    owesReport = true;
    await callWith<Feedback, unknown>({ target, method: "draw" }, (reply) => {
      const [{ canvas }, [width, height], name] = [context, shape.size, pictureName];
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      paste(reply, context, shape.size);
      if (name !== undefined) void canvas.convertToBlob().then((contents) => post({ type: "file", name, contents }));
      pictureName = undefined;
      drawFeedback(context, reply.value, shape.pixelsPerPoint);
      if (cursor !== (cursor = reply.value.cursor ?? "")) post({ type: "cursor", cursor });
    });
  }
  const isControl = (change: Change): boolean => typeof change === "string" || !("input" in change);
  if (owesReport && (batch.some(isControl) || performance.now() - reportedAt > REPORT_INTERVAL)) {
    const report = await call<Report>({ target, method: "report" });
    [owesReport, reportedAt, isHurrying] = [false, performance.now(), isHurrying && report.run.hash === null];
    post({ type: "report", report });
  }
}

/** A hidden tab gets no animation frames, so its scene waits, unless it is being run to a set frame. */
async function loop(): Promise<never> {
  for (;;) {
    try {
      for (let errand; (errand = errands.shift());) await errand();
      if (target !== undefined && context) await tick(target, context);
    } catch (error) {
      target = undefined;
      post({
        type: "failed",
        message: messageOf(error),
        hasCrashed: !(error instanceof CaromError) || error.kind === "crash",
      });
    }
    if (errands.length > 0) continue;
    let [frame, timer] = [0, 0];
    await new Promise<unknown>((resolve) => {
      wake = () => resolve(undefined);
      frame = requestAnimationFrame(resolve);
      if (isHurrying) timer = setTimeout(resolve, HIDDEN_WAIT);
    });
    cancelAnimationFrame(frame);
    clearTimeout(timer);
  }
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  switch (data.type) {
    case "start":
      context = data.canvas.getContext("2d", { alpha: false });
      data.canvas.addEventListener("contextrestored", () => (isStale = true));
      errands.push(async () => post({ type: "menus", menus: await call<Menus>({ method: "menus" }) }));
      return void loop();
    case "open":
      errands.push(() => open(data));
      return wake?.();
    case "change":
      return void changes.push(data.change);
    case "resize":
      [size, isStale] = [{ size: data.size, pixelsPerPoint: data.pixelsPerPoint }, true];
      return;
    case "picture":
      [pictureName, isStale] = [data.name, true];
  }
};
