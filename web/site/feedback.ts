// Draws what `src/viewer/ui_state/feedback.rs` puts round the pointer. Lengths are in CSS pixels.

import type { Vector } from "../lib/types.js";

type Mark = { colour: [number, number, number, number] } & (
  | { shape: "line"; points: Vector[]; width: number; dashed: boolean }
  | { shape: "ring" | "dot"; centre: Vector; radius: number }
);

export interface Feedback {
  marks: Mark[];
  labels: { beside: Vector; heading: string; lines: string[] }[];
  cursor: string | null;
}

const [LINE_HEIGHT, PADDING, OFFSET] = [17, 8, 14];

export function drawFeedback(
  context: OffscreenCanvasRenderingContext2D,
  { marks, labels }: Feedback,
  pixelsPerPoint: number,
): void {
  context.setTransform(pixelsPerPoint, 0, 0, pixelsPerPoint, 0, 0);
  context.lineCap = context.lineJoin = "round";
  for (const mark of marks) {
    const [red, green, blue, alpha] = mark.colour;
    context.strokeStyle = context.fillStyle = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
    context.setLineDash(mark.shape === "line" && mark.dashed ? [8, 6] : []);
    context.lineWidth = mark.shape === "line" ? mark.width : 1.5;
    context.beginPath();
    if (mark.shape === "line") mark.points.forEach((point) => context.lineTo(...point));
    else context.arc(...mark.centre, mark.radius, 0, 2 * Math.PI);
    if (mark.shape === "dot") context.fill();
    else context.stroke();
  }
  [context.font, context.textBaseline] = ["13px system-ui, sans-serif", "middle"];
  for (const { beside, heading, lines } of labels) {
    const rows = [heading, ...lines];
    const width = Math.max(...rows.map((row) => context.measureText(row).width)) + 2 * PADDING;
    const height = rows.length * LINE_HEIGHT + PADDING;
    const x = Math.max(0, Math.min(beside[0] + OFFSET, context.canvas.width / pixelsPerPoint - width));
    const y = Math.max(0, Math.min(beside[1] + OFFSET, context.canvas.height / pixelsPerPoint - height));
    context.fillStyle = "#141721eb";
    context.beginPath();
    context.roundRect(x, y, width, height, 6);
    context.fill();
    rows.forEach((row, index) => {
      context.fillStyle = index === 0 ? "#e9ecf4" : "#a5adc2";
      context.fillText(row, x + PADDING, y + PADDING / 2 + (index + 0.5) * LINE_HEIGHT);
    });
  }
}
