import { Camera } from "./camera.js";
import { call, callWith, CaromError, newTarget, paste } from "./engine.js";
import { gpuSupport } from "./host.js";
import type * as types from "./types.js";
import type { Files, Filter, Keys, Particle, Party, Vector } from "./types.js";

/** `play` makes up a delay of at most this many frames. Past that it runs in slow motion, and skips nothing. */
const MAX_CATCH_UP = 3;

interface Description {
  backend: "gpu" | "cpu";
  adapter: string;
  origin: Vector;
  size: Vector;
  frameRate: number;
  warnings: string[];
  frame: number;
}

export interface Hooks {
  /** Runs before each frame. This is the place for a game's logic. */
  beforeFrame?: () => unknown;
  /** Runs after each picture, to draw over it. */
  afterDraw?: (context: CanvasRenderingContext2D, camera: Camera) => unknown;
  view?: types.View;
  /** Ends the play. */
  signal?: AbortSignal;
}

function bytesOf(files: Files = {}): [string, Uint8Array][] {
  const bytes = (data: Files[string]): Uint8Array =>
    typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data);
  // A scene finds a file by its name, whatever its folder.
  const names = Object.keys(files).map((path) => path.replace(/.*[/\\]/, ""));
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) throw new CaromError("input", `two files are named ${repeated}; rename one`);
  return Object.entries(files).map(([name, data]) => [name, bytes(data)]);
}

function contextOf<Context>(canvas: { getContext(kind: "2d"): Context | null }): Context {
  const context = canvas.getContext("2d");
  if (!context) throw new CaromError("input", "Carom draws through a 2D context, and this canvas has another");
  return context;
}

/**
 * A running scene. Calls take effect in the order that they are made, whether or not each is awaited. One that is
 * refused rejects with a {@link CaromError}, and changes nothing.
 */
export class Simulation {
  readonly backend: "gpu" | "cpu";
  /** What it runs on, for people to read. */
  readonly adapter: string;
  /** The world's lower left corner and its size, in m. */
  readonly origin: Vector;
  readonly size: Vector;
  /** Frames in a simulated second. */
  readonly frameRate: number;
  /** What loading passed over without failing, and why a GPU was not used if it failed. */
  readonly warnings: readonly string[];
  #frame: number;
  readonly #target: number;

