// The playground's editor, links and files.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Browser, carom, nativeHash } from "./browser.js";
import { drop, hashOf, litShare, openText, press, save, savedText, scratch, tab, waitForText } from "./playground.js";

const browser = await Browser.start();
after(() => browser.stop());

const SCENE = "world.size = [4, 3]\n\n[[fill]]\ncount = 123\nradius = 0.05\n";

async function openPlayground(test) {
  const page = await browser.open(test, "index.html?scene=cradle");
  await waitForText(page, "#name", "cradle");
  return page;
}

async function runText(page, text) {
  await tab(page, "Editor");
  await page.getByLabel("The scene's text").fill(text);
  await press(page, "Run");
}

async function linkOf(page) {
  await tab(page, "Files");
  await press(page, "Copy a link");
  await waitForText(page, "#link-note", "Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

test("the editor marks a mistake at its line, and a reload loses no edit", async (test) => {
  const page = await openPlayground(test);
  assert.equal(await page.locator("#text").inputValue(), carom("scenes", "cradle").replace(/^#:schema.*\n/, ""));
  await runText(page, SCENE);
  await waitForText(page, "#particles", /^123 /);
  const wrong = SCENE.replace("radius", "radios");
  await runText(page, wrong);
  await waitForText(page, "#text-error", /cradle\.toml:5:1:.*radius/);
  assert.equal(await page.locator("#text").evaluate((it) => it.selectionStart), wrong.indexOf("radios"));

  await page.reload();
  await waitForText(page, ".notice", /as you edited it/);
  await waitForText(page, "#particles", /^123 /);
  assert.equal(await page.locator("#text").inputValue(), wrong);
  await tab(page, "Editor");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Revert");
  await waitForText(page, "#particles", /^6 /);
});

test("a link gives another browser the same scene, and a damaged one says so", async (test) => {
  const page = await openPlayground(test);
  await openText(page, "grains", `# é 😀\n${SCENE}`);
  const [link, file] = [await linkOf(page), await save(page, "Checkpoint")];
  const other = await browser.open(test, link.replace("#", "&frames=20#"));
  assert.equal(await hashOf(other), nativeHash(await save(other, "Checkpoint"), "--frames", 0));
  assert.equal(await other.locator("#text").inputValue(), `# é 😀\n${SCENE}`);
  assert.match(path.basename(file), /^grains-\d+\.carom$/);
  await other.goto(link.slice(0, -9));
  await waitForText(other, ".notice.error", "damaged");
});

test("a checkpoint and a table move between the page and the desktop", async (test) => {
  const folder = scratch();
  const [table, checkpoint] = ["end.csv", "desk.carom"].map((name) => path.join(folder, name));
  carom("run", "crates", "--frames", 10, "--backend", "cpu", "--out", table, "--save", checkpoint);
  const page = await browser.open(test, "index.html?scene=crates&frames=10");
  await hashOf(page);
  assert.equal(await savedText(page, "Table"), readFileSync(table, "utf8"));
  assert.equal((await savedText(page, "Log")).trim().split("\n").length, 12);
  assert.ok((await litShare(page, readFileSync(await save(page, "Picture")))) > 0.02);
  const expected = nativeHash("crates", "--frames", 20);
  assert.equal(nativeHash(await save(page, "Checkpoint"), "--frames", 10), expected);

  await drop(page, { "desk.carom": readFileSync(checkpoint) });
  await page.waitForURL(/file=desk.carom/);
  await page.goto(`${page.url()}&frames=10`);
  assert.equal(await hashOf(page), expected);
  await drop(page, { "cut.carom": readFileSync(checkpoint).subarray(0, 500) });
  await waitForText(page, ".notice.error", "not a sound checkpoint");
  assert.equal(await page.locator("#name").textContent(), "desk");
});

test("a table, a drawing, and a scene with its table can be dropped", async (test) => {
  const page = await openPlayground(test);
  const table = "\ufeffX;Y;Radius\r\n1,0;1,0;0,2\r\n\r\n2,0;1,5;0,3\r\n";
  await drop(page, { "Saved.CSV": table });
  await waitForText(page, "#particles", /^2 /);
  await drop(page, {
    "cup.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><path d="M0 0H1V9H9V0H10V10H0z"/></svg>',
  });
  await waitForText(page, "#name", "cup");
  await drop(page, { "both.toml": 'world.size = [4, 3]\nimport = [{ file = "data/grains.csv" }]' });
  await waitForText(page, "#text-error, .notice.error", "no such file");
  await drop(page, { "grains.csv": table });
  await waitForText(page, "#name", "both");
  await page.reload();
  await waitForText(page, "#particles", /^2 /);
});

test("a scene that is too large is refused with what would fit", async (test) => {
  const page = await openPlayground(test);
  await press(page, "gas");
  await waitForText(page, "#name", "gas");
  await tab(page, "Physics");
  await page.getByLabel("Particles").fill("40000000");
  await press(page, "Resize");
  await waitForText(page, ".notice.error", /at most \d+ would fit/);
});

test("text from a scene, a file or a link stays text", async (test) => {
  const markup = "<img src=x onerror=alert(1)>";
  const page = await browser.open(test, `index.html?scene=${encodeURIComponent(markup)}`);
  await waitForText(page, ".notice.error", markup);
  await openText(page, markup, SCENE);
  await runText(page, `"${markup}" = 1`);
  await waitForText(page, "#text-error", markup);
  assert.equal(await page.locator("img[src=x]").count(), 0);
});
