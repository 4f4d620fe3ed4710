// The page, in Chromium.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { serve } from "../scripts/serve.mjs";
import { awkwardServer, properly } from "./awkward-server.mjs";
import { ARRAYS, PACKAGE, expectedValues, folderStore, launchChromium, temporaryFolder } from "./support.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const server = await serve(ARRAYS);
const browser = await launchChromium();
after(async () => {
  await browser.close();
  server.close();
});

const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
page.setDefaultTimeout(120_000);
const shown = (selector, text) => page.locator(selector, { hasText: text }).waitFor();
const captioned = (text) => shown("#caption", text);
const choose = (path) => page.getByRole("button", { name: path, exact: true }).click();
const pixelAt = (x, y) =>
  page.$eval("canvas", (canvas, at) => [...canvas.getContext("2d").getImageData(...at, 1, 1).data], [x, y]);
/** The ends of the colour scheme. */
const [LOWEST, HIGHEST] = [
  [68, 1, 84, 255],
  [253, 231, 37, 255],
];

async function visit(address = `${server.url}/page/index.html`) {
  await page.goto("about:blank");
  await page.goto(address);
}

async function openUrl(url) {
  await page.fill("#url", url);
  await choose("Open");
}

test("the page opens a URL, draws slices and compares codecs", async () => {
  await visit();
  await openUrl(`${server.url}/data/waves`);
  await captioned("[0:1, 0:160, 0:240] From 100 to 1900.");
  assert.deepEqual([await pixelAt(0, 80), await pixelAt(22, 80)], [HIGHEST, LOWEST]);
  await page.fill("#at-0", "2");
  await captioned("[2:3,");
  assert.deepEqual([await pixelAt(120, 80), await pixelAt(142, 80)], [HIGHEST, LOWEST]);

  const cancelled = await page.$eval("#compare", (button) => {
    button.click();
    const running = [button.textContent, document.getElementById("progress").hidden];
    button.click();
    return [...running, button.textContent];
  });
  assert.deepEqual(cancelled, ["Cancel", false, "Compare"]);
  await page.click("#compare");
  await shown("#results td", "pcodec");
  const figures = await page.locator("#results td:not(:first-child)").allTextContents();
  assert.equal(figures.length, 40);
  assert(figures.every((figure) => /^[\d,.]+$/.test(figure)));

  assert.equal(await page.textContent(".slider span"), MARKUP);
  assert((await page.textContent("#metadata")).includes(MARKUP));
  assert.equal(await page.locator("img").count(), 0);
});

