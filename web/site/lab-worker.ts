// Makes a page's calls into the module, off the page's thread. `remote.ts` is the other side.

import { type Call, call } from "../lib/engine.js";
import { compiling, gpuSupport } from "../lib/host.js";
import { messageOf } from "./dom.js";

export type Answer = { value: unknown } | { error: string } | { compiled: [done: number, total: number] };

const post = (answer: Answer): void => postMessage(answer);
const ready = gpuSupport();

compiling.listener = (...compiled) => post({ compiled });
onmessage = ({ data }: MessageEvent<Call>) => {
  ready
    .then(() => call<unknown>(data))
    .then(
      (value) => post({ value }),
      (error: unknown) => post({ error: messageOf(error) }),
    );
};
