// Line and bar plots, in SVG.

import type { Vector } from "../lib/types.js";
import { makeSvg } from "./dom.js";

export interface Series {
  colour: string;
  points: Vector[];
  /** Draws a bar of this width at each point, in place of a line. */
  barWidth?: number;
  /** Marks each point. */
  hasDots?: boolean;
}

export interface Axis {
  range: Vector;
  isLog?: boolean;
  ticks: [value: number, label: string][];
}

/** Fills an SVG element, at the size that it has on the page. `margins` are the room for labels, left and below. */
export function plot(svg: SVGElement, [x, y]: [Axis, Axis], series: Series[], margins: Vector): void {
  const { clientWidth: width, clientHeight: height } = svg;
  const place = ({ range, isLog }: Axis, from: number, to: number) => {
    const warp = isLog ? Math.log : (value: number) => value;
    return (value: number) =>
      from + ((to - from) * (warp(value) - warp(range[0]))) / (warp(range[1]) - warp(range[0]) || 1);
  };
  const [left, right, top, bottom] = [margins[0], width - 6, 8, height - margins[1]];
  const [across, up] = [place(x, left, right), place(y, bottom, top)];
  const parts: SVGElement[] = [];
  for (const [value, label] of y.ticks) {
    parts.push(makeSvg("line", { class: "rule", x1: left, x2: right, y1: up(value), y2: up(value) }));
    parts.push(makeSvg("text", { x: left - 6, y: up(value) + 4, "text-anchor": "end" }, label));
  }
  for (const [value, label] of x.ticks) {
    const anchor = across(value) > right - 20 ? "end" : across(value) < left + 20 ? "start" : "middle";
    parts.push(makeSvg("text", { x: across(value), y: bottom + 15, "text-anchor": anchor }, label));
  }
  for (const { colour, points, barWidth, hasDots } of series) {
    const placed = points.filter((point) => point.every(Number.isFinite)).map(([a, b]): Vector => [across(a), up(b)]);
    const path = placed.map(([a, b], index) =>
      barWidth ? `M${a},${bottom}V${b}` : `${index ? "L" : "M"}${a.toFixed(1)},${b.toFixed(1)}`,
    );
    const thickness = barWidth ? across(barWidth) - across(0) : hasDots ? 2 : 1.5;
    parts.push(
      makeSvg("path", {
        d: path.join(""),
        fill: "none",
        stroke: colour,
        "stroke-width": thickness,
        "stroke-linejoin": "round",
      }),
    );
    if (hasDots) parts.push(...placed.map(([cx, cy]) => makeSvg("circle", { cx, cy, r: 3.5, fill: colour })));
  }
  svg.replaceChildren(...parts);
}
