// Turns the mouse, fingers and the keyboard into the one pointer that the tools follow.

import type { Vector } from "../lib/types.js";
import { byId } from "./dom.js";
import type { Input } from "./protocol.js";
import type { Stage } from "./stage.js";

/** A notch of the wheel magnifies by this, and scrolls about this many pixels or lines. */
const ZOOM_STEP = 1.25;
const NOTCH = [100, 3];
/** In CSS pixels. */
const ARROW_STEP = 12;
const ARROWS: Record<string, Vector> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Pointer {
  /** The pointers that are down, by id. */
  readonly #down = new Map<number, Vector>();
  /** The keyboard's pointer, while it is shown. */
  #crosshair: { at: Vector; isDown: boolean } | undefined;

  constructor(private readonly stage: Stage) {
    const { element } = stage;
    element.addEventListener("pointerdown", (event) => this.#press(event));
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#lift(event));
    element.addEventListener("pointercancel", (event) => this.#lift(event));
    element.addEventListener("pointerleave", () => this.#crosshair ?? this.#send("leave"));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("blur", () => this.#hideCrosshair());
    element.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const notches = -event.deltaY / (NOTCH[event.deltaMode] ?? 1);
        this.#moveTo(this.#placeOf(event));
        this.#send({ zoom: ZOOM_STEP ** Math.max(-8, Math.min(8, notches)) });
      },
      { passive: false },
    );
  }

  /** Enter shows a crosshair, and then presses and releases it. Returns whether the key was for that. */
  onKey(event: KeyboardEvent): boolean {
    const [crosshair, arrow] = [this.#crosshair, ARROWS[event.key]];
    const { clientWidth, clientHeight } = this.stage.element;
    this.sendModifiers(event);
    if (event.key === "Enter" && event.target === this.stage.element) {
      if (event.repeat) return true;
      if (crosshair) this.#send(crosshair.isDown ? "release" : { press: { uses_tool: true } });
      this.#showCrosshair({
        at: crosshair?.at ?? [clientWidth / 2, clientHeight / 2],
        isDown: crosshair?.isDown === false,
      });
    } else if (crosshair && arrow) {
      const step = (axis: 0 | 1, most: number): number =>
        Math.max(0, Math.min(most, crosshair.at[axis] + ARROW_STEP * arrow[axis]));
      this.#showCrosshair({ ...crosshair, at: [step(0, clientWidth), step(1, clientHeight)] });
    } else if (crosshair && event.key === "Escape") {
      this.#hideCrosshair();
    } else {
      return false;
    }
    return true;
  }

  sendModifiers(event: KeyboardEvent | MouseEvent): void {
    this.#send({ modifiers: { shift: event.shiftKey, control: event.ctrlKey || event.metaKey } });
  }

  #showCrosshair(crosshair: { at: Vector; isDown: boolean }): void {
    const element = byId("crosshair");
    [this.#crosshair, element.hidden, element.style.translate] = [
      crosshair,
      false,
      crosshair.at.map((it) => `${it}px`).join(" "),
    ];
    element.classList.toggle("down", crosshair.isDown);
    this.#moveTo(crosshair.at);
  }

  #hideCrosshair(): void {
    if (this.#crosshair) this.#send("release", "leave");
    [this.#crosshair, byId("crosshair").hidden] = [undefined, true];
  }

  #send(...inputs: Input[]): void {
    for (const input of inputs) this.stage.change({ input });
  }

  #placeOf({ clientX, clientY }: MouseEvent): Vector {
    const { left, top } = this.stage.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #moveTo([x, y]: Vector): void {
    this.#send({ move: [x * this.stage.pixelsPerPoint, y * this.stage.pixelsPerPoint] });
  }

  /** The middle of the first two fingers, and how far apart they are. */
  #pinch(): { middle: Vector; span: number } | undefined {
    const [a, b] = this.#down.values();
    return (
      a &&
      b && { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], span: Math.max(1, Math.hypot(a[0] - b[0], a[1] - b[1])) }
    );
  }

  #press(event: PointerEvent): void {
    this.#hideCrosshair();
    this.stage.element.setPointerCapture(event.pointerId);
    this.#down.set(event.pointerId, this.#placeOf(event));
    const pinch = this.#pinch();
    this.sendModifiers(event);
    // A second finger ends what the first began, and the two then pan and zoom.
    this.#send("release");
    this.#moveTo(pinch?.middle ?? this.#placeOf(event));
    this.#send({ press: { uses_tool: event.button === 0 && !pinch } });
  }

  #move(event: PointerEvent): void {
    const before = this.#pinch();
    if (this.#down.has(event.pointerId)) this.#down.set(event.pointerId, this.#placeOf(event));
    const after = this.#pinch();
    this.sendModifiers(event);
    if (!this.#crosshair) this.#moveTo(after?.middle ?? this.#placeOf(event));
    if (before && after) this.#send({ zoom: after.span / before.span });
  }

  #lift(event: PointerEvent): void {
    this.#down.delete(event.pointerId);
    this.#send("release");
  }
}