test("a map has north up, missing values apart, exact values and dates, and its address opens the same view", async () => {
  await visit();
  await openUrl(`${server.url}/data/survey`);
  await choose("height");
  await captioned(`From 0 to 1.1 (${MARKUP}). 2 missing.`);
  const pixels = [await pixelAt(0, 2), await pixelAt(3, 0), await pixelAt(0, 1), await pixelAt(1, 1)];
  assert.deepEqual(pixels, [LOWEST, HIGHEST, [0, 0, 0, 0], [0, 0, 0, 0]]);
  await shown("#figure svg", MARKUP);
  await page.hover(".frame", { position: { x: 3, y: 3 } });
  assert.equal(await page.textContent("#readout"), "lat 10.5, lon 0: 0.8");
  await page.focus(".frame");
  for (const key of ["ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  assert.equal(await page.textContent("#readout"), "lat 0, lon 1: missing (9.96921e+36)");
  await page.fill("#at-0", "1");
  await shown("output", "2001-02-04T12:00:00");

  await page.selectOption("#axis-x", { label: "time" });
  await captioned("[0:2, 0:3, 0:1]");
  await page.fill("#at-2", "3");
  await captioned("[0:2, 0:3, 3:4] From 0.3 to 2.3");
  await visit(page.url());
  await captioned("[0:2, 0:3, 3:4] From 0.3 to 2.3");
  assert.equal(await page.locator("img").count(), 0);
});

test("the page shows colour, a line and tables", async () => {
  await visit(`${server.url}/page/index.html#url=/data/survey&path=photo`);
  await captioned("[0:2, 0:2, 0:3]");
  assert.deepEqual([...(await pixelAt(0, 0)), ...(await pixelAt(1, 0))], [255, 0, 0, 255, 0, 0, 200, 255]);
  await choose("moments");
  await captioned("[0:3] From 1969-12-31 to 2020-01-02T03:04:05.000000006. 1 missing.");
  assert.equal(await page.locator("#figure [aria-label=line] path").count(), 1);
  const cells = () => page.locator("#figure td:not(:first-child)").allTextContents();
  await choose("more/names");
  await captioned("[0:2]");
  assert.deepEqual(await cells(), [MARKUP, "é"]);
  await choose("more/codes");
  await captioned("[0:2, 0:2]");
  assert.deepEqual(await cells(), ["a", "𝄞c", "", "d"]);
});

test("the page tells a wrong URL from a server without CORS, and from one that is not there", async (context) => {
  const elsewhere = await awkwardServer(context, folderStore("waves"), properly);
  const gone = await serve(ARRAYS);
  await visit();
  await openUrl(`${server.url}/data/absent`);
  await shown("#status.failed", "no Zarr array or group at /data/absent");
  await openUrl(elsewhere.url);
  await shown("#status.failed", "Access-Control-Allow-Origin");
  gone.close();
  await openUrl(gone.url);
  await shown("#status.failed", "cannot be reached");
});

test("the sample opens in one click, and fits a narrow screen", async () => {
  await visit();
  await choose("Try a sample");
  await captioned("[0:1, 0:90, 0:180]");
  await page.hover(".frame");
  await page.screenshot({ path: join(PACKAGE, "target/page.png") });
  await page.setViewportSize({ width: 360, height: 800 });
  await page.waitForFunction(() => document.documentElement.scrollWidth <= 360);
  await page.screenshot({ path: join(PACKAGE, "target/page-narrow.png") });
  await page.setViewportSize({ width: 1200, height: 800 });
});

test("the page opens a chosen folder and a dropped one, and shows errors as text", async () => {
  await visit();
  await page.setInputFiles("#folder", join(ARRAYS, "v2-lz4-fortran"));
  await captioned("[0:1, 0:21, 0:34]");
  const listed = async () => {
    await shown("#arrays button", "more/");
    assert.deepEqual(await page.locator("#arrays button").allTextContents(), ["air", "more/50% #é?"]);
  };
  await page.setInputFiles("#folder", join(ARRAYS, "group-v2"));
  await listed();

  const session = await page.context().newCDPSession(page);
  const drop = async (path) => {
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      const data = { items: [], files: [path], dragOperationsMask: 1 };
      await session.send("Input.dispatchDragEvent", { type, x: 600, y: 30, data });
    }
  };
  await visit();
  await drop(join(ARRAYS, "group-v3"));
  await listed();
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
  assert.deepEqual(modules.sort(), ["/dist/wasm/blosc.wasm", "/dist/wasm/stream.wasm"]);
});

test("a page gets float16 as such, reads in workers, and encodes with a chain that it has not loaded", async () => {
  await visit();
  const workers = [];
  page.on("worker", (worker) => workers.push(worker));
  const outcome = await page.evaluate(async () => {
    const { HttpStore, ZarrArray, useWorkers } = await import("/dist/js/index.js");
    useWorkers(1);
    const array = await ZarrArray.open(new HttpStore("/data/halves"));
    const { data } = await array.read();
    return [data.constructor.name, [...data], [...array.chain.decode(array.chain.encode(data)).data]];
  });
  const values = [1.5, -65504, 2 ** -24];
  assert.deepEqual([outcome, workers.length], [["Float16Array", values, values], 1]);
  await visit(`${server.url}/page/index.html#url=/data/halves`);
  await captioned("From -65504 to 1.5");
});

test("the page is served on the port that is asked for, and a port that cannot be had is named", async (context) => {
  const free = await serve(ARRAYS);
  const { port } = new URL(free.url);
  const command = (port) => [process.execPath, [join(PACKAGE, "scripts/serve.mjs"), ARRAYS, "--port", port]];
  for (const [given, cause] of [[port, /EADDRINUSE/], ["eighty", /port/]]) {
    const { status, stderr } = spawnSync(...command(given), { encoding: "utf8" });
    assert.deepEqual([status, cause.test(stderr), stderr.includes("Usage")], [2, true, true]);
  }
  free.close();
  const child = spawn(...command(port));
  context.after(() => child.kill());
  const address = `${(await once(child.stdout, "data"))[0]}`.trim();
  assert.equal(new URL(address).port, port);
  await visit(`${address}waves`);
  await captioned("[0:1, 0:160, 0:240]");
});
