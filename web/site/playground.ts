// The playground's page. It joins the stage, the controls and the choice of scene.

import { gpuSupport } from "../lib/host.js";
import { Controls } from "./controls.js";
import { byId, download, make, setText, whole } from "./dom.js";
import { notify } from "./notices.js";
import { Pointer } from "./pointer.js";
import type { Change, FromWorker, Menus, Report } from "./protocol.js";
import { showReadouts } from "./readouts.js";
import { Scenes } from "./scenes.js";
import { Stage } from "./stage.js";

/** The keys that the engine knows, as the window does. */
const ENGINE_KEYS = /^([0-9nrflco.<>[\]+=\- ]|arrow\w+|backspace|delete|escape)$/;

let latest: Report | undefined;
let receiveMenus: (menus: Menus) => void;
const menus = new Promise<Menus>((resolve) => (receiveMenus = resolve));
const stage = new Stage(receive);
const pointer = new Pointer(stage);
const controls = new Controls(send);
const scenes = new Scenes(stage, menus, ({ scene }) => {
  controls.carryOver().forEach(send);
  document.title = `${scene} · Carom`;
  for (const button of byId("gallery").querySelectorAll("button")) button.ariaCurrent = String(button.value === scene);
});

function send(change: Change): void {
  if (typeof change === "object" && "onGpu" in change) scenes.preferBackend(change.onGpu ? "gpu" : "cpu");
  stage.change(change);
}

function receive(message: FromWorker): void {
  switch (message.type) {
    case "menus":
      return receiveMenus(message.menus);
    case "compiling":
      byId("compiling").hidden = message.done === message.total;
      return setText(byId("compiling"), `Compiling kernels for this GPU: ${message.done} of ${message.total}`);
    case "report":
      return show((latest = message.report));
    case "file":
      return download(message.name, message.contents);
    case "failed":
      byId("loading").hidden = byId("compiling").hidden = true;
      // A module that could not even be fetched would only fail again.
      if (message.hasCrashed && byId("gallery").childElementCount > 0) stage.replaceWorker(message.message);
      return notify({ kind: "error", text: message.message }, { label: "Start again", run: () => location.reload() });
  }
}

function show(report: Report): void {
  showReadouts(report);
  controls.show(report.controls);
  const count = byId("count", HTMLInputElement);
  if (document.activeElement !== count) count.valueAsNumber = report.run.firstCount;
  for (const notice of report.notices.splice(0)) {
    const offered = notice.count;
    notify(
      notice,
      offered === undefined ? undefined : { label: `Run ${whole(offered)}`, run: () => scenes.setCount(offered) },
    );
  }
}

function savePicture(): void {
  if (latest) stage.savePicture(`${latest.run.name}-${latest.run.frame}.png`);
}

function onKey(event: KeyboardEvent): void {
  const [key, target] = [event.key.toLowerCase(), event.target as HTMLElement];
  const isOnWorld = target === stage.element || target === document.body;
  // A control keeps the keys that work it.
  const isOnToolbar = target.closest("#toolbar") !== null && key.length === 1 && key !== " ";
  if (!(isOnWorld || isOnToolbar) || event.altKey || event.ctrlKey || event.metaKey) return;
  if (pointer.onKey(event)) return event.preventDefault();
  if (key === "?") byId("help", HTMLDialogElement).showModal();
  else if (key === "s" && !event.repeat) savePicture();
  else if (ENGINE_KEYS.test(key)) send({ input: { key: { name: event.key, repeats: event.repeat } } });
  else return;
  event.preventDefault();
}

async function share(): Promise<void> {
  const { link = "", caution = "" } = await scenes.link();
  const field = byId("link", HTMLInputElement);
  [field.value, field.hidden] = [link, link === ""];
  field.select();
  // A page that is not secure has no clipboard, and a browser may refuse it.
  const copy = async (): Promise<void> => navigator.clipboard.writeText(link);
  const outcome =
    link &&
    (await copy().then(
      () => "Copied.",
      () => "Copy it from here.",
    ));
  setText(byId("link-note"), `${outcome} ${caution}`.trim());
}

function setUpFiles(): void {
  const chooser = byId("chooser", HTMLInputElement);
  byId("choose").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    void scenes.openFiles([...(chooser.files ?? [])]);
    chooser.value = "";
  });
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") === true;
  addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), (byId("drop").hidden = false)));
  addEventListener("dragleave", (event) => event.relatedTarget ?? (byId("drop").hidden = true));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    byId("drop").hidden = true;
    void scenes.openFiles([...(event.dataTransfer?.files ?? [])]);
  });
}

void menus.then((all) => {
  controls.fill(all);
  const card = ({ name, hint }: Menus["scenes"][number]): HTMLElement => {
    const picture = make("img", { loading: "lazy", src: `gallery/${name}.png`, alt: "", width: 360, height: 240 });
    return make("button", { value: name, title: hint, onclick: () => scenes.openBuiltIn(name) }, picture, name);
  };
  byId("gallery").replaceChildren(...all.scenes.map(card));
});
addEventListener("keydown", onKey);
addEventListener("keyup", (event) => pointer.sendModifiers(event));
addEventListener("hashchange", () => void scenes.openAddress());
// A paused scene sends no reports, and the plots are drawn only while they can be seen.
new ResizeObserver(() => latest && showReadouts(latest)).observe(byId("plots"));
byId("count-form").addEventListener("submit", (event) => {
  event.preventDefault();
  void scenes.setCount(byId("count", HTMLInputElement).valueAsNumber);
});
byId("picture").addEventListener("click", savePicture);
byId("share").addEventListener("click", () => void share());
byId("keys").addEventListener("click", () => byId("help", HTMLDialogElement).showModal());
byId("stop").addEventListener("click", () => {
  stage.replaceWorker("That scene was stopped before it had loaded. Choose another.");
  byId("compiling").hidden = true;
});
setUpFiles();
await scenes.openAddress();

// This comes last, since a browser can take a while to find its adapter.
const support = await gpuSupport();
const isChosen = new URLSearchParams(location.search).has("backend");
const reason =
  "reason" in support
    ? support.reason
    : support.isSoftware && !isChosen
      ? "This browser's only WebGPU adapter is software."
      : "";
setText(byId("no-gpu"), reason && `${reason} Carom runs on the CPU, with the same results.`);
if ("reason" in support)
  byId("gpu-option", HTMLOptionElement).disabled = byId("checking", HTMLInputElement).disabled = true;
