// Broad phases: times each strategy on this device at rising counts, and plots them.

import { gpuSupport } from "../lib/host.js";
import type { Vector } from "../lib/types.js";
import { byId, download, make, messageOf, rounded, setText, whole } from "./dom.js";
import { type Axis, plot } from "./plot.js";
import type { Choice } from "./protocol.js";
import { Remote, Stopped } from "./remote.js";

interface Case {
  strategy: string;
  count: number;
  status: "ok" | "wrong" | "skipped" | "failed";
  reason: string;
  ms: number | null;
}

const COUNTS = [1000, 4000, 16_000, 64_000, 256_000, 1_024_000];
const COLOURS = ["#62a8ff", "#4fd1a5", "#ffd166", "#ff8f6b", "#c792ff", "#ff7ab8", "#a5adc2"];

const [start, save, progress] = [
  byId("start", HTMLButtonElement),
  byId("save", HTMLButtonElement),
  byId("progress", HTMLProgressElement),
];
const [layout, backend, most] = ["layout", "backend", "most"].map((id) => byId(id, HTMLSelectElement)) as [
  HTMLSelectElement,
  HTMLSelectElement,
  HTMLSelectElement,
];
let remote: Remote | undefined = new Remote();
let [cases, counts]: [Case[], number[]] = [[], COUNTS.slice(0, 4)];
const { layouts, strategies } = await remote.call<{ layouts: Choice[]; strategies: string[] }>({ method: "layouts" });
remote.stop();
remote = undefined;

function showPlot(): void {
  const times = cases.flatMap(({ ms }) => ms ?? []);
  const [low, high] =
    times.length > 0
      ? [Math.floor(Math.log10(Math.min(...times))), Math.ceil(Math.log10(Math.max(...times)))]
      : [-2, 2];
  const decades = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  const x: Axis = {
    range: [COUNTS[0] ?? 1, counts.at(-1) ?? 1],
    isLog: true,
    ticks: counts.map((count) => [count, `${whole(count / 1000)}k`]),
  };
  const y: Axis = {
    range: [10 ** low, 10 ** high],
    isLog: true,
    ticks: decades.map((ms) => [ms, `${rounded(ms)} ms`]),
  };
  const pointsOf = (strategy: string): Vector[] =>
    cases.filter((it) => it.strategy === strategy).map((it) => [it.count, it.ms ?? NaN]);
  plot(
    byId("plot", SVGSVGElement),
    [x, y],
    strategies.map((it, index) => ({ colour: COLOURS[index] ?? "white", points: pointsOf(it), hasDots: true })),
    [64, 24],
  );
}

function showTable(): void {
  const cell = (strategy: string, count: number): HTMLElement => {
    const column = cases.filter((it) => it.count === count);
    const { ms = null, status = "", reason = "" } = column.find((it) => it.strategy === strategy) ?? {};
    const tone =
      ms === null ? (status === "skipped" ? "faint" : "fail") : column.every((it) => (it.ms ?? ms) >= ms) ? "pass" : "";
    return make("td", { className: `number ${tone}`, title: reason }, ms === null ? status : rounded(ms));
  };
  const row = (strategy: string, index: number): HTMLElement => {
    const dot = make("i", { className: "dot" });
    dot.style.background = COLOURS[index] ?? "white";
    return make("tr", {}, make("th", { scope: "row" }, dot, strategy), ...counts.map((count) => cell(strategy, count)));
  };
  byId("counts").replaceChildren(
    make("th", {}, "ms a search"),
    ...counts.map((count) => make("th", { className: "number" }, whole(count))),
  );
  byId("cases").replaceChildren(...strategies.map(row));
}

async function run(): Promise<void> {
  const [worker, chosen] = [(remote = new Remote()), { layout: layout.value, backend: backend.value }];
  let adapter = "";
  [cases, counts] = [[], COUNTS.filter((count) => count <= Number(most.value))];
  [start.textContent, save.hidden, progress.hidden, progress.value] = ["Stop", true, false, 0];
  try {
    for (const count of counts) {
      setText(byId("doing"), `Laying out ${whole(count)} particles`);
      await worker.call({ target: 1, method: "newTrial", arguments: { ...chosen, count } });
      const about = await worker.call<{ adapter: string; auto: string }>({ target: 1, method: "describe" });
      setText(
        byId("caption"),
        `${chosen.layout}, on ${(adapter = about.adapter)}. At ${whole(count)}, Carom would choose ${about.auto}.`,
      );
      for (const strategy of strategies) {
        setText(byId("doing"), `${strategy}, ${whole(count)} particles`);
        cases.push({
          strategy,
          count,
          ...(await worker.call<Omit<Case, "strategy" | "count">>({
            target: 1,
            method: "measure",
            arguments: { strategy },
          })),
        });
        progress.value = cases.length / (counts.length * strategies.length);
        showPlot();
        showTable();
      }
      await worker.call({ target: 1, method: "free" });
    }
    const faults = cases.filter(({ status }) => status === "wrong" || status === "failed");
    setText(
      byId("doing"),
      ["Done.", ...faults.map((it) => `${it.strategy} at ${whole(it.count)}: ${it.reason}.`)].join(" "),
    );
  } catch (error) {
    setText(byId("doing"), error instanceof Stopped ? "Stopped." : `Stopped: ${messageOf(error)}`);
  }
  worker.stop();
  [remote, start.textContent, progress.hidden, save.hidden] = [undefined, "Time them", true, cases.length === 0];
  save.onclick = () =>
    download(
      "carom-broad-phases.json",
      JSON.stringify({ ...chosen, adapter, browser: navigator.userAgent, cases }, null, 2) + "\n",
    );
}

const describe = (): void => setText(byId("layout-hint"), layouts[layout.selectedIndex]?.hint ?? "");
layout.replaceChildren(...layouts.map(({ name }) => make("option", {}, name)));
most.replaceChildren(
  ...COUNTS.slice(1).map((count) =>
    make("option", { value: String(count), selected: count === counts.at(-1) }, whole(count)),
  ),
);
layout.addEventListener("input", describe);
start.addEventListener("click", () => (remote ? remote.stop() : void run()));
new ResizeObserver(showPlot).observe(byId("figure"));
describe();
showTable();
const support = await gpuSupport();
byId("gpu-option", HTMLOptionElement).disabled = "reason" in support;
if ("reason" in support) setText(byId("doing"), `${support.reason} The CPU can still be timed.`);
else if (!support.isSoftware) backend.value = "gpu";
start.disabled = false;
