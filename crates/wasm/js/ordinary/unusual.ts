// How the ordinary reader gives up. It takes only metadata that is plainly right, and leaves all else, with the wording
// of what is wrong, to the module `chain`.
import { ZcodecsError } from "../error.js";
import { type JsonObject, isObject } from "../json.js";

/** `MAX_RANK` in Rust. */
const MOST_AXES = 32;

export function unusual(): never {
  throw new ZcodecsError("Unsupported", "the metadata is not ordinary");
}

export function expect(condition: unknown): asserts condition {
  if (!condition) unusual();
}

/** An object with no other keys than these. */
export function objectOf(value: unknown, ...keys: string[]): JsonObject {
  expect(isObject(value) && Object.keys(value).every((key) => keys.includes(key)));
  return value;
}

export function isCount(value: unknown, least: number): value is number {
  return Number.isSafeInteger(value) && (value as number) >= least;
}

/** An integer for each axis. */
export function axesOf(value: unknown, least: number, rank?: number): number[] {
  expect(Array.isArray(value) && value.length <= MOST_AXES && value.length === (rank ?? value.length));
  expect(value.every((length) => isCount(length, least)));
  return value;
}

/** The name and the settings of a codec, a grid or the like (Zarr v3 core specification, "Extensions"). */
export function extensionOf(value: unknown): [string, JsonObject] {
  if (typeof value === "string") return [value, {}];
  const { name, configuration = {} } = objectOf(value, "name", "configuration");
  expect(typeof name === "string" && isObject(configuration));
  return [name, configuration];
}
