// What the page's address asks for, and links to share. `docs/web.md` lists the parameters.

/** The most text that a link may unpack to, in bytes. */
const MAX_TEXT = 1 << 22;

export interface Address {
  /** A built-in scene, or the name of the one in `text` or `file`. */
  scene: string;
  /** A scene's TOML. It goes after the `#`, which browsers do not send to the server. */
  text?: string;
  /** A file that was dropped on this page, and is kept in this browser. */
  file?: string;
  count?: number;
  set: string[];
  frames?: number;
  backend?: string;
}

async function unpack(code: string): Promise<string> {
  let [text, length] = ["", 0];
  try {
    const bytes = Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (character) =>
      character.charCodeAt(0),
    );
    const reader = new Blob([bytes])
      .stream()
      .pipeThrough(new DecompressionStream("deflate"))
      .pipeThrough(new TextDecoderStream())
      .getReader();
    for (let part; length <= MAX_TEXT && !(part = await reader.read()).done; length = text.length) text += part.value;
  } catch (cause) {
    throw new Error("This link is damaged, or was cut short when it was copied.", { cause });
  }
  if (length > MAX_TEXT) throw new Error(`This link holds over ${MAX_TEXT >> 20} MiB of text, which is the limit.`);
  return text;
}

async function pack(text: string): Promise<string> {
  const packed = await new Response(
    new Blob([text]).stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const code = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function readAddress(defaultScene: string): Promise<Address> {
  const [query, code] = [new URLSearchParams(location.search), new URLSearchParams(location.hash.slice(1)).get("text")];
  const wholeNumber = (name: string): number | undefined => {
    const value = query.get(name);
    if (value !== null && !/^\d{1,9}$/.test(value))
      throw new Error(`In the address, ${name} must be a whole number under a billion, and not “${value}”.`);
    return value === null ? undefined : Number(value);
  };
  return {
    scene: query.get("scene") ?? (code === null ? defaultScene : "scene"),
    text: code === null ? undefined : await unpack(code),
    file: query.get("file") ?? undefined,
    count: wholeNumber("count"),
    set: query.getAll("set"),
    frames: wholeNumber("frames"),
    backend: query.get("backend")?.toLowerCase(),
  };
}

export async function linkTo({ text, set, ...others }: Address): Promise<string> {
  const url = new URL(location.pathname, location.origin);
  for (const [name, value] of Object.entries<string | number | undefined>(others)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  for (const assignment of set) url.searchParams.append("set", assignment);
  if (text !== undefined) url.hash = `text=${await pack(text)}`;
  return url.href;
}
