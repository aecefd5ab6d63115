// What passes in and out of a simulation. Units are SI, y points up, and positive spin is anticlockwise.

export type Vector = [x: number, y: number];
/** Red, green and blue, from 0 to 255. */
export type Colour = [number, number, number];

/** The keys of a scene file, or of one of its sections, as an object. */
export interface Keys {
  [key: string]: Setting | undefined;
}
export type Setting = number | boolean | string | Keys | readonly Setting[];

/** A built-in scene's name, the name of one of the `files`, TOML text, a scene's keys, or a checkpoint's bytes. */
export type Scene = string | { toml: string } | Keys | Uint8Array;

/** Tables, drawings and sprites that a scene names, by file name. */
export type Files = Record<string, Uint8Array | ArrayBuffer | string>;

export interface Options {
  /** `auto`, the default, takes a hardware GPU and otherwise the CPU. `gpu` never falls back. The bits are the same. */
  backend?: "auto" | "gpu" | "cpu";
  broadPhase?: "auto" | "grid" | "linked" | "hash" | "levels" | "sweep" | "bvh" | "brute";
  /** Rescales the scene's fills, and its world with them, to this many particles. */
  count?: number;
  /** Overrides keys of the scene, as in `{ "world.seed": 2 }`. */
  set?: Keys;
  files?: Files;
  /** Keeps events until they are taken: all, or those that pass a filter. */
  events?: boolean | { layers?: number[]; leastSpeed?: number; leastImpulse?: number };
  /** Keeps each frame's energy, pressure and so on until they are taken. */
  measure?: boolean;
  /** Follows each particle's angle, for the `angle` colouring. */
  angles?: boolean;
  /** Sums each particle's stress over a frame, so that colourings show impacts too. */
  stresses?: boolean;
}

export interface Particle {
  id: number;
  position: Vector;
  velocity: Vector;
  spin: number;
  radius: number;
  mass: number;
  material: string;
}

export interface NewParticle extends Partial<Omit<Particle, "id">> {
  position: Vector;
  radius: number;
  /** From 0 to 15. Two things collide when each is on a layer that the other collides with. */
  layers?: number[];
  collidesWith?: number[];
  colour?: Colour;
  /** In simulated seconds. */
  lifetime?: number;
  pinned?: boolean;
  sensor?: boolean;
}

/** Every particle, in order of id. */
export type Columns = { id: Uint32Array } & Record<"x" | "y" | "vx" | "vy" | "spin" | "radius" | "mass", Float64Array>;

export interface Obstacle {
  /** Null once it has been removed. */
  pose: { position: Vector; angle: number } | null;
  /** The lower left and upper right corners of the box round it. */
  bounds: [Vector, Vector];
  colour: Colour | null;
}

export interface Body {
  /** Its number among the obstacles. */
  obstacle: number;
  position: Vector;
  angle: number;
  velocity: Vector;
  spin: number;
  mass: number;
}

/** One of: a particle's id, an obstacle's or a body's number with its name, a wall, or a link's fixed end. */
export interface Party {
  particle?: number;
  obstacle?: number;
  name?: string;
  wall?: "left" | "right" | "bottom" | "top";
  fixed?: true;
}

/** The beginning or the end of a contact, or the breaking of a link or a joint. */
export interface ContactEvent {
  time: number;
  kind: "begin" | "end" | "break";
  /** A particle, if either is one. */
  a: Party;
  b: Party;
  point: Vector;
  /** From `a` towards `b`. */
  normal: Vector;
  speed: number;
  impulse: number;
}

/** By default a query finds particles and obstacles on any layer, and no walls. */
export interface Filter {
  layers?: number[];
  particles?: boolean;
  obstacles?: boolean;
  walls?: boolean;
}

export interface Nearest {
  party: Party;
  distance: number;
  point: Vector;
}

export interface RayHit extends Nearest {
  normal: Vector;
}

/** The keys of a scene's `[view]`. */
export interface View {
  colour?: "speed" | "material" | "pressure" | "start" | "colliding" | "stress" | "contacts" | "psi6" | "angle";
  /** The top of the colour scale. */
  top?: number;
  overlays?: ("spin" | "velocity" | "normals" | "forces" | "cells")[];
  links?: "strain" | "plain" | "hidden";
  centre?: Vector;
  /** 1 shows the whole world. */
  zoom?: number;
}
