// The pages and the package on WebGPU. The adapter is SwiftShader, so these tests say nothing of speed.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Browser, nativeHash, ROOT } from "./browser.js";
import { advance, chooseTool, countOf, hashOf, litShare, press, save, tab, waitForText } from "./playground.js";

const browser = await Browser.start({ hasWebGpu: true });
after(() => browser.stop());

/** Runs some JavaScript in a worker, ahead of the engine. */
const inWorkers = (code) => (page) =>
  page.context().route("**/lib/host.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${code}\n${await response.text()}` });
  });

async function savedJson(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return JSON.parse(readFileSync(await download.path(), "utf8"));
}

test("the browser's compiler accepts every shader, with every feature and with none", async (test) => {
  const folder = path.join(ROOT, "target/wgsl");
  const modules = readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name), "utf8")]);
  assert.ok(modules.length > 150);
  const page = await browser.open(test, "conform.html", { expectsErrors: true });
  const complaints = await page.evaluate(async (modules) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const complain = async ([name, code]) => {
      const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
      return messages.map(({ lineNum, message }) => `${name}:${lineNum}: ${message}`);
    };
    return (await Promise.all(modules.map(complain))).flat();
  }, modules);
  assert.deepEqual(complaints, []);
});

test("the GPU gives the hash of carom run, draws, takes a tool, and survives its loss", async (test) => {
  const keepDevices = `const requestDevice = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (it) { return (globalThis.device = await requestDevice.call(this, it)); };`;
  const page = await browser.open(test, "index.html?scene=gas&count=2000&frames=30&backend=gpu", {
    prepare: inWorkers(keepDevices),
  });
  assert.equal(await hashOf(page), nativeHash("gas", "--count", 2000, "--frames", 30));
  assert.match(await page.locator("#adapter").textContent(), /WebGPU, software adapter/);
  assert.ok((await litShare(page, readFileSync(await save(page, "Picture")))) > 0.1);

  await chooseTool(page, "Erase");
  await page.locator("#stage").hover();
  await page.mouse.down();
  await waitForText(page, "#particles", /^1,9/);
  await page.mouse.up();
  await press(page, "Play");
  await advance(page, 0.1);
  const count = await countOf(page);
  await page.workers()[0].evaluate(() => globalThis.device.destroy());
  await waitForText(page, ".notice.warning", /lost.*going on from frame \d+×/);
  await advance(page, 1);
  assert.equal(await countOf(page), count);
  assert.ok((await litShare(page, readFileSync(await save(page, "Picture")))) > 0.1);
});

test("a run moves from the CPU to the GPU, and they agree", async (test) => {
  const page = await browser.open(test, "index.html?scene=gas&count=200");
  await waitForText(page, "#no-gpu", "software");
  await tab(page, "Physics");
  await page.getByLabel("Back end").selectOption("GPU");
  await waitForText(page, "#adapter", "WebGPU");
  await page.getByLabel("Check the CPU against the GPU").check();
  await waitForText(page, "#extras", "CPU and GPU agree");
});

test("a browser with WebGPU and no promise integration says so, and runs on the CPU", async (test) => {
  const prepare = inWorkers("delete WebAssembly.Suspending; delete WebAssembly.promising;");
  const page = await browser.open(test, "index.html?scene=gas&count=300&frames=5", { prepare });
  assert.equal(await hashOf(page), nativeHash("gas", "--count", 300, "--frames", 5));
  await waitForText(page, "#no-gpu", "Safari 27");
});

test("the package steps, edits, queries and draws on the GPU as on the CPU", async (test) => {
  const page = await browser.withPackage(test);
  const [onGpu, onCpu] = await page.evaluate(async () => {
    const play = async (backend) => {
      const simulation = await globalThis.carom.Simulation.create("gas", { count: 300, backend });
      const canvas = new OffscreenCanvas(90, 60);
      await simulation.step(5);
      await simulation.removeParticles([3]);
      const hits = await simulation.castRays([
        [
          [0, 1],
          [3, 1],
        ],
      ]);
      await Promise.all([simulation.step(5), simulation.draw(canvas)]);
      const isDrawn = canvas
        .getContext("2d")
        .getImageData(0, 0, 90, 60)
        .data.some((level, at) => at % 4 < 3 && level > 150);
      return { backend: simulation.backend, hits, isDrawn, hash: await simulation.hash() };
    };
    return Promise.all(["gpu", "cpu"].map(play));
  });
  assert.deepEqual(onGpu, { ...onCpu, backend: "gpu", isDrawn: true });
});

test("Test your GPU gives a verdict and a report", async (test) => {
  const page = await browser.open(test, "conform.html?checks=arithmetic,gas");
  await press(page, "Test this GPU");
  await waitForText(page, "#verdict", /No difference so far.*2 of 30 checks passed/);
  const { adapter, passed, checks } = await savedJson(page, "Save the report");
  assert.match(adapter, /software adapter/);
  assert.deepEqual([passed, ...checks.map((it) => it.verdict)], [false, "exact", "identical"]);
  assert.equal(
    checks[1].hash,
    nativeHash(path.join(ROOT, "src/lab/conform/cases/gas.toml"), "--frames", checks[1].frames),
  );
  await press(page, "Test again");
  await press(page, "Stop");
  await page.getByRole("button", { name: "Test again" }).waitFor();
});

test("a check that does not exist is not held against the GPU", async (test) => {
  const page = await browser.open(test, "conform.html?checks=gass");
  await page.locator("#start").click();
  await waitForText(page, "#verdict", /Nothing was tested.*no check "gass"/);
});

test("Test your GPU fails a GPU whose arithmetic is wrong", async (test) => {
  const spoil = `const make = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function (it) { return make.call(this, { ...it, code: it.code.replace("fence(a * b)", "fence(a * b * 1.0000002)") }); };`;
  const page = await browser.open(test, "conform.html?checks=arithmetic", { prepare: inWorkers(spoil) });
  await press(page, "Test this GPU");
  await waitForText(page, "#verdict.fail", "differently from the CPU");
});

test("Broad phases times the seven on both back ends, and plots them", async (test) => {
  const page = await browser.open(test, "broad.html");
  for (const backend of ["GPU", "CPU"]) {
    await page.getByLabel("Back end").selectOption(backend);
    await page.getByLabel("Particles, up to").selectOption("4000");
    await press(page, "Time them");
    await waitForText(page, "#doing", /^(Done|Stopped)/);
    const { adapter, cases } = await savedJson(page, "Save the times");
    assert.match(adapter, new RegExp(backend));
    assert.equal(cases.filter(({ count, status, ms }) => count === 1000 && status === "ok" && ms > 0).length, 7);
    assert.deepEqual(
      cases.filter(({ status }) => !["ok", "skipped"].includes(status)),
      [],
    );
    assert.equal(await page.locator("#plot circle").count(), cases.filter(({ ms }) => ms).length);
  }
});
