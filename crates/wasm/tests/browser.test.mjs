import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { serve } from "../scripts/serve.mjs";
import { ARRAYS, PACKAGE, expectedValues, temporaryFolder } from "./support.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const server = await serve(ARRAYS);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  server.close();
});

const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
page.setDefaultTimeout(120_000);
const visit = () => page.goto(`${server.url}/page/index.html`);
const captioned = (text) => page.locator("#caption", { hasText: text }).waitFor();
const greyAt = (x, y) =>
  page.$eval("canvas", (canvas, at) => canvas.getContext("2d").getImageData(...at, 1, 1).data[0], [x, y]);

test("the page opens a URL, draws slices and compares codecs", async () => {
  await visit();
  await page.fill("#url", `${server.url}/data/waves`);
  await page.click("text=/^Open$/");
  await captioned("[0:1, 0:160, 0:240] Black is 100, white 1900.");
  assert.deepEqual([await greyAt(0, 80), await greyAt(22, 80)], [255, 0]);
  await page.fill("#axes input", "2");
  await captioned("[2:3,");
  assert.deepEqual([await greyAt(120, 80), await greyAt(142, 80)], [255, 0]);

  await page.click("#compare");
  await page.locator("#results td", { hasText: "pcodec" }).waitFor();
  const figures = await page.locator("#results td:not(:first-child)").allTextContents();
  assert.equal(figures.length, 40);
  assert(figures.every((figure) => /^[\d,.]+$/.test(figure)));

  assert.equal(await page.textContent("#axes label"), MARKUP);
  assert((await page.textContent("#metadata")).includes(MARKUP));
  assert.equal(await page.locator("img").count(), 0);
  await page.screenshot({ path: join(PACKAGE, "target/page.png") });
});

test("the page opens a chosen folder and a dropped one, and shows errors as text", async () => {
  await visit();
  await page.setInputFiles("#folder", join(ARRAYS, "v2-lz4-fortran"));
  await captioned("[0:1, 0:21, 0:34]");

  const session = await page.context().newCDPSession(page);
  const drop = async (path) => {
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      const data = { items: [], files: [path], dragOperationsMask: 1 };
      await session.send("Input.dispatchDragEvent", { type, x: 600, y: 30, data });
    }
  };
  await drop(join(ARRAYS, "waves"));
  await captioned("[0:1, 0:160, 0:240]");

  const broken = temporaryFolder();
  cpSync(join(ARRAYS, "waves"), broken, { recursive: true });
  writeFileSync(join(broken, "c/0/0/0"), "short");
  await drop(broken);
  await page.locator("#status.failed", { hasText: "chunk c/0/0/0" }).waitFor();
  writeFileSync(join(broken, "zarr.json"), JSON.stringify({ zarr_format: MARKUP }));
  await drop(broken);
  await page.locator("#status.failed", { hasText: MARKUP }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
});

test("a worker decodes and streams, and fetches only the modules that it uses", async () => {
  await visit();
  server.log.length = 0;
  const source = `
    const { Blosc, ZstdDecompressionStream } = await import("${server.url}/dist/js/index.js");
    const blosc = await fetch("${server.url}/data/blosc-zstd/c/0/0/0");
    const zstd = await fetch("${server.url}/data/scalar/c");
    const streamed = new Response(zstd.body.pipeThrough(new ZstdDecompressionStream()));
    const values = new Float32Array((await new Blosc().decode(await blosc.arrayBuffer())).buffer);
    postMessage([...values.subarray(0, 16), ...new Float64Array(await streamed.arrayBuffer())]);`;
  const values = await page.evaluate((source) => {
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
    return new Promise(
      (resolve) => (worker.onmessage = worker.onerror = (event) => resolve(event.data ?? event.message)),
    );
  }, source);
  assert.deepEqual(values, [...expectedValues()["blosc-zstd"].slice(0, 16), 2.5]);
  const modules = server.log.map(({ path }) => path).filter((path) => path.endsWith(".wasm"));
  assert.deepEqual(modules.sort(), ["/dist/wasm/decode.wasm", "/dist/wasm/stream.wasm"]);
});
