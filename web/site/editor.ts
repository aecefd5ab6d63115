// The scene's text, with numbered lines, and a mistake marked where it is.

import { byId, setText } from "./dom.js";

export class Editor {
  readonly #area = byId("text", HTMLTextAreaElement);

  constructor(onEdit: (text: string) => void, onRun: () => void) {
    const area = this.#area;
    area.addEventListener("input", () => {
      this.#number();
      onEdit(area.value);
    });
    area.addEventListener("scroll", () => (byId("lines").scrollTop = area.scrollTop));
    area.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onRun());
    byId("run").addEventListener("click", onRun);
  }

  get text(): string {
    return this.#area.value;
  }

  /** With no text, the scene came from a file of another kind. */
  show(text: string | undefined): void {
    this.#area.value = text ?? "";
    byId("no-text").hidden = text !== undefined;
    this.#number();
    this.showError(undefined, "");
  }

  /** A message that starts with `path:line:column:` also marks that line, and puts the caret there. */
  showError(message: string | undefined, path: string): void {
    const area = this.#area;
    const place = message?.startsWith(path) ? /^:(\d+):(\d+):/.exec(message.slice(path.length)) : null;
    setText(byId("text-error"), message ?? "");
    area.ariaInvalid = String(message !== undefined);
    area.parentElement?.style.setProperty("--wrong-line", place?.[1] ?? "-1");
    if (!place) return;
    const [line, column] = [Number(place[1]), Number(place[2])];
    const caret = area.value.split("\n", line - 1).reduce((length, text) => length + text.length + 1, column - 1);
    area.focus();
    area.setSelectionRange(caret, caret);
    area.scrollTop = (line - 0.5) * parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 2;
  }

  #number(): void {
    setText(
      byId("lines"),
      this.#area.value
        .split("\n")
        .map((_, index) => `${index + 1}\n`)
        .join("") + "\n\n",
    );
  }
}
