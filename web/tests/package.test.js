// The npm package on the CPU, and the games that are made with it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { build, createServer, preview } from "vite";
import { Browser, nativeHash, PHONE, ROOT, TARBALL } from "./browser.js";
import { litShare, scratch, waitForText } from "./playground.js";

const browser = await Browser.start();
after(() => browser.stop());

const read = (...parts) => readFileSync(path.join(ROOT, ...parts), "utf8");

test("every conformance scene has the hash that it has on the desktop", async (test) => {
  const [page, folder] = [await browser.withPackage(test), "src/lab/conform/cases"];
  const names = readdirSync(path.join(ROOT, folder));
  assert.ok(names.length >= 29);
  for (const name of names) {
    const hash = await page.evaluate(
      async (toml) => {
        const simulation = await globalThis.carom.Simulation.create({ toml });
        await simulation.step(130);
        return simulation.hash().finally(() => simulation.free());
      },
      read(folder, name),
    );
    assert.equal(hash, nativeHash(path.join(ROOT, folder, name), "--frames", 130), name);
  }
});

test("every built-in scene has the hash that it has on the desktop, and draws", async (test) => {
  const page = await browser.withPackage(test);
  for (const name of await page.evaluate(() => globalThis.carom.Simulation.scenes())) {
    const hash = await page.evaluate(async (name) => {
      const simulation = await globalThis.carom.Simulation.create(name);
      await simulation.step(2);
      await simulation.draw(new OffscreenCanvas(200, 150));
      return simulation.hash().finally(() => simulation.free());
    }, name);
    assert.equal(hash, nativeHash(name, "--frames", 2), name);
  }
});

test("edits, queries, events and checkpoints", async (test) => {
  const page = await browser.withPackage(test);
  const found = await page.evaluate(async () => {
    const { Simulation } = globalThis.carom;
    const scene = {
      world: { size: [10, 4], gravity: [0, 0] },
      materials: { steel: { restitution: 1 } },
      obstacle: [{ name: "post", shape: { rect: [6, 0, 7, 4] } }],
    };
    const simulation = await Simulation.create(scene, { events: true, measure: true, set: { "world.frame_rate": 50 } });
    const [ball, other] = await simulation.addParticles([
      { position: [1, 2], radius: 0.5, mass: 2, material: "steel" },
      { position: [1, 0.5], radius: 0.25 },
    ]);
    await simulation.pushParticles([[ball, [10, 0]]]);
    await simulation.setParticles([{ id: other, position: [3, 0.5] }]);
    const [box] = await simulation.add({ body: [{ shape: { rect: [8, 1, 9, 2] }, mass: 4 }] });
    await simulation.pushBody(box, [0, 2]);
    const [hit] = await simulation.castRays([
      [
        [3, 2],
        [9, 2],
      ],
    ]);
    const [near] = await simulation.nearest([[3, 1]], 1);
    const parties = [
      await simulation.queryPoint([1, 2]),
      await simulation.queryRegion({ rect: [0, 0, 10, 4] }, { particles: false }),
    ];
    const inside = await simulation.particlesIn({ circle: [3, 0.5, 0.1] });
    const checkpoint = await simulation.checkpoint();
    await simulation.step(50);
    const resumed = await Simulation.create(checkpoint);
    await resumed.step(50);
    const [{ time, b, speed }] = await simulation.takeEvents();
    const { id, vx } = await simulation.columns();
    await simulation.carve(0, { rect: [5, 3, 8, 5] });
    const round = (value) => Math.round(value * 1e3) / 1e3;
    return {
      hit: [hit.party, hit.distance, near.party, round(near.distance)],
      parties,
      inside: inside.map((it) => it.id),
      event: [round(time), b, round(speed)],
      columns: [[...id], [...vx].map(round)],
      body: (await simulation.bodies())[0].velocity.map(round),
      top: round((await simulation.obstacle(0)).bounds[1][1]),
      rows: (await simulation.takeMeasurements()).kinetic_energy.length,
      time: simulation.time,
      isSame: JSON.stringify(await resumed.particles()) === JSON.stringify(await simulation.particles()),
    };
  });
  const post = { obstacle: 0, name: "post" };
  assert.deepEqual(found, {
    hit: [post, 3, { particle: 1 }, 0.25],
    parties: [[{ particle: 0 }], [post, { obstacle: 1, name: "obstacle.1" }]],
    inside: [1],
    event: [0.9, post, 5],
    columns: [
      [0, 1],
      [-5, 0],
    ],
    body: [0, 0.5],
    top: 3,
    rows: 51,
    time: 1,
    isSame: true,
  });
});

