// Paths, expected values and the calls to Python that the tests share.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const CACHE = process.env.ZCODECS_CACHE ?? join(homedir(), ".cache/zcodecs");

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
/** Where `npm test` has had zarr-python write its arrays. */
export const ARRAYS = join(PACKAGE, "target/arrays");
export const SHAPE = [3, 21, 34];

/** What most of them hold. */
export const RAMP = Array.from({ length: 3 * 21 * 34 }, (_, at) => (at * 7) % 1009);

export function expectedValues() {
  return JSON.parse(readFileSync(join(ARRAYS, "expected.json")));
}

export function python(parameters, options) {
  return execFileSync(join(CACHE, "python/bin/python"), ["-B", ...parameters], options);
}

export function zarrPython(...parameters) {
  return python([join(PACKAGE, "tests/arrays.py"), ...parameters], { encoding: "utf8" });
}

/** The same `zarr.json`, with a key that only the module `chain` knows to ignore. */
export function unusual(document) {
  return Buffer.from(`${document}`.replace("{", '{"extra": {"must_understand": false},'));
}

/** Seeded integers below a bound. */
export function generator(state = 1) {
  return (bound) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % bound;
}

/** One axis of a selection, and the indices that it stands for. */
export function randomAxis(random, length) {
  const [start, step, list] = [random(length), 1 + random(9), Array.from({ length: random(6) }, () => random(length))];
  const end = start + random(length - start + 1);
  const all = Array.from({ length }, (_, index) => index);
  return [
    [null, all],
    [start, [start]],
    [[start, end], all.slice(start, end)],
    [[start, end, step], all.slice(start, end).filter((_, at) => at % step === 0)],
    [{ indices: Uint8Array.from(list) }, list],
  ][random(5)];
}

/** Runs a module's text in a new process, and parses what it prints. */
export function inNewProcess(program, ...flags) {
  const options = { cwd: PACKAGE, input: program, encoding: "utf8" };
  return JSON.parse(execFileSync(process.execPath, [...flags, "--input-type=module"], options));
}

/** An array's folder as a store, with ranges. */
export function folderStore(name) {
  const get = (key) => {
    const path = join(ARRAYS, name, key);
    const bytes = statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined;
    return bytes && key === "/zarr.json" && globalThis.isUnusual ? unusual(bytes) : bytes;
  };
  const getRange = (key, { offset, length, suffixLength }) =>
    suffixLength ? get(key)?.subarray(-suffixLength) : get(key)?.subarray(offset, offset + length);
  return { get, getRange };
}

export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "zcodecs-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

export function plain(data) {
  return Array.from(data, (value) => (typeof value === "bigint" ? Number(value) : value));
}

/** Noise, runs and repeats at every short period. */
export function sample(length) {
  const bytes = new Uint8Array(length);
  const random = generator();
  for (let at = 0; at < length;) {
    const distance = random(3) ? random(random(2) ? 40 : 5000) : 0;
    for (const end = Math.min(length, at + 1 + random(90)); at < end; at++) {
      bytes[at] = distance && distance <= at ? bytes[at - distance] : random(60);
    }
  }
  return bytes;
}
