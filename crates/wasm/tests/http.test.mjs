// HttpStore against servers that refuse, ignore or garble ranges.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HttpStore, ZarrArray } from "zcodecs";
import { awkwardServer, properly } from "./awkward-server.mjs";
import { ARRAYS, RAMP, folderStore, plain } from "./support.mjs";

const SERIES = JSON.parse(readFileSync(join(ARRAYS, "series.json"))).values;
const SHARDS = 10;
const PAGE = Buffer.from(`\n<!DOCTYPE html><title>App</title>${" ".repeat(5000)}`);
const HTML = { "Content-Type": "text/html; charset=utf-8" };
const isSuffix = ({ range }) => range?.startsWith("bytes=-");
const isChunk = ({ key }) => key.startsWith("/c/");
const values = async (array, selection) => plain((await array.read(selection)).data);
const series = (array) => values(array, [null, 17, 30]);

async function openOn(context, name, answer, options) {
  const { url, log } = await awkwardServer(context, typeof name === "string" ? folderStore(name) : name, answer);
  const array = await ZarrArray.open(new HttpStore(url, options));
  log.length = 0;
  return { array, log, url };
}

const refusingSuffixes = (refusal) => (request) => (isSuffix(request) ? refusal(request) : properly(request));
const hidingHeaders = (answer) => (request) => ({ ...answer(request), headers: {} });

for (const [how, answer] of Object.entries({
  "400": refusingSuffixes(() => ({ status: 400 })),
  "416": refusingSuffixes(() => ({ status: 416 })),
  "a dropped connection": refusingSuffixes((request) => ({ ...properly(request), cut: true })),
  "400, and hides Content-Range": hidingHeaders(refusingSuffixes(() => ({ status: 400 }))),
})) {
  test(`a server that refuses suffix ranges with ${how} is still read in parts`, async (context) => {
    const { array, log } = await openOn(context, "series", answer);
    assert.deepEqual(await series(array), SERIES);
    assert(log.every(({ method, range }) => range || method === "HEAD"));
    log.length = 0;
    assert.deepEqual([await series(array), log.filter(isSuffix)], [SERIES, []]);
  });
}

test("a server that ignores ranges is asked once for each object", async (context) => {
  const ignoring = ({ file }) => properly({ file }, { ETag: '"1"' });
  const { array, log, url } = await openOn(context, "series", ignoring);
  for (let round = 1; round <= 2; round++) {
    assert.deepEqual([await series(array), log.length], [SERIES, round * SHARDS]);
  }
  const range = { offset: 5, length: 3 };
  assert.deepEqual(plain(await new HttpStore(url).getRange("/c/0/0/0", range)), [...log[0].file.subarray(5, 8)]);
});

for (const [how, answer] of Object.entries({
  "gives a range the status 200": (request) => ({ ...properly(request), status: 200 }),
  "gives a range the status 200, and no Content-Range": (request) => ({ status: 200, body: properly(request).body }),
  "reads a suffix as a prefix": (request) => properly({ ...request, range: request.range?.replace("=-", "=0-") }),
  "refuses suffixes and HEAD": (request) =>
    isSuffix(request) || request.method === "HEAD" ? { status: 405 } : properly(request),
  "refuses all ranges": (request) => (request.range ? { status: 501 } : properly(request)),
  "calls everything HTML": (request) => properly(request, HTML),
})) {
  test(`a server that ${how} gives the right values`, async (context) => {
    assert.deepEqual(await series((await openOn(context, "series", answer)).array), SERIES);
  });
}

test("a part of an object is never taken for all of it", async (context) => {
  for (const status of [200, 206]) {
    const answer = (request) => ({ ...properly({ ...request, range: isChunk(request) && "bytes=0-9" }), status });
    const { url } = await awkwardServer(context, folderStore("sparse"), answer);
    await assert.rejects(new HttpStore(url).get("/c/0/0"), /only a part of the object/);
  }
});

for (const [absent, missing, message] of [
  ["html", (request) => properly({ ...request, file: PAGE }, HTML), /page of HTML.*absent: \["html"\]/],
  [403, () => ({ status: 403 }), /HTTP 403.*absent: \[403\]/],
]) {
  test(`${absent} for a missing key is an error that names the option which makes it absent`, async (context) => {
    const answer = (request) => (request.file && request.key !== "/c/0/0/0" ? properly(request) : missing(request));
    const { array, url } = await openOn(context, "sharded", answer);
    const told = await ZarrArray.open(new HttpStore(url, { absent: [absent] }));
    for (const rows of [[0, 1], [0, 16]]) {
      await assert.rejects(array.read([[0, 2], rows, null]), { name: "HttpError", message });
      assert.deepEqual((await values(told, [[0, 2], rows, null])).slice(30, 34), [0, 0, ...RAMP.slice(32, 34)]);
    }
  });
}

