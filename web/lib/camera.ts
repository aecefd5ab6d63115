import type { Vector } from "./types.js";

/** Where a picture has the world. */
export class Camera {
  constructor(
    private readonly canvas: HTMLCanvasElement | OffscreenCanvas,
    private readonly topLeft: Vector,
    /** The canvas's pixels in a metre. */
    readonly scale: number,
  ) {}

  /** The canvas's pixel at a point of the world. */
  pixelOf([x, y]: Vector): Vector {
    return [(x - this.topLeft[0]) * this.scale, (this.topLeft[1] - y) * this.scale];
  }

  /** The point of the world at a pixel of the canvas, or under a pointer event on it. */
  pointAt(place: Vector | { offsetX: number; offsetY: number }): Vector {
    const { width, height } = this.canvas;
    const { clientWidth = width, clientHeight = height } = this.canvas as Partial<HTMLCanvasElement>;
    const [x, y] = Array.isArray(place)
      ? place
      : [(place.offsetX * width) / clientWidth, (place.offsetY * height) / clientHeight];
    return [this.topLeft[0] + x / this.scale, this.topLeft[1] - y / this.scale];
  }
}
