// An array's elements as numbers to draw, and as exact text.
import { nameOf } from "../js/elements.js";
import type { Elements, TypedArray, ZarrArray } from "../js/index.js";
import { datesOf } from "./dates.js";

export interface Values {
  /** NaN for what is missing, and magnitudes for complex numbers. Absent if the elements are no numbers. */
  numbers?: Float64Array;
  text(at: number): string;
  /** For a tick between the values, if those are dates. */
  tick?: (value: number) => string;
}

const NUMBERS = /^(bool|u?int\d+|float(16|32|64)|complex(64|128)|numpy\.(datetime|timedelta)64)$/;
const NOT_A_TIME = -(2n ** 63n);

export function holdsNumbers({ dataType }: ZarrArray): boolean {
  return NUMBERS.test(nameOf(dataType));
}

function fromFloat16(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/** The shortest text that gives the same float32, for which nine digits are always enough. */
function float32Text(value: number): string {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return `${Number(value.toPrecision(digits))}`;
}

/** The values that stand for missing ones, as xarray finds them. */
function missingValuesOf({ attributes, metadata, zarrFormat }: ZarrArray): number[] {
  const isMasked = zarrFormat === 2 && "_ARRAY_DIMENSIONS" in attributes;
  const stated = [attributes._FillValue, attributes.missing_value, isMasked ? metadata.fill_value : null].flat();
  return stated.flatMap((value) => {
    // In Zarr v3, xarray writes a float as its eight bytes in base64.
    if (typeof value !== "string" || !/^[\w+/]{11}=$/.test(value)) return typeof value === "number" ? value : [];
    return new Float64Array(Uint8Array.from(atob(value), (byte) => byte.charCodeAt(0)).buffer)[0];
  });
}

function otherText(data: Elements, { dataType, chain: { itemSize } }: ZarrArray, at: number): string {
  const element = Array.isArray(data) ? data[at] : (data as Uint8Array).slice(at * itemSize!, (at + 1) * itemSize!);
  if (typeof element === "string") return element;
  if (nameOf(dataType) === "null_terminated_bytes") return new TextDecoder().decode(element).replace(/\0+$/, "");
  if (nameOf(dataType) !== "fixed_length_utf32") {
    return Array.from(element, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  }
  const characters = Array.from(new Uint32Array(element.buffer), (code) =>
    code > 0x10ffff ? "\ufffd" : String.fromCodePoint(code),
  );
  return characters.join("").replace(/\0+$/, "");
}

export function valuesOf(data: Elements, array: ZarrArray): Values {
  if (!holdsNumbers(array)) return { text: (at) => otherText(data, array, at) };
  const name = nameOf(array.dataType);
  const stored: ArrayLike<number | bigint> =
    name === "float16" ? Float32Array.from(new Uint16Array((data as TypedArray).buffer), fromFloat16) : (data as TypedArray);
  const isSingle = stored instanceof Float32Array;
  const plain = (at: number): string => (isSingle ? float32Text(stored[at] as number) : `${stored[at]}`);
  if (name.startsWith("complex")) {
    const magnitude = (_: unknown, at: number): number => Math.hypot(Number(stored[2 * at]), Number(stored[2 * at + 1]));
    const text = (at: number): string => `${plain(2 * at)} + ${plain(2 * at + 1)}i`.replace("+ -", "- ");
    return { numbers: Float64Array.from({ length: stored.length / 2 }, magnitude), text };
  }

  const missing = missingValuesOf(array).map((value) => (isSingle ? Math.fround(value) : value));
  const isTime = name.startsWith("numpy.");
  const numbers = Float64Array.from(stored, (value) =>
    missing.includes(Number(value)) || (isTime && value === NOT_A_TIME) ? NaN : Number(value),
  );
  const dateOf = datesOf(array);
  const text = (at: number): string => {
    if (Number.isNaN(numbers[at])) return `missing (${isTime ? "NaT" : plain(at)})`;
    return name === "bool" ? `${stored[at] !== 0}` : (dateOf?.(stored[at]) ?? plain(at));
  };
  return { numbers, text, tick: dateOf && ((value) => dateOf(value) ?? `${value}`) };
}

/** Where the lowest and the highest finite number are, if there is one. */
export function extremesOf(numbers: Float64Array): [number, number] | undefined {
  let [low, high] = [-1, -1];
  numbers.forEach((value, at) => {
    if (!Number.isFinite(value)) return;
    if (low < 0 || value < numbers[low]) low = at;
    if (high < 0 || value > numbers[high]) high = at;
  });
  return low < 0 ? undefined : [low, high];
}
