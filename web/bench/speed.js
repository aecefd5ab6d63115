// The browser's figures in docs/performance.md. After scripts/web and `cargo build --release`:
//
//     CAROM=target/release/carom node web/bench/speed.js
//
// Each time is the best of several runs, and the two sides of a ratio take turns.

import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { Browser, carom, TARBALL } from "../tests/browser.js";

const RUNS = 5;
/** A scene, its count if that is changed, and the frames to time. */
const CASES = [
  ["gas", 100_000, 120],
  ["pile", 10_000, 120],
  ["hopper", undefined, 200],
  ["crates", undefined, 120],
  ["rope-bridge", undefined, 200],
];
const MATTER_FRAMES = 5;

process.env.RAYON_NUM_THREADS = "1";
const browser = await Browser.start();
const run = { after() {} };

/** Seconds from the request for the page until its first frame has been drawn and reported. */
async function firstPicture() {
  const page = await browser.open(run, "index.html");
  const handle = await page.waitForFunction(
    () => document.getElementById("particles").textContent && performance.now(),
  );
  const ms = await handle.jsonValue();
  await page.context().close();
  return ms / 1000;
}

function msNatively(scene, count, frames) {
  const words = ["run", scene, "--frames", frames, "--backend", "cpu", "--json", ...(count ? ["--count", count] : [])];
  return (1000 * JSON.parse(carom(...words)).seconds) / frames;
}

async function msInPage([scene, count, frames]) {
  const simulation = await globalThis.carom.Simulation.create(scene, { backend: "cpu", count });
  const start = performance.now();
  await simulation.step(frames);
  const ms = (performance.now() - start) / frames;
  await simulation.free();
  return ms;
}

/** The same particles, at a radius of 10 pixels, where Matter.js makes its cheapest circle: a polygon of ten sides. */
async function msInMatter(frames) {
  const { Bodies, Body, Composite, Engine } = globalThis.Matter;
  const simulation = await globalThis.carom.Simulation.create("gas", { backend: "cpu", count: 100_000 });
  const { x, y, vx, vy, radius } = await simulation.columns();
  const scale = 10 / radius[0];
  const [width, height] = simulation.size.map((side) => side * scale);
  const surface = { restitution: 1, friction: 0, frictionAir: 0, frictionStatic: 0 };
  const discs = Array.from(x, (_, at) => {
    const disc = Bodies.circle(x[at] * scale, y[at] * scale, radius[at] * scale, { ...surface, inertia: Infinity });
    Body.setVelocity(disc, { x: (vx[at] * scale) / 60, y: (vy[at] * scale) / 60 });
    return disc;
  });
  const wall = (...box) => Bodies.rectangle(...box, { ...surface, isStatic: true });
  const walls = [-50, width + 50].map((at) => wall(at, height / 2, 100, height));
  walls.push(...[-50, height + 50].map((at) => wall(width / 2, at, width, 100)));
  const engine = Engine.create({ gravity: { x: 0, y: 0 } });
  Composite.add(engine.world, [...discs, ...walls]);
  // Its first steps sort the bodies from scratch.
  for (let frame = 0; frame < 3; frame++) Engine.update(engine, 1000 / 60);
  const start = performance.now();
  for (let frame = 0; frame < frames; frame++) Engine.update(engine, 1000 / 60);
  return (performance.now() - start) / frames;
}

console.log(`The package has ${statSync(TARBALL).size} bytes.`);
const starts = [];
for (let turn = 0; turn < RUNS; turn++) starts.push(await firstPicture());
console.log(
  `Chromium ${browser.browser.version()}. First picture, in s: ${starts.map((it) => it.toFixed(2)).join(", ")}`,
);

const page = await browser.withPackage(run);
const rows = {};
for (const chosen of CASES) {
  let [native, inPage] = [Infinity, Infinity];
  for (let turn = 0; turn < RUNS; turn++) {
    native = Math.min(native, msNatively(...chosen));
    inPage = Math.min(inPage, await page.evaluate(msInPage, chosen));
  }
  rows[chosen[0]] = { native, page: inPage, ratio: inPage / native };
}
await page.addScriptTag({ path: createRequire(import.meta.url).resolve("matter-js") });
const matter = Math.min(await page.evaluate(msInMatter, MATTER_FRAMES), await page.evaluate(msInMatter, MATTER_FRAMES));
rows["gas in Matter.js"] = { page: matter, ratio: matter / rows.gas.page };
for (const row of Object.values(rows)) for (const key in row) row[key] = Number(row[key].toPrecision(3));
console.table(rows);
await browser.stop();
