// What passes between the playground's page and its worker. `src/viewer/page/` makes and reads most of it.

import type { Colour, Vector } from "../lib/types.js";

export type NamedBytes = [name: string, bytes: Uint8Array<ArrayBuffer>];

export type Input =
  | { modifiers: { shift: boolean; control: boolean } }
  | { key: { name: string; repeats: boolean } }
  | { move: Vector }
  | { press: { uses_tool: boolean } }
  | { zoom: number }
  | "leave"
  | "release";

export type Change =
  | { input: Input }
  | { gravity: { strength: number; tilt: number } }
  | { overlay: [index: number, shown: boolean] }
  | Partial<Record<"paused" | "onGpu" | "checking", boolean>>
  | Partial<Record<"tool" | "brush" | "timeScale" | "restitution" | "friction" | "colouring" | "broadPhase", number>>
  | ("step" | "restart" | "rewind" | "fit" | "heat" | "cool")
  | ("saveTable" | "saveLog" | "saveScene" | "saveCheckpoint");

export interface Opening {
  path: string;
  count?: number;
  set: string[];
  frames?: number;
  fits: boolean;
}

export interface Choice {
  name: string;
  hint: string;
}

export interface Menus {
  scenes: (Choice & { text: string })[];
  tools: Choice[];
  colourings: Choice[];
  overlays: Choice[];
  broadPhases: string[];
}

export interface Notice {
  kind: "done" | "error" | "warning" | "offer";
  text: string;
  /** The particles that an offer is of. */
  count?: number;
}

export interface Report {
  run: {
    name: string;
    frame: number;
    time: number;
    count: number;
    firstCount: number;
    substeps: number;
    bottleneck: string | null;
    /** Simulated seconds in a second. */
    speed: number | null;
    adapter: string;
    broadPhase: string;
    counters: [string, number][];
    replaying: boolean;
    differsFrom: number | null;
    agrees: boolean;
    hash: string | null;
  };
  controls: Record<"paused" | "onGpu" | "checking", boolean> &
    Record<
      "tool" | "brush" | "timeScale" | "gravity" | "restitution" | "friction" | "colouring" | "broadPhase",
      number
    > & {
      tilt: number | null;
      overlays: boolean[];
    };
  plots: Record<"time" | "kinetic" | "potential" | "pressure", number[]> & {
    speeds: { width: number; bars: number[]; curve: Vector[]; temperature: number };
  };
  legend: { ramp: Colour[]; from: string; to: string } | { swatches: [string, Colour][] };
  notices: Notice[];
}

/** The canvas's pixels, and how many of them make a CSS pixel. */
export interface Size {
  size: Vector;
  pixelsPerPoint: number;
}

export type ToWorker =
  | { type: "start"; canvas: OffscreenCanvas }
  | { type: "open"; opening: Opening; backend: string; files: NamedBytes[] }
  | { type: "change"; change: Change }
  | ({ type: "resize" } & Size)
  | { type: "picture"; name: string };

export type FromWorker =
  | { type: "menus"; menus: Menus }
  /** One for each "open", in order. After a refusal the old scene goes on. */
  | { type: "opened"; refusal?: string }
  | { type: "compiling"; done: number; total: number }
  | { type: "report"; report: Report }
  | { type: "cursor"; cursor: string }
  | { type: "file"; name: string; contents: BlobPart }
  /** The run has ended. If the module has crashed, the worker is of no more use. */
  | { type: "failed"; message: string; hasCrashed: boolean };
