// Which scene is running: a built-in one, a link's or a dropped file's, as the user has edited it.

import { type Address, linkTo, readAddress } from "./address.js";
import { showTab } from "./controls.js";
import { byId, messageOf } from "./dom.js";
import { Editor } from "./editor.js";
import { clearNotices, notify } from "./notices.js";
import type { Menus, NamedBytes } from "./protocol.js";
import type { Stage } from "./stage.js";
import { type Draft, keepDraft, keepFiles, readDraft, readFiles } from "./storage.js";

const DEFAULT_SCENE = "dam-break";
/** Dropped files are held in memory several times over, so together they may have at most this many bytes. */
const MAX_FILE_BYTES = 256 << 20;

const isToml = (name: string): boolean => /\.toml$/i.test(name);
/** A textarea has only line feeds. */
const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, "\n");
const countsIn = (text = ""): string => String(text.match(/\bcount\s*=\s*[\d_]+/g));

/** A scene as it came, and what the user has made of it. */
interface Source {
  address: Address;
  files: NamedBytes[];
  /** Its text as it came, if it has any. */
  original?: string;
  draft?: Draft;
}

/** Where a scene's draft is kept. Two links with one name differ in their text. */
function keyOf({ address: { scene, file, text }, original = "" }: Source): string {
  if (file === undefined && text === undefined) return scene;
  let digest = 0;
  for (const character of original) digest = (Math.imul(digest, 31) + character.charCodeAt(0)) | 0;
  return `${scene}:${digest}`;
}