test("headers and the query go with every request, of which only so many are under way", async (context) => {
  let [now, most] = [0, 0];
  const { url, log } = await awkwardServer(context, folderStore("series"), async (request) => {
    most = Math.max(most, ++now);
    await new Promise((resolve) => setTimeout(resolve, 5));
    now--;
    return properly(request);
  });
  const store = new HttpStore(`${url}/?token=a%2Fb`, { headers: { Authorization: "Bearer c" }, concurrency: 3 });
  assert.deepEqual(await series(await ZarrArray.open(store)), SERIES);
  assert(log.every(({ query, headers }) => query === "token=a%2Fb" && headers.authorization === "Bearer c"));
  assert(most <= 3);
});

test("what may pass is tried again, and nothing else", async (context) => {
  const troubles = [];
  const answer = (request) => ({ ...properly(request), ...troubles.shift() });
  const { array, log, url } = await openOn(context, "sparse", answer);
  troubles.push({ status: 503 }, { cut: true }, { status: 429, headers: { "Retry-After": "0.01" } });
  assert.deepEqual([await values(array, [0, [0, 2]]), log.length], [[1, -7], 4]);
  troubles.push({ status: 401 });
  await assert.rejects(array.read([0, 0]), { status: 401 });
  troubles.push({ status: 500 }, { status: 502 });
  const message = `cannot fetch ${url}/c/0/0: HTTP 502`;
  await assert.rejects(new HttpStore(`${url}?token=a`, { retries: 1 }).get("/c/0/0"), { message });
});

test("a signal, of the store or of a read, ends requests and the waits between them", async (context) => {
  for (const stall of [() => new Promise(() => {}), () => ({ status: 503, headers: { "Retry-After": "30" } })]) {
    for (const stopped of [0, 1]) {
      const [controllers, reason] = [[new AbortController(), new AbortController()], new Error("stopped")];
      const answer = (request) => {
        if (!isChunk(request)) return properly(request);
        setTimeout(() => controllers[stopped].abort(reason), 20);
        return stall();
      };
      const { array, log } = await openOn(context, "sparse", answer, { signal: controllers[0].signal });
      await assert.rejects(array.read([0, 0], { signal: controllers[1].signal }), reason);
      assert.equal(log.length, 1);
    }
  }
});

const OLD = new Date(2020, 0).toUTCString();

for (const [headers, isKept] of [
  [{ ETag: '"1"' }, true],
  [{ "Last-Modified": OLD }, true],
  [{ "Last-Modified": new Date(Date.now() + 3600_000).toUTCString(), ETag: '"1"' }, false],
  [{}, false],
]) {
  test(`shard indexes are ${isKept ? "" : "not "}kept with the headers [${Object.keys(headers)}]`, async (context) => {
    const { array, log } = await openOn(context, "series", (request) => properly(request, headers));
    assert.deepEqual([await series(array), await series(array)], [SERIES, SERIES]);
    assert.equal(log.length, SHARDS * (isKept ? 3 : 4));
    // There each worker keeps its own.
    if (globalThis.isUnusual) return;
    log.length = 0;
    await Promise.all([series(array), series(array)]);
    assert.equal(log.length, SHARDS * (isKept ? 2 : 4));
  });
}

test("two versions of a shard are never mixed", async (context) => {
  // The first shard is replaced by others, whose inner chunks lie elsewhere.
  let [version, replaceAfterIndex] = [0, 0];
  const { get } = folderStore("series");
  const store = { get: (key) => get(key === "/c/0/0/0" ? `/c/${version}/0/0` : key) };
  const { array } = await openOn(context, store, (request) => {
    const answer = properly(request, { ETag: `"${version}"` });
    if (isSuffix(request) && replaceAfterIndex-- > 0) version++;
    delete answer.headers?.["Content-Range"];
    return answer;
  });
  const expect = async (shard) =>
    assert.deepEqual(await values(array, [[0, 32], 17, 30]), SERIES.slice(32 * shard, 32 * shard + 32));
  replaceAfterIndex = 1;
  await expect(1);
  version = 2;
  await expect(2);
  [version, replaceAfterIndex] = [3, 6];
  await assert.rejects(array.read([0, 0, 0]), { kind: "Changed" });
  version = SHARDS;
  assert.deepEqual(await values(array, [0, 0, 0]), [0]);
});
