// The packed tarball, in Node and under each bundler.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { awkwardServer, properly } from "./awkward-server.mjs";
import { BUNDLERS, WHOLESALE } from "./bundlers.mjs";
import { ARRAYS, PACKAGE, RAMP, expectedValues, folderStore, launchChromium, temporaryFolder } from "./support.mjs";

const folder = temporaryFolder();
const run = (cwd, program, ...parameters) => execFileSync(program, parameters, { cwd, encoding: "utf8" });

test("the tarball installs in an empty folder, has types, and runs programs old and new", () => {
  const tarball = run(PACKAGE, "npm", "pack", "--silent", "--pack-destination", folder).trim();
  const { version } = JSON.parse(readFileSync(join(PACKAGE, "node_modules/zarrita/package.json")));
  const packages = [`./${tarball}`, `zarrita@${version}`];
  run(folder, "npm", "install", "--prefix", ".", "--prefer-offline", "--no-audit", "--no-fund", ...packages);
  for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
    assert.deepEqual(readFileSync(join(folder, "node_modules/zcodecs/dist", licence)), readFileSync(join(PACKAGE, "../..", licence)));
  }
  assert.match(readFileSync(join(folder, "node_modules/zcodecs/dist/LICENSE-THIRD-PARTY"), "utf8"), /serde_json.*Permission is/s);
  const program = `
    import { readFile } from "node:fs/promises";
    import * as zarr from "zarrita";
    import { registerWithZarrita } from "zcodecs";

    registerWithZarrita(zarr.registry);
    const get = (key: string) => readFile(process.argv[2] + key).catch(() => undefined);
    const { data } = await zarr.get(await zarr.open({ get }, { kind: "array" }));
    console.log(JSON.stringify(Array.from(data as Float32Array)));`;
  writeFileSync(join(folder, "read.mts"), program);
  const types = ["--typeRoots", join(PACKAGE, "node_modules/@types"), "--types", "node", "--skipLibCheck"];
  run(folder, join(PACKAGE, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", ...types, "read.mts");
  for (const name of ["blosc-zstd", "pcodec"]) {
    assert.deepEqual(JSON.parse(run(folder, "node", "read.mjs", join(ARRAYS, name))), expectedValues()[name]);
  }

  const compat = join(PACKAGE, "../../tests/compat");
  const releases = readdirSync(compat, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  assert(releases.length > 0);
  for (const { name } of releases) {
    copyFileSync(join(compat, name, "javascript.test.mjs"), join(folder, "compat.mjs"));
    execFileSync("node", ["compat.mjs"], { cwd: folder, env: { PATH: process.env.PATH, ZCODECS_COMPAT: compat }, encoding: "utf8" });
  }
});

test("the installed package works in a browser under each bundler, with no configuration and a small download", async (context) => {
  const data = await awkwardServer(context, folderStore("sharded-blosc"), (request) =>
    request.method === "OPTIONS" ? { status: 403 } : properly(request, { "Access-Control-Allow-Origin": "*" }),
  );
  const program = `
    import { HttpStore, ZarrArray, useWorkers } from "zcodecs";

    useWorkers(1);
    globalThis.row = ZarrArray.open(new HttpStore("${data.url}"))
      .then((array) => array.read([0, 0, null]))
      .then(({ data }) => Array.from(data));`;
  writeFileSync(join(folder, "main.js"), program);
  const browser = await launchChromium();
  context.after(() => browser.close());
  for (const [name, start] of Object.entries(BUNDLERS)) {
    await context.test(name, async (context) => {
      const page = await browser.newPage();
      const bodies = [];
      page.on("response", (response) => /\.(js|wasm)$/.test(response.url()) && bodies.push(response.body()));
      await page.goto(await start(folder, context), { timeout: 120_000 });
      assert.deepEqual(await page.evaluate(() => globalThis.row), RAMP.slice(0, 34));
      const size = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body, { level: 9 }).length, 0);
      context.diagnostic(`${size} bytes, gzipped, in ${bodies.length} files`);
      assert(WHOLESALE.includes(name) || (bodies.length >= 3 && size < 120_000));
      await page.close();
    });
  }
});

test("a caller can give the modules' bytes or URLs", async (context) => {
  const { Crc32c, LZ4, setModuleSource } = await import("zcodecs");
  const files = { get: (key) => readFileSync(join(PACKAGE, "dist/wasm", key)) };
  const { url, log } = await awkwardServer(context, files, properly);
  const app = await awkwardServer(context, files, (request) => properly(request, { "Content-Type": "text/html" }));
  setModuleSource((name) => `${app.url}/${name}.wasm`);
  await assert.rejects(new Crc32c().encode(Buffer.from("a")), /a page of HTML.*setModuleSource/);
  setModuleSource((name) => (name === "lz4-encode" ? files.get("lz4-encode.wasm") : `${url}/${name}.wasm`));
  assert.deepEqual([...(await new LZ4().decode(await new LZ4().encode(Buffer.from("a"))))], [97]);
  assert.deepEqual(log.map(({ key }) => key), ["/lz4.wasm"]);
});