test("a mistake is refused with its cause, and changes nothing", async (test) => {
  const page = await browser.withPackage(test);
  const { messages, isSame } = await page.evaluate(async () => {
    const { Simulation, CaromError } = globalThis.carom;
    const simulation = await Simulation.create("cradle");
    const [before, freed] = [await simulation.hash(), await Simulation.create("cradle")];
    await freed.free();
    const mistakes = {
      "`gas`": () => Simulation.create("gass"),
      "scene.toml:2:": () => Simulation.create({ toml: "[world]\nsize = 'big'" }),
      "unknown field `bakend`": () => Simulation.create("cradle", { bakend: "cpu" }),
      "no WebGPU adapter": () => Simulation.create("cradle", { backend: "gpu" }),
      "would fit": () => Simulation.create("gas", { count: 40_000_000 }),
      "not a sound checkpoint": () => Simulation.create(new Uint8Array(9)),
      "unknown field `color`": () => simulation.addParticles([{ position: [1, 1], radius: 0.1, color: [0, 0, 0] }]),
      "spin is NaN": () => simulation.setParticles([{ id: 0, spin: NaN }]),
      "no particle 99": () => simulation.setParticles([{ id: 99, spin: 1 }]),
      "frames: ": () => simulation.step(-1),
      "option `events`": () => simulation.takeEvents(),
      "pixels a side": () => simulation.draw(new OffscreenCanvas(0, 10)),
      "been freed": () => freed.step(),
    };
    const messages = [];
    for (const [cause, make] of Object.entries(mistakes))
      messages.push([cause, await make().catch((error) => error instanceof CaromError && error.message)]);
    return { messages, isSame: (await simulation.hash()) === before };
  });
  for (const [cause, message] of messages) assert.ok(String(message).includes(cause), `${cause}: ${message}`);
  assert.ok(isSame);
});

test("a scene is read as it was when the call was made, and two files cannot share a name", async (test) => {
  const page = await browser.withPackage(test);
  const [widths, refusal] = await page.evaluate(async () => {
    const { Simulation } = globalThis.carom;
    const scene = { world: {} };
    const starts = [1, 2].map((width) => {
      scene.world.size = [width, 1];
      return Simulation.create(scene);
    });
    const clash = Simulation.create(scene, { files: { "a/wall.svg": "", "b/wall.svg": "" } }).catch(String);
    return [(await Promise.all(starts)).map((it) => it.size[0]), await clash];
  });
  assert.deepEqual(widths, [1, 2]);
  assert.match(refusal, /two files are named wall\.svg/);
});

test("the README's example runs from the packed file in a fresh Vite project, served and built", async (test) => {
  const root = scratch();
  writeFileSync(path.join(root, "package.json"), '{ "type": "module" }');
  writeFileSync(
    path.join(root, "index.html"),
    '<link rel="icon" href="data:,"><canvas width="600" height="400"></canvas><script type="module" src="main.ts"></script>',
  );
  const example = /```js\n([^]*?)```/.exec(read("web/README.md"))[1];
  assert.ok(example.trim().split("\n").length <= 10);
  writeFileSync(path.join(root, "main.ts"), example.replace('("canvas")', '("canvas")!'));
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", TARBALL], { cwd: root });
  execFileSync(
    path.join(ROOT, "web/node_modules/.bin/tsc"),
    ["--strict", "--noEmit", "--target", "es2022", "--module", "nodenext", "main.ts"],
    { cwd: root },
  );

  const settings = { configFile: false, logLevel: "error", root, server: { port: 0 }, preview: { port: 0 } };
  await build(settings);
  for (const server of [await (await createServer(settings)).listen(), await preview(settings)]) {
    test.after(() => server.close());
    const page = await browser.open(test, server.resolvedUrls.local[0]);
    await page.waitForFunction(() => document.querySelector("canvas").toDataURL().length > 20_000);
    assert.ok((await litShare(page, await page.locator("canvas").screenshot())) > 0.01);
    await page.close();
  }
});

test("each game, with what they share, is under 150 lines", () => {
  const lines = (name) => read("web/examples", name).trim().split("\n").length;
  for (const game of ["breakout.js", "shooter.js"]) assert.ok(lines(game) + lines("common.js") < 150, game);
});

test("Breakout is played by keys", async (test) => {
  const page = await browser.open(test, "breakout.html");
  await waitForText(page, "#banner", "serves");
  await page.keyboard.press("Space");
  await waitForText(page, "#score", /Score [1-9]/);
  await page.keyboard.down("ArrowLeft");
  await waitForText(page, "#score", "Lives 2");
  await page.keyboard.press("r");
  await waitForText(page, "#score", "Score 0 · Lives 3");
});

test("the shooter is played by touch", async (test) => {
  const page = await browser.open(test, "shooter.html", { device: PHONE });
  await waitForText(page, "#score", "Score 0");
  const { x, y, width, height } = await page.locator("canvas").boundingBox();
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchTouchEvent", {
    type: "touchStart",
    touchPoints: [{ x: x + 0.4 * width, y: y + 0.9 * height }],
  });
  await waitForText(page, "#score", /Score [2-9]00/);
});
