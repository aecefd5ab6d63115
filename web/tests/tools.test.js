// The playground's tools and controls, with no WebGPU.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Browser, nativeHash, PHONE } from "./browser.js";
import {
  advance,
  chooseTool,
  countOf,
  hashOf,
  litShare,
  openText,
  particlesOf,
  placeOf,
  press,
  save,
  savedText,
  tab,
  waitForText,
} from "./playground.js";

const browser = await Browser.start();
after(() => browser.stop());

const SIZE = [8, 6];
const TABLE = `world = { size = [8, 6], gravity = [0, 0] }
particle = [{ position = [2, 3], radius = 0.2 }, { position = [4, 3], radius = 0.2 }]
obstacle = [{ shape.rect = [6, 0, 8, 1] }]`;

async function openTable(test, options) {
  const page = await browser.open(test, "index.html?scene=cradle", options);
  await waitForText(page, "#name", "cradle");
  await openText(page, "table", TABLE);
  return page;
}

async function drag(page, tool, from, to) {
  await chooseTool(page, tool);
  await page.mouse.move(...(await placeOf(page, SIZE, from)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOf(page, SIZE, to)), { steps: 8 });
  await advance(page, 0.6);
  await page.mouse.up();
  await advance(page, 0.2);
}

test("with no WebGPU the page says so, and draws a scene that it has sized", async (test) => {
  const page = await browser.open(test, "index.html");
  await waitForText(page, "#no-gpu", /no WebGPU.*runs on the CPU/);
  await advance(page, 0.5);
  assert.ok((await countOf(page)) < 100_000);
  assert.ok((await litShare(page, await page.locator("#stage").screenshot())) > 0.05);
  await page.waitForFunction(() => document.querySelector("#gallery img").naturalWidth > 0);
  await press(page, "hopper");
  await waitForText(page, "#name", "hopper");
  await page.waitForURL(/scene=hopper/);
});

test("the address gives the hash of carom run", async (test) => {
  const page = await browser.open(test, "index.html?scene=gas&count=2000&frames=30&backend=cpu");
  assert.equal(await hashOf(page), nativeHash("gas", "--count", 2000, "--frames", 30));
  await page.goto(`${browser.site}index.html?scene=gas&count=500&frames=0&set=world.seed=2`);
  assert.equal(await hashOf(page), nativeHash("gas", "--count", 500, "--frames", 0, "--set", "world.seed=2"));
  for (const [query, cause] of [
    ["backend=gpu", /no WebGPU adapter/],
    ["count=many", /count must be a whole number/],
    ["scene=gass", /`gas`/],
  ]) {
    await page.goto(`${browser.site}index.html?frames=1&${query}`);
    assert.match(await hashOf(page), cause);
  }
});

test("every tool works by mouse", async (test) => {
  const page = await openTable(test);
  await drag(page, "Grab", [2, 3], [2, 5]);
  assert.ok(Math.abs((await particlesOf(page))[0].y - 5) < 0.3);
  await drag(page, "Tie", [4, 3], [4, 1]);
  await drag(page, "Wall", [0.5, 1], [2, 1]);
  await drag(page, "Box", [6.5, 4.5], [6.5, 4.5]);
  await drag(page, "Dig", [7, 1], [7, 1]);
  const scene = await savedText(page, "Scene");
  for (const section of [/\[\[link\]\]/, /chain/, /\[\[body\]\]/, /polygon = \[(\s*\[[^\]]*\],?){6}/])
    assert.match(scene, section);
  await drag(page, "Cut", [3, 2], [5, 2]);
  assert.doesNotMatch(await savedText(page, "Scene"), /\[\[link\]\]/);
  // Frames are counted here, as a particle that is left to run soon bounces back.
  await press(page, "Pause");
  for (const [tool, way] of [
    ["Push", 1],
    ["Pull", -1],
  ]) {
    await press(page, "Restart");
    await waitForText(page, "#time", /^0\.0+ s/);
    await chooseTool(page, tool);
    await page.mouse.move(...(await placeOf(page, SIZE, [3.75, 3])));
    await page.mouse.down();
    for (let frame = 0; frame < 6; frame++) await page.keyboard.press("n", { delay: 50 });
    await waitForText(page, "#time", "0.1 s");
    await page.mouse.up();
    assert.equal(Math.sign((await particlesOf(page))[1].vx), way, tool);
  }
  await press(page, "Restart");
  await press(page, "Play");
  await drag(page, "Erase", [2, 3], [2, 3]);
  assert.equal(await countOf(page), 1);
  await drag(page, "Pour", [1, 5], [3, 5]);
  assert.ok((await countOf(page)) > 1);
});

