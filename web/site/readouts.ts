// The figures over the world, the legend, and the live plots.

import type { Colour, Vector } from "../lib/types.js";
import { byId, make, rounded, setText, whole } from "./dom.js";
import { type Axis, plot, type Series } from "./plot.js";
import type { Report } from "./protocol.js";

/** The pressure that is shown is the mean over this many frames. */
const MEAN_FRAMES = 60;
const MAX_SWATCHES = 6;

const css = (colour: Colour): string => `rgb(${colour.join(" ")})`;

export function showReadouts({ run, controls, legend, plots }: Report): void {
  const pace = controls.paused
    ? `paused at frame ${whole(run.frame)}`
    : run.speed === null
      ? "starting"
      : `${run.speed.toFixed(2)}× real time`;
  const agreement =
    run.differsFrom !== null
      ? `CPU and GPU differ from frame ${run.differsFrom}`
      : run.agrees
        ? "CPU and GPU agree"
        : "";
  const extras = [
    ...run.counters.map(([name, value]) => `${name}: ${value}`),
    run.replaying ? "replay" : "",
    agreement,
  ];
  setText(byId("name"), run.name);
  setText(byId("particles"), `${whole(run.count)} particle${run.count === 1 ? "" : "s"}`);
  setText(byId("pace"), pace);
  setText(byId("time"), `${run.time.toFixed(1)} s`);
  setText(byId("extras"), extras.filter(Boolean).join(" · "));
  setText(byId("adapter"), `${run.adapter}; ${run.broadPhase}; ${run.bottleneck ?? `${run.substeps} substeps`}`);
  // The hash stays while the run goes on, so it names its frame.
  if (run.hash !== byId("hash").textContent) setText(byId("hash-label"), `Hash at frame ${run.frame}`);
  setText(byId("hash"), run.hash ?? "");
  byId("hash-line").hidden = run.hash === null;
  showLegend(legend);
  // The plots have no size while their tab is hidden.
  if (byId("plots").offsetParent) showPlots(plots);
}

function showLegend(legend: Report["legend"]): void {
  const chip = (className: string, background: string): HTMLElement => {
    const element = make("i", { className });
    element.style.background = background;
    return element;
  };
  const parts =
    "ramp" in legend
      ? [legend.from, chip("ramp", `linear-gradient(to right, ${legend.ramp.map(css).join(", ")})`), legend.to]
      : legend.swatches.slice(0, MAX_SWATCHES).flatMap(([name, colour]) => [chip("dot", css(colour)), name]);
  byId("legend").replaceChildren(...parts);
}

function showPlots({ time, kinetic, potential, pressure, speeds }: Report["plots"]): void {
  const draw = (id: string, [from, to]: Vector, unit: string, series: Series[]): void => {
    const values = series.flatMap(({ points }) => points.map((point) => point[1])).filter(Number.isFinite);
    const range: Vector = [Math.min(0, ...values), Math.max(0, ...values)];
    const x: Axis = {
      range: [from, to],
      ticks:
        to > from
          ? [
              [from, rounded(from)],
              [to, `${rounded(to)} ${unit}`],
            ]
          : [],
    };
    plot(byId(id, SVGSVGElement), [x, { range, ticks: [[0, ""]] }], series, [0, 18]);
  };
  const line = (colour: string, values: number[]): Series => ({
    colour,
    points: values.map((value, index) => [time[index] ?? 0, value]),
  });
  const [span, total]: [Vector, number[]] = [
    [time[0] ?? 0, time.at(-1) ?? 0],
    kinetic.map((value, index) => value + (potential[index] ?? 0)),
  ];
  draw("energy-plot", span, "s", [
    line("var(--blue)", potential),
    line("var(--text)", total),
    line("var(--orange)", kinetic),
  ]);
  draw("pressure-plot", span, "s", [line("var(--green)", pressure)]);
  const bars = speeds.bars.map((share, bin): Vector => [(bin + 0.5) * speeds.width, share]);
  draw("speed-plot", [0, speeds.width * bars.length], "m/s", [
    { colour: "var(--violet)", points: bars, barWidth: 0.8 * speeds.width },
    { colour: "var(--yellow)", points: speeds.curve },
  ]);
  const latest = pressure.slice(-MEAN_FRAMES);
  setText(byId("energy"), `${rounded(total.at(-1) ?? 0)} J`);
  setText(byId("pressure"), `${rounded(latest.reduce((sum, value) => sum + value / latest.length, 0))} N/m`);
  setText(byId("temperature"), `kT = ${rounded(speeds.temperature)} J`);
}
