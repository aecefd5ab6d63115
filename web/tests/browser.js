// A real Chromium on the built site, which is served from a folder with no special headers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { preview } from "vite";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const { version } = JSON.parse(readFileSync(path.join(ROOT, "web/package.json"), "utf8"));
export const TARBALL = path.join(ROOT, `target/carom-${version}.tgz`);
/** The desktop program that the pages must agree with. */
const CAROM = process.env.CAROM ?? path.join(ROOT, "target/debug/carom");

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

/** These give WebGPU on SwiftShader, a software adapter that comes with Chromium. */
const WITH_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
];

export const carom = (...words) =>
  execFileSync(CAROM, words.map(String), { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
export const nativeHash = (...words) => JSON.parse(carom("run", ...words, "--backend", "cpu", "--json")).hash;

function findChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find(existsSync);
  return process.env.CHROMIUM ?? found ?? assert.fail("Chromium is not on the PATH; set CHROMIUM to it");
}

export class Browser {
  static async start({ hasWebGpu = false } = {}) {
    const settings = { configFile: false, logLevel: "error", root: ROOT, base: "/any/folder/", appType: "mpa" };
    const server = await preview({
      ...settings,
      build: { outDir: "target/web" },
      preview: { port: 0, host: "localhost" },
    });
    const browser = await chromium.launch({
      executablePath: findChromium(),
      args: hasWebGpu ? WITH_WEBGPU : ["--disable-gpu"],
    });
    return Object.assign(new Browser(), { server, browser, site: server.resolvedUrls.local[0] });
  }

  /** Opens a page for a test, which then fails on any error in its console, or any request to another place. */
  async open(test, address, { device = DESKTOP, prepare, expectsErrors = false } = {}) {
    const context = await this.browser.newContext({ ...device, permissions: ["clipboard-read", "clipboard-write"] });
    const [faults, url] = [[], new URL(address, this.site)];
    context.setDefaultTimeout(Number(process.env.CAROM_WAIT_MS ?? 240_000));
    // WebGPU reports its validation errors as warnings.
    const isFault = (message) =>
      message.type() === "error" ||
      (message.type() === "warning" && /WGSL|While (validating|encoding)|Invalid/.test(message.text()));
    context.on("console", (message) => isFault(message) && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(String(error.error())));
    const home = url.origin === new URL(this.site).origin ? this.site : url.origin;
    context.on(
      "request",
      (request) =>
        [home, "blob:", "data:"].some((start) => request.url().startsWith(start)) || faults.push(request.url()),
    );
    test.after(async () => {
      await context.close();
      if (!expectsErrors) assert.deepEqual(faults, []);
    });
    const page = await context.newPage();
    await prepare?.(page);
    await page.goto(url.href);
    return page;
  }

  /** A page on which the package is `carom`, and nothing else runs. */
  async withPackage(test, options) {
    const page = await this.open(test, "conform.html", options);
    await page.evaluate(async () => (globalThis.carom = await import(new URL("lib/index.js", location.href))));
    return page;
  }

  async stop() {
    await this.browser.close();
    await this.server.close();
  }
}
