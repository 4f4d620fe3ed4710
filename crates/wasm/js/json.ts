// JSON as Python writes it: with bare NaNs, and with numbers whose spelling matters.
import { ZcodecsError } from "./error.js";

export type JsonObject = Record<string, unknown>;

/** A string, a bare number of Python's, or a number. */
const SCALARS = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/g;
/** A string, or what gives a document its structure. */
const MARKS = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},:]/g;
/** Starts a string that stands for a number. It is one of the code points that Unicode keeps for such inner use. */
const SPELLED = "\ufdd0";

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function textOf(document: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(document);
  } catch {
    throw new ZcodecsError("Config", "is not JSON: it is not UTF-8");
  }
}

/** A bare `NaN` or `Infinity` becomes that string. */
export function parseObject(text: string): JsonObject {
  const quote = (token: string): string => (/^-?[NI]/.test(token) ? `"${token}"` : token);
  let value: unknown;
  try {
    value = JSON.parse(/NaN|Infinity/.test(text) ? text.replace(SCALARS, quote) : text);
  } catch (cause) {
    throw new ZcodecsError("Config", `is not JSON: ${(cause as Error).message}`);
  }
  if (!isObject(value)) throw new ZcodecsError("Config", "is not a JSON object");
  return value;
}

/**
 * As `parseObject`, but a number that JavaScript would write back otherwise, such as `10.0` or 2^63 - 1, keeps its text.
 * NumPy computes differently with `10` and with `10.0`.
 */
export function parseExactly(text: string): JsonObject {
  if (/\ufdd0|\\ufdd0/i.test(text)) throw new ZcodecsError("Unsupported", "holds the code point U+FDD0");
  const keep = (token: string): string => (token[0] === '"' || `${Number(token)}` === token ? token : `"${SPELLED}${token}"`);
  return parseObject(text.replace(SCALARS, keep));
}

/** The text of a number from `parseExactly`. */
export function spellingOf(value: unknown): string | undefined {
  if (typeof value === "number") return `${value}`;
  return typeof value === "string" && value[0] === SPELLED ? value.slice(1) : undefined;
}

/** The way back from `parseExactly`. */
export function stringifyExactly(value: object): string {
  return JSON.stringify(value).replace(/"\ufdd0([-+.\deE]+)"/g, "$1");
}

/** An object's members, each as it was written. */
export function membersOf(text: string): Map<string, string> {
  parseObject(text);
  const members = new Map<string, string>();
  let [depth, key, start] = [0, "", 0];
  for (const { 0: mark, index } of text.matchAll(MARKS)) {
    if (depth === 1 && start === 0 && mark[0] === '"') key = JSON.parse(mark) as string;
    if (depth === 1 && mark === ":") start = index + 1;
    if (depth === 1 && start > 0 && (mark === "," || mark === "}")) {
      members.set(key, text.slice(start, index).trim());
      start = 0;
    }
    depth += mark === "{" || mark === "[" ? 1 : mark === "}" || mark === "]" ? -1 : 0;
  }
  return members;
}
