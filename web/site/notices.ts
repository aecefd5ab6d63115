// Messages over the foot of the world. There is at most one of each kind.

import { byId, make } from "./dom.js";
import type { Notice } from "./protocol.js";

/** In ms. Errors and warnings stay until they are closed, or another scene opens. */
const LASTS: Partial<Record<Notice["kind"], number>> = { done: 4000, offer: 15_000 };

const shown = new Map<Notice["kind"], HTMLElement>();

export function notify({ kind, text }: Notice, action?: { label: string; run: () => unknown }): void {
  const element = make(
    "div",
    { className: `notice ${kind}`, role: kind === "error" ? "alert" : "status" },
    make("p", {}, text),
  );
  if (action) element.append(make("button", { onclick: action.run }, action.label));
  element.append(make("button", { className: "close", ariaLabel: "Close", onclick: () => element.remove() }, "×"));
  shown.get(kind)?.remove();
  shown.set(kind, element);
  byId("notices").append(element);
  if (LASTS[kind]) setTimeout(() => element.matches(":focus-within, :hover") || element.remove(), LASTS[kind]);
}

export function clearNotices(): void {
  byId("notices").replaceChildren();
}