  private constructor(target: number, it: Description) {
    [this.#target, this.#frame, this.backend, this.adapter] = [target, it.frame, it.backend, it.adapter];
    [this.origin, this.size, this.frameRate, this.warnings] = [it.origin, it.size, it.frameRate, it.warnings];
  }

  /** Starts a scene, or goes on from a checkpoint. */
  static async create(scene: types.Scene, { files, events, ...others }: types.Options = {}): Promise<Simulation> {
    const options = { ...others, events: events === true ? {} : events || undefined };
    let source: { path: string } | { scene: object } = typeof scene === "string" ? { path: scene } : { scene };
    if (scene instanceof Uint8Array) {
      [source, files] = [{ path: "checkpoint.carom" }, { "checkpoint.carom": scene }];
    } else if (typeof scene === "object" && "toml" in scene && typeof scene.toml === "string") {
      [source, files] = [{ path: "scene.toml" }, { ...files, "scene.toml": scene.toml }];
    }
    const [target, ready] = [newTarget(), options.backend === "cpu" ? undefined : gpuSupport()];
    await call({ target, method: "newSimulation", arguments: { ...source, options }, files: bytesOf(files), ready });
    return new Simulation(target, await call({ target, method: "describe" }));
  }

  /** The names of the built-in scenes. */
  static scenes(): Promise<string[]> {
    return call({ method: "scenes" });
  }

  #call<T = void>(method: string, named?: object): Promise<T> {
    return call({ target: this.#target, method, arguments: named });
  }

  /** The number of frames stepped. */
  get frame(): number {
    return this.#frame;
  }

  /** Simulated time, in s. */
  get time(): number {
    return this.#frame / this.frameRate;
  }

  /** Advances by some frames. The CPU back end holds this thread meanwhile, so give a long run a worker. */
  async step(frames = 1): Promise<void> {
    this.#frame = await this.#call("step", { frames });
  }

  /** Starts the scene again. */
  async restart(): Promise<void> {
    this.#frame = await this.#call("restart");
  }

  /** Covers a canvas with a picture, through its 2D context. `view` lies over the scene's own. */
  async draw(canvas: HTMLCanvasElement | OffscreenCanvas, view: types.View = {}): Promise<Camera> {
    const context = contextOf<CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D>(canvas);
    const size: Vector = [canvas.width, canvas.height];
    const request = { target: this.#target, method: "draw", arguments: { size, view } };
    return callWith<{ topLeft: Vector; scale: number }, Camera>(request, (reply) => {
      paste(reply, context, size);
      return new Camera(canvas, reply.value.topLeft, reply.value.scale);
    });
  }

  /** Steps and draws in real time, until the signal or an error ends it. It waits while the tab is hidden. */
  async play(canvas: HTMLCanvasElement, { beforeFrame, afterDraw, view, signal }: Hooks = {}): Promise<void> {
    const context = contextOf<CanvasRenderingContext2D>(canvas);
    let [owed, last] = [1, performance.now()];
    while (!signal?.aborted) {
      const isDue = owed >= 0.5;
      for (; owed >= 0.5 && !signal?.aborted; owed--) {
        await beforeFrame?.();
        await this.step();
      }
      if (isDue && canvas.width > 0 && canvas.height > 0) {
        const camera = await this.draw(canvas, view);
        await afterDraw?.(context, camera);
      }
      const now = await new Promise(requestAnimationFrame);
      [owed, last] = [
        Math.min(owed + ((now - last) / 1000) * this.frameRate, MAX_CATCH_UP * Math.max(1, this.frameRate / 60)),
        now,
      ];
    }
  }

  /** Gives its memory back. Nothing can be called after this. */
  async free(): Promise<void> {
    await this.#call("free");
  }

  /** A hash of the whole state: the one that `carom run` gives. */
  hash(): Promise<string> {
    return this.#call("hash");
  }

  /** The bytes of a `.carom` file, which the desktop opens too. */
  checkpoint(): Promise<Uint8Array> {
    return callWith({ target: this.#target, method: "checkpoint" }, ({ attached }) => attached.bytes as Uint8Array);
  }

  /** How many particles are in the world. */
  count(): Promise<number> {
    return this.#call("count");
  }

  /** Every particle, in order of id. For many thousands, {@link columns} is far quicker. */
  particles(): Promise<Particle[]> {
    return this.#call("particles");
  }

  /** Every particle, as a typed array for each of its numbers. */
  columns(): Promise<types.Columns> {
    return callWith({ target: this.#target, method: "columns" }, ({ attached }) => attached as types.Columns);
  }

  /** The particle of each id, or null if it is not in the world. */
  particlesWith(ids: ArrayLike<number>): Promise<(Particle | null)[]> {
    return this.#call("particlesWith", { ids });
  }

  /** Returns their ids. One that overlaps something is gently moved clear. */
  addParticles(particles: types.NewParticle[]): Promise<number[]> {
    return this.#call("addParticles", { particles });
  }

  /** Changes particles by id. What is left out stays as it is. */
  setParticles(particles: (Partial<Particle> & { id: number })[]): Promise<void> {
    return this.#call("setParticles", { particles });
  }

  /** Gives each id an impulse, in N·s. */
  pushParticles(impulses: [id: number, impulse: Vector][]): Promise<void> {
    return this.#call("pushParticles", { impulses });
  }

  /** Returns how many were in the world. */
  removeParticles(ids: ArrayLike<number>): Promise<number> {
    return this.#call("removeParticles", { ids });
  }

  /** In m/s². */
  setGravity(gravity: Vector): Promise<void> {
    return this.#call("setGravity", { gravity });
  }

  /** Replaces the force fields. Each has the keys of a scene's `[[field]]`. */
  setFields(fields: Keys[]): Promise<void> {
    return this.#call("setFields", { fields });
  }

  /** Adds sections of a scene, such as `{ body: [...] }`. Returns the numbers of the new obstacles and bodies. */
  add(sections: Keys, files?: Files): Promise<number[]> {
    return call({ target: this.#target, method: "add", arguments: { sections }, files: bytesOf(files) });
  }

  /** The numbers of the obstacles, sensors and bodies that have a name, even those that have been removed. */
  obstaclesNamed(name: string): Promise<number[]> {
    return this.#call("obstaclesNamed", { name });
  }

  obstacle(obstacle: number): Promise<types.Obstacle> {
    return this.#call("obstacle", { obstacle });
  }

  /** Gives an obstacle or a body a velocity and a spin, until it is told otherwise. */
  driveObstacle(obstacle: number, velocity: Vector, spin = 0): Promise<void> {
    return this.#call("driveObstacle", { obstacle, velocity, spin });
  }

  /** Sweeps an obstacle to a pose, pushing what is in its way. A body is pulled there. */
  moveObstacle(obstacle: number, position: Vector, angle = 0): Promise<void> {
    return this.#call("moveObstacle", { obstacle, position, angle });
  }

  removeObstacle(obstacle: number): Promise<void> {
    return this.#call("removeObstacle", { obstacle });
  }

  /** Cuts a shape, such as `{ circle: [x, y, r] }`, out of a fixed obstacle. */
  carve(obstacle: number, shape: Keys): Promise<void> {
    return this.#call("carve", { obstacle, shape });
  }

  /** The rigid bodies that are in the world. */
  bodies(): Promise<types.Body[]> {
    return this.#call("bodies");
  }

  /** Gives a body an impulse, in N·s, at a point or else at its centre of mass. */
  pushBody(obstacle: number, impulse: Vector, point?: Vector): Promise<void> {
    return this.#call("pushBody", { obstacle, impulse, point });
  }

  /** Lets go of a body that is being driven or moved. */
  releaseBody(obstacle: number): Promise<void> {
    return this.#call("releaseBody", { obstacle });
  }

  /** What covers a point. */
  queryPoint(point: Vector, filter: Filter = {}): Promise<Party[]> {
    return this.#call("queryPoint", { point, filter });
  }

  /** What overlaps a shape, such as `{ rect: [x0, y0, x1, y1] }`. */
  queryRegion(shape: Keys, filter: Filter = {}): Promise<Party[]> {
    return this.#call("queryRegion", { shape, filter });
  }

  /** The particles that overlap a shape. */
  particlesIn(shape: Keys, filter: Filter = {}): Promise<Particle[]> {
    return this.#call("particlesIn", { shape, filter });
  }

  /** The first thing on each path, from its first point to its second. With a radius, circles are cast. */
  castRays(rays: [Vector, Vector][], filter: Filter = {}, radius = 0): Promise<(types.RayHit | null)[]> {
    return this.#call("castRays", { rays, filter, radius });
  }

  /** The nearest thing to each point, within a distance. */
  nearest(points: Vector[], within: number, filter: Filter = {}): Promise<(types.Nearest | null)[]> {
    return this.#call("nearest", { points, within, filter });
  }

  /** The events since the last call. It needs the option `events`. */
  takeEvents(): Promise<types.ContactEvent[]> {
    return this.#call("takeEvents");
  }

  /** The columns of `carom run --log`, for the frames since the last call. It needs the option `measure`. */
  takeMeasurements(): Promise<Record<string, number[]>> {
    return this.#call("takeMeasurements");
  }

  /** The counters of the scene's rules. */
  counters(): Promise<Record<string, number>> {
    return this.#call("counters");
  }

  /** What the solver could not hold so far: the warnings of `carom run`. */
  faults(): Promise<{ kind: string; message: string }[]> {
    return this.#call("faults");
  }
}
