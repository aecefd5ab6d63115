// What both games use: their files, input, text, and debris.

/** @import { Camera, Simulation, Vector } from "carom" */

/** Files that lie beside this one. @param {string[]} names */
export async function fetchFiles(...names) {
  /** @type {Record<string, ArrayBuffer>} */
  const files = {};
  for (const name of names) files[name] = await (await fetch(new URL(name, import.meta.url))).arrayBuffer();
  return files;
}

/** The keys that are held, and those that went down since the last frame. A press of the pointer counts as Space. */
export class Input {
  /** @type {Set<string>} */ held = new Set();
  /** @type {Set<string>} */ pressed = new Set();
  /** @type {PointerEvent | undefined} */ pointer;
  /** @type {Camera | undefined} */ camera;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const press = (/** @type {string} */ key) => [this.held, this.pressed].forEach((keys) => keys.add(key));
    canvas.onkeydown = (event) => {
      if (event.key === " " || event.key.startsWith("Arrow")) event.preventDefault();
      if (!event.repeat) press(event.key.toLowerCase());
    };
    canvas.onkeyup = (event) => void this.held.delete(event.key.toLowerCase());
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      if (event.type === "pointerdown") press(" ");
      this.pointer = event.buttons ? event : undefined;
    };
    canvas.onpointerup =
      canvas.onpointerleave =
      canvas.onblur =
        () => ([this.pointer, this.held] = [undefined, new Set()]);
    canvas.focus({ preventScroll: true });
  }

  /** From -1 to 1: which way the arrows or the pointer would send something that is at `x`. @param {number} x */
  steer(x) {
    if (this.pointer && this.camera) return Math.tanh(3 * (this.camera.pointAt(this.pointer)[0] - x));
    return Number(this.held.has("arrowright")) - Number(this.held.has("arrowleft"));
  }
}

/** Puts the score and a banner in the page's elements. @param {string} score @param {string} banner */
export function show(score, banner) {
  for (const [id, text] of Object.entries({ score, banner })) {
    const element = document.getElementById(id);
    if (element && element.textContent !== text) element.textContent = text;
  }
}

/** Fills an obstacle's box with debris, on layer 1. @param {Simulation} simulation @param {number} obstacle */
export async function burst(simulation, obstacle) {
  const { bounds, colour } = await simulation.obstacle(obstacle);
  const [[left, bottom], [right, top]] = bounds;
  const [columns, rows] = [Math.floor((right - left) / 0.08), Math.floor((top - bottom) / 0.08)];
  const traits = { radius: 0.035, layers: [1], collidesWith: [1], colour: colour ?? undefined, lifetime: 1.2 };
  const debris = Array.from({ length: columns * rows }, (_, at) => {
    const [across, up] = [((at % columns) + 0.5) / columns, (Math.floor(at / columns) + 0.5) / rows];
    const position = /** @type {Vector} */ ([left + across * (right - left), bottom + up * (top - bottom)]);
    // The golden angle scatters them.
    const velocity = /** @type {Vector} */ ([4 * across - 2 + Math.cos(2.4 * at), 4 * up - 3 + Math.sin(2.4 * at)]);
    return { ...traits, position, velocity };
  });
  await simulation.addParticles(debris);
}
