// Driving the playground as a user does.

import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const scratch = () => mkdtempSync(path.join(tmpdir(), "carom-web-"));

export const waitForText = (page, selector, hasText) =>
  page.locator(selector).filter({ hasText }).first().waitFor({ state: "attached" });
export const tab = (page, name) => page.getByRole("tab", { name }).click();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const chooseTool = (page, name) => page.getByRole("radio", { name, exact: true }).check();

export async function hashOf(page) {
  await waitForText(page, "#hash, .notice.error", /./);
  return (await page.locator("#hash").textContent()) || (await page.locator(".notice.error").textContent());
}

export async function countOf(page) {
  return Number((await page.locator("#particles").textContent()).replace(/\D/g, ""));
}

/** Waits until the world has gone on by some simulated seconds. */
export async function advance(page, seconds) {
  await waitForText(page, "#time", /s/);
  const until = parseFloat(await page.locator("#time").textContent()) + seconds;
  await page.waitForFunction((until) => parseFloat(document.getElementById("time").textContent) >= until, until);
}

/** Opens a scene's text, as a dropped file. */
export async function openText(page, name, text) {
  await drop(page, { [`${name}.toml`]: text });
  await waitForText(page, "#name", name);
}

export async function drop(page, files) {
  const entries = Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]);
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of entries) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, entries);
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

/** Presses one of the buttons that save, and returns the file's path. */
export async function save(page, button) {
  await tab(page, "Files");
  const [download] = await Promise.all([
    page.waitForEvent("download", (it) => button !== "Scene" || it.suggestedFilename().endsWith(".toml")),
    press(page, button),
  ]);
  const file = path.join(scratch(), download.suggestedFilename());
  await download.saveAs(file);
  return file;
}

export const savedText = async (page, button) => readFileSync(await save(page, button), "utf8");

/** The particles, from a saved table. */
export async function particlesOf(page) {
  const [names, ...rows] = (await savedText(page, "Table"))
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, Number(row[index])])));
}

/** The place on the page of a point of a fitted world of this size. */
export async function placeOf(page, [width, height], [x, y]) {
  const box = await page.locator("#stage").boundingBox();
  const margin = 0.05 * Math.min(box.width, box.height);
  const scale = Math.min((box.width - margin) / width, (box.height - margin) / height);
  return [box.x + box.width / 2 + (x - width / 2) * scale, box.y + box.height / 2 - (y - height / 2) * scale];
}

/** The share of a PNG's pixels that are far brighter than the ground. */
export function litShare(page, png) {
  return page.evaluate(
    async (bytes) => {
      const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      context.drawImage(picture, 0, 0);
      const { data } = context.getImageData(0, 0, picture.width, picture.height);
      return (
        new Uint32Array(data.buffer).filter((_, at) => Math.max(data[4 * at], data[4 * at + 1], data[4 * at + 2]) > 150)
          .length /
        (data.length / 4)
      );
    },
    [...png],
  );
}