export class Scenes {
  #source: Source = { address: { scene: DEFAULT_SCENE, set: [] }, files: [] };
  readonly #editor = new Editor(
    (text) => this.#keep({ ...this.#source.draft, text }),
    () => void this.#runEdit(),
  );
  /** Counts the openings that have been asked for. Only the latest one's refusal is shown. */
  #openings = 0;
  /** The files that the browser has stored. */
  #keptFiles: NamedBytes[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly menus: Promise<Menus>,
    private readonly onOpened: (address: Address) => void,
  ) {
    byId("revert").addEventListener("click", () => void this.#revert());
  }

  /** Opens what the page's address names. If that fails, its text is still shown, to be mended. */
  async openAddress(): Promise<void> {
    try {
      const address = await readAddress(DEFAULT_SCENE);
      const source = await this.#find(address, (this.#keptFiles = await readFiles()));
      this.#show(source);
      await this.#resume(source, address.frames === undefined ? source.draft?.ran : undefined, true);
    } catch (error) {
      byId("loading").hidden = true;
      notify({ kind: "error", text: messageOf(error) });
    }
  }

  async openBuiltIn(scene: string): Promise<void> {
    await this.#switchTo(
      await this.#find({ scene, set: [], backend: this.#source.address.backend }, this.#source.files),
    );
  }

  /** A scene among the files is run, with the others beside it. Failing that a checkpoint is, or else the first. */
  async openFiles(dropped: File[]): Promise<void> {
    const main =
      dropped.find(({ name }) => isToml(name)) ?? dropped.find(({ name }) => /\.carom$/i.test(name)) ?? dropped[0];
    if (!main) return;
    if (dropped.reduce((bytes, file) => bytes + file.size, 0) > MAX_FILE_BYTES) {
      notify({
        kind: "error",
        text: `The page takes at most ${MAX_FILE_BYTES >> 20} MiB of files. The desktop program takes more.`,
      });
      return;
    }
    let added: NamedBytes[];
    try {
      added = await Promise.all(
        dropped.map(async (file): Promise<NamedBytes> => [file.name, new Uint8Array(await file.arrayBuffer())]),
      );
    } catch {
      notify({ kind: "error", text: "That could not be read. Drop files, and not a folder." });
      return;
    }
    const { address, files, draft } = this.#source;
    // What the editor's text names is for that text: it may be waiting for this very file.
    const text = draft?.text ?? this.#source.original ?? "";
    const isNamed = (name: string): boolean => text.includes(`${name}"`) || text.includes(`${name}'`);
    if (!isToml(main.name) && dropped.every(({ name }) => isNamed(name))) {
      const stays = ([name]: NamedBytes): boolean =>
        (name === address.file || isNamed(name)) && !added.some((file) => file[0] === name);
      this.#source.files = [...files.filter(stays), ...added];
      await this.#remember(this.#source);
      return this.#runEdit();
    }
    const source = await this.#find(
      { scene: main.name.replace(/\.[^.]*$/, ""), file: main.name, set: [], backend: address.backend },
      added,
    );
    await this.#switchTo(source);
  }

  async setCount(count: number): Promise<void> {
    const source = this.#source;
    await this.#run({ ...source, address: { ...source.address, count, frames: undefined } }, source.draft?.ran);
  }

  /** Later scenes open on this back end too. */
  preferBackend(backend: string): void {
    this.#source.address.backend = backend;
  }

  /** A link to the scene as it was last run, and a caution if the link will not do alone. */
  async link(): Promise<{ link?: string; caution?: string }> {
    const { address, original, draft, files } = this.#source;
    const isBuiltIn = address.file === undefined && address.text === undefined;
    const text = draft?.ran ?? (isBuiltIn ? undefined : original);
    if (!isBuiltIn && text === undefined)
      return { caution: "A link holds a scene's text, and this one has none. Send the file, or a checkpoint." };
    const named = files.map(([name]) => name).filter((name) => !isToml(name) && text?.includes(name));
    const cautions = [
      named.length > 0 ? `The link does not hold ${named.join(", ")}.` : "",
      draft && draft.text !== (draft.ran ?? original) ? "It leaves out the edits that have not been run." : "",
    ];
    return {
      link: await linkTo({ scene: address.scene, text, count: address.count, set: address.set }),
      caution: cautions.join(" ").trim(),
    };
  }

  async #find(address: Address, files: NamedBytes[]): Promise<Source> {
    const { scene, file, text } = address;
    const bytes = files.find(([name]) => name === file)?.[1];
    if (file !== undefined && !bytes) throw new Error(`${file} is not in this browser. Drop it on the page.`);
    const builtIn = async (): Promise<string | undefined> =>
      (await this.menus).scenes.find(({ name }) => name === scene)?.text;
    const original =
      file === undefined ? (text ?? (await builtIn())) : isToml(file) ? new TextDecoder().decode(bytes) : undefined;
    const source = { address, files, original: original && withLineFeeds(original) };
    return { ...source, draft: readDraft(keyOf(source)) };
  }

  #show(source: Source): void {
    this.#source = source;
    this.#editor.show(source.draft?.text ?? source.original);
    byId("revert", HTMLButtonElement).disabled = !source.draft;
  }

  /** A scene with a mistake goes to the editor, while the old one runs on. */
  async #switchTo(source: Source): Promise<void> {
    const isEditable = source.address.file !== undefined && source.original !== undefined;
    if (isEditable) {
      this.#show(source);
      await this.#remember(source);
    }
    await this.#resume(source, source.draft?.ran, isEditable);
  }

  /** Runs a scene, and says so if it is an `edit` from an earlier visit. */
  async #resume(source: Source, edit: string | undefined, isShown: boolean): Promise<void> {
    if ((await this.#run(source, edit, isShown)) && edit !== undefined)
      notify({ kind: "done", text: "This is the scene as you edited it. The editor can revert it." });
  }

  #keep(draft: Draft | undefined): void {
    const source = this.#source;
    const isPlain = draft && draft.text === source.original && (draft.ran ?? source.original) === source.original;
    source.draft = isPlain ? undefined : draft;
    byId("revert", HTMLButtonElement).disabled = !source.draft;
    if (!keepDraft(keyOf(source), source.draft))
      notify({ kind: "warning", text: "This browser will not keep your edit if the page is reloaded." });
  }

  /** Makes a reload open this scene. */
  async #remember({ address, files }: Source): Promise<void> {
    const [isNew, link] = [files !== this.#keptFiles, await linkTo(address)];
    this.#keptFiles = files;
    if (isNew && !(await keepFiles(files))) {
      notify({ kind: "warning", text: "This browser will not keep the files if the page is reloaded." });
    }
    history.replaceState(null, "", link);
  }

  async #runEdit(): Promise<void> {
    const [source, text] = [this.#source, this.#editor.text];
    // A count in the text that the user has changed wins over the slider's.
    const count = countsIn(text) === countsIn(source.draft?.ran ?? source.original) ? source.address.count : undefined;
    const hasRun = await this.#run({ ...source, address: { ...source.address, count, frames: undefined } }, text, true);
    if (hasRun && keyOf(source) === keyOf(this.#source)) this.#keep({ text: this.#editor.text, ran: text });
  }

  async #revert(): Promise<void> {
    if (!confirm("Discard your edits of this scene?")) return;
    this.#keep(undefined);
    this.#show(this.#source);
    await this.#run(this.#source, undefined, true);
  }

  /** Runs a scene, or an `edit` of its text. `isShown` says that the editor has it, and so can mark a mistake. */
  async #run(source: Source, edit: string | undefined, isShown = false): Promise<boolean> {
    const [{ address }, turn] = [source, ++this.#openings];
    const { scene, file, count, set, frames, backend = "auto" } = address;
    const text = edit ?? address.text;
    const path = text === undefined ? (file ?? scene) : `${scene.replace(/[/\\]/g, "-") || "scene"}.toml`;
    const files: NamedBytes[] =
      text === undefined ? source.files : [...source.files, [path, new TextEncoder().encode(text)]];
    const fits = count === undefined && frames === undefined && (file === undefined || isToml(file));
    byId("loading").hidden = false;
    const refusal = await this.stage.open({ opening: { path, count, set, frames, fits }, backend, files });
    // A scene that opens is adopted even if another has been asked for, as that one may be refused.
    if (turn === this.#openings) byId("loading").hidden = true;
    else if (refusal !== undefined) return false;
    const isInEditor = isShown && (edit ?? source.original) === this.#editor.text && refusal?.startsWith(`${path}:`);
    if (refusal !== undefined && isInEditor) showTab("editor");
    else if (refusal !== undefined) notify({ kind: "error", text: refusal });
    this.#editor.showError(isInEditor ? refusal : undefined, path);
    if (refusal !== undefined) return false;
    clearNotices();
    // The draft may have been typed into meanwhile.
    if (keyOf(source) === keyOf(this.#source)) this.#source = { ...source, draft: this.#source.draft };
    else this.#show({ ...source, draft: readDraft(keyOf(source)) });
    this.onOpened(address);
    await this.#remember(source);
    return true;
  }
}
