// What outlasts a reload: edits of scenes, and dropped files. It stays in this browser.

import type { NamedBytes } from "./protocol.js";

/** The editor's text, and the text that was last run. */
export interface Draft {
  text: string;
  ran?: string;
}

/** Several sites can share an origin, so the folder is in each key. */
const PREFIX = `carom:${new URL(".", location.href).pathname}:`;

/** A browser that refuses storage has nothing in it. */
export function readDraft(key: string): Draft | undefined {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") as Draft | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Returns false if the browser will not keep it. */
export function keepDraft(key: string, draft: Draft | undefined): boolean {
  try {
    if (draft) localStorage.setItem(PREFIX + key, JSON.stringify(draft));
    else localStorage.removeItem(PREFIX + key);
    return true;
  } catch {
    return false;
  }
}

function withStore<T>(mode: IDBTransactionMode, ask: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(PREFIX);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", mode);
      const request = ask(transaction.objectStore("files"));
      [transaction.oncomplete, transaction.onabort] = [() => resolve(request.result), reject];
      opening.result.close();
    };
  });
}

export async function readFiles(): Promise<NamedBytes[]> {
  return (
    (await withStore("readonly", (store) => store.get("all") as IDBRequest<NamedBytes[] | undefined>).catch(
      () => [],
    )) ?? []
  );
}

/** Resolves with false if the browser will not keep them. */
export function keepFiles(files: NamedBytes[]): Promise<boolean> {
  return withStore("readwrite", (store) => store.put(files, "all")).then(
    () => true,
    () => false,
  );
}