test("a finger uses the tool, two zoom, and nothing is wider than a phone", async (test) => {
  const page = await openTable(test, { device: PHONE });
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...places) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
  await page.getByRole("radio", { name: "Erase" }).tap();
  await touch("touchStart", await placeOf(page, SIZE, [2, 3]));
  await waitForText(page, "#particles", /^1 particle$/);
  await touch("touchEnd");

  await page.getByRole("radio", { name: "Wall" }).tap();
  const lit = async () => litShare(page, readFileSync(await save(page, "Picture")));
  const [before, [x, y]] = [await lit(), await placeOf(page, SIZE, [4, 3])];
  await touch("touchStart", [x - 20, y], [x + 20, y]);
  for (const half of [30, 45, 60]) await touch("touchMove", [x - half, y], [x + half, y]);
  await touch("touchEnd");
  assert.ok((await lit()) > 4 * before);
  for (const name of ["Scenes", "Physics", "Editor", "Files"]) {
    await tab(page, name);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width, name);
  }
});

test("the keyboard alone chooses a tool, aims it, pauses and steps", async (test) => {
  const page = await openTable(test);
  while (!(await page.evaluate(() => document.activeElement.id === "stage"))) await page.keyboard.press("Tab");
  for (const key of ["5", "Enter", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await waitForText(page, "#particles", /^1 particle$/);
  for (const key of ["Escape", " "]) await page.keyboard.press(key);
  await waitForText(page, "#pace", /paused/);
  await page.keyboard.press("r");
  await waitForText(page, "#pace", /frame 0$/);
  await page.keyboard.press("n");
  await waitForText(page, "#pace", /frame 1$/);
  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Keys and gestures" }).waitFor();
});

test("sliders, colourings and overlays apply to the running scene, and the plots follow", async (test) => {
  const page = await browser.open(test, "index.html?scene=gas&count=300&frames=1");
  await hashOf(page);
  await tab(page, "Physics");
  await page.getByLabel("Gravity").fill("20");
  await page.getByLabel("Restitution").fill("0");
  await press(page, "Play");
  await advance(page, 1.5);
  assert.ok((await page.locator("#energy-plot path").first().getAttribute("d")).split("L").length > 60);
  await press(page, "Pause");
  const heights = (await particlesOf(page)).map(({ y }) => y);
  assert.ok(Math.max(...heights) < 1.5, `the gas has not fallen: ${Math.max(...heights)}`);

  await page.goto(`${browser.site}index.html?scene=dam-break&count=300&frames=40`);
  await hashOf(page);
  const pictures = new Set();
  await tab(page, "Physics");
  const choices = await page.locator("#colourings input, #overlays input").all();
  for (const choice of choices) {
    await tab(page, "Physics");
    await choice.check();
    pictures.add(readFileSync(await save(page, "Picture"), "base64"));
  }
  // `cells` needs a GPU, and says so.
  assert.equal(pictures.size, choices.length - 1);
  await waitForText(page, ".notice.warning", "cells");
});

test("a resize, a hidden tab and a long computation leave the page working", async (test) => {
  const page = await browser.open(test, "index.html?scene=gas&count=300");
  await advance(page, 0.2);
  for (const [width, height] of [
    [800, 60],
    [1500, 900],
  ])
    await page.setViewportSize({ width, height });
  const session = await page.context().newCDPSession(page);
  for (const state of ["frozen", "active"]) await session.send("Page.setWebLifecycleState", { state });
  await advance(page, 0.2);
  assert.equal(readFileSync(await save(page, "Picture")).readUInt32BE(16), 1500 - 340);

  // The page must answer, and abandon a scene, while its worker is still placing the particles.
  await tab(page, "Editor");
  await page.locator("#text").fill("world.size = [200, 200]\nfill = [{ count = 1000000, radius = [0.09, 0.11] }]");
  await press(page, "Run");
  await page.locator("#stop").dispatchEvent("click");
  await tab(page, "Scenes");
  await press(page, "cradle");
  await waitForText(page, "#name", "cradle");
});

test("every control of every page has a name", async (test) => {
  for (const name of ["index", "conform", "broad", "breakout"]) {
    const page = await browser.open(test, `${name}.html?scene=cradle`);
    if (name === "index") await waitForText(page, "#name", "cradle");
    const nameless = await page
      .locator("a, button, input:not([type=file]), select, textarea, [tabindex='0']")
      .evaluateAll((controls) =>
        controls
          .filter(
            (it) =>
              !(
                it.ariaLabel ||
                it.labels?.[0]?.textContent.trim() ||
                (it.matches("a, button") && it.textContent.trim())
              ),
          )
          .map((it) => it.outerHTML),
      );
    assert.deepEqual(nameless, []);
    await page.close();
  }
});
