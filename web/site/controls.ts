// The toolbar, the tabs and the sliders. Each sends a change, and shows what the worker reports.

import { byId, make, makeSvg, rounded, setText } from "./dom.js";
import type { Change, Choice, Menus, Report } from "./protocol.js";

type State = Report["controls"];

/** A control that the user has just set ignores reports for this many ms, since one may predate the change. */
const SETTLING = 400;
/** The tools that have a brush. */
const BRUSHES = ["Push", "Pull", "Pour", "Erase", "Dig", "Box"];

export class Controls {
  readonly #followers: ((state: State) => void)[] = [];
  #state: State | undefined;

  constructor(private readonly send: (change: Change) => void) {
    for (const button of document.querySelectorAll<HTMLElement>("[data-change]")) {
      button.addEventListener("click", () => send(button.dataset.change as Change));
    }
    byId("pause").addEventListener("click", () => send({ paused: !this.#state?.paused }));
    this.#followers.push(({ paused }) => {
      setText(byId("pause-label"), paused ? "Play" : "Pause");
      byId("pause-icon", SVGUseElement).setAttribute("href", `icons.svg#${paused ? "play" : "pause"}`);
    });
    const valueOf = (id: string): number => byId(id, HTMLInputElement).valueAsNumber;
    const gravity = (): Change => ({ gravity: { strength: this.#state?.gravity ?? 0, tilt: valueOf("tilt") } });
    this.#slider(
      "gravity",
      " m/s²",
      (strength) => ({ gravity: { strength, tilt: valueOf("tilt") } }),
      (it) => it.gravity,
    );
    this.#slider("tilt", "°", gravity, (it) => (it.tilt === null ? valueOf("tilt") : Math.round(it.tilt)));
    this.#slider(
      "restitution",
      "",
      (restitution) => ({ restitution }),
      (it) => it.restitution,
    );
    this.#slider(
      "friction",
      "",
      (friction) => ({ friction }),
      (it) => it.friction,
    );
    this.#slider(
      "brush",
      "",
      (brush) => ({ brush }),
      (it) => Math.round(it.brush),
    );
    this.#slider(
      "time-scale",
      "×",
      (power) => ({ timeScale: 2 ** power }),
      (it) => Math.log2(it.timeScale),
      (power) => 2 ** power,
    );
    const checking = byId("checking", HTMLInputElement);
    this.#bind(
      checking,
      () => ({ checking: checking.checked }),
      (it) => (checking.checked = it.checking),
    );
    this.#select(
      "backend",
      (index) => ({ onGpu: index === 1 }),
      (it) => Number(it.onGpu),
    );
    this.#select(
      "broad-phase",
      (broadPhase) => ({ broadPhase }),
      (it) => it.broadPhase,
    );
    setUpTabs();
  }

  fill({ tools, colourings, overlays, broadPhases }: Menus): void {
    byId("broad-phase").replaceChildren(...broadPhases.map((name) => make("option", {}, name)));
    const isTool = (state: State, index: number): boolean => state.tool === index;
    this.#choices("tools", "radio", tools, (tool) => ({ tool }), isTool);
    this.#choices(
      "colourings",
      "radio",
      colourings,
      (colouring) => ({ colouring }),
      (state, index) => state.colouring === index,
    );
    this.#choices(
      "overlays",
      "checkbox",
      overlays,
      (index, on) => ({ overlay: [index, on] }),
      (state, index) => state.overlays[index] === true,
    );
    byId("tools")
      .querySelectorAll("label")
      .forEach((label, index) => {
        label.title += ` (${(index + 1) % 10})`;
        label.prepend(
          makeSvg(
            "svg",
            { "aria-hidden": "true" },
            makeSvg("use", { href: `icons.svg#${label.textContent.toLowerCase()}` }),
          ),
        );
      });
    this.#followers.push(({ tool }) => {
      setText(byId("tool-hint"), tools[tool]?.hint ?? "");
      byId("brush-row").hidden = !BRUSHES.includes(tools[tool]?.name ?? "");
    });
  }

  show(state: State): void {
    this.#state = state;
    for (const follow of this.#followers) follow(state);
  }

  /** What a new scene should keep of the old one's controls. */
  carryOver(state = this.#state): Change[] {
    return state ? [{ tool: state.tool }, { brush: state.brush }] : [];
  }

  #bind(element: HTMLElement, change: () => Change, follow: (state: State) => unknown): void {
    let settling: number | undefined;
    element.addEventListener("input", () => {
      this.send(change());
      clearTimeout(settling);
      settling = setTimeout(() => {
        settling = undefined;
        if (this.#state) follow(this.#state);
      }, SETTLING);
    });
    this.#followers.push((state) => settling ?? follow(state));
  }

  #slider(
    id: string,
    unit: string,
    change: (value: number) => Change,
    read: (state: State) => number,
    shown = (value: number) => value,
  ): void {
    const slider = byId(id, HTMLInputElement);
    const label = (value: number): void => {
      slider.ariaValueText = rounded(shown(value)) + unit;
      setText(byId(`${id}-value`), slider.ariaValueText);
    };
    slider.addEventListener("input", () => label(slider.valueAsNumber));
    this.#bind(
      slider,
      () => change(slider.valueAsNumber),
      (state) => label((slider.valueAsNumber = read(state))),
    );
  }

  #select(id: string, change: (index: number) => Change, read: (state: State) => number): void {
    const select = byId(id, HTMLSelectElement);
    // Setting it would disturb a list that is open, so that is done only when the state differs.
    this.#bind(
      select,
      () => change(select.selectedIndex),
      (state) => select.selectedIndex !== read(state) && (select.selectedIndex = read(state)),
    );
  }

  #choices(
    id: string,
    type: string,
    choices: Choice[],
    change: (index: number, on: boolean) => Change,
    isOn: (state: State, index: number) => boolean,
  ): void {
    const group = byId(id);
    const inputs = choices.map(() => make("input", { type, name: id }));
    let latest = 0;
    inputs.forEach((input, index) => input.addEventListener("input", () => (latest = index)));
    group.replaceChildren(
      ...choices.map(({ name, hint }, index) => make("label", { title: hint }, inputs[index] ?? "", name)),
    );
    const follow = (state: State): void => inputs.forEach((input, index) => (input.checked = isOn(state, index)));
    this.#bind(group, () => change(latest, inputs[latest]?.checked === true), follow);
  }
}

const tabs = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>("[role=tab]")];

export function showTab(id: string): void {
  for (const tab of tabs()) {
    const isChosen = tab.id === `${id}-tab`;
    [tab.ariaSelected, tab.tabIndex] = [String(isChosen), isChosen ? 0 : -1];
    byId(tab.getAttribute("aria-controls") ?? "").hidden = !isChosen;
  }
}

function setUpTabs(): void {
  tabs().forEach((tab, index, all) => {
    tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls") ?? ""));
    tab.addEventListener("keydown", ({ key }) => {
      const next = all.at((index + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)) % all.length);
      if (next !== tab) next?.click();
      next?.focus();
    });
  });
}
