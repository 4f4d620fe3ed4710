// The ordinary data types, in the spellings of Zarr v3 and of NumPy, and their fill values.
import { type DataType, type ElementType, isRaw, nameOf } from "../elements.js";
import { asBytes } from "../instance.js";
import { spellingOf } from "../json.js";
import { expect, extensionOf, isCount, objectOf, unusual } from "./unusual.js";

const NUMBERS = /^(?:u?int(?:8|16|32|64)|float(?:16|32|64)|complex(?:64|128))$/;
const TIME_UNITS = /^(?:[YMWDhms]|[munpfa]s|generic)$/;
const NUMPY_KINDS: Record<string, string> = { i: "int", u: "uint", f: "float", c: "complex" };
/** The default of the limit `item_bytes`. */
const MOST_ITEM_BYTES = 16 << 20;

export function elementTypeOf(value: unknown): ElementType {
  const [name, configuration] = extensionOf(value);
  if (/^numpy\.(datetime|timedelta)64$/.test(name)) {
    const { unit, scale_factor: factor } = objectOf(configuration, "unit", "scale_factor");
    expect(typeof unit === "string" && TIME_UNITS.test(unit) && isCount(factor, 1) && factor < 2 ** 31);
    return { dataType: { name, configuration }, itemSize: 8 };
  }
  if (name === "fixed_length_utf32" || name === "null_terminated_bytes") {
    const { length_bytes: itemSize } = objectOf(configuration, "length_bytes");
    expect(isCount(itemSize, 1) && itemSize <= MOST_ITEM_BYTES && (name !== "fixed_length_utf32" || itemSize % 4 === 0));
    return { dataType: { name, configuration }, itemSize };
  }
  objectOf(configuration);
  if (name === "string") return { dataType: name, itemSize: null };
  if (name === "bytes" || name === "variable_length_bytes") return { dataType: "bytes", itemSize: null };
  expect(name === "bool" || NUMBERS.test(name));
  return { dataType: name, itemSize: name === "bool" ? 1 : Number(name.replace(/\D+/, "")) / 8 };
}

/** The bytes that a byte order reverses. */
export function unitOf({ dataType, itemSize }: ElementType): number {
  const name = nameOf(dataType);
  if (name === "null_terminated_bytes" || isRaw(name) || itemSize === null) return 1;
  return name === "fixed_length_utf32" ? 4 : name.startsWith("complex") ? itemSize / 2 : itemSize;
}

/** The Zarr v3 type for a type string such as `<f4`, without its byte order. */
export function fromNumpy(text: string): DataType | undefined {
  const [, time, factor = 1, unit = "generic"] = /^[<>|]?([Mm])8(?:\[([1-9]\d*)?(\w+)\])?$/.exec(text) ?? [];
  if (time) {
    const name = time === "M" ? "numpy.datetime64" : "numpy.timedelta64";
    return { name, configuration: { unit, scale_factor: Number(factor) } };
  }
  const [, kind, count] = /^[<>|]?([biufcSU])([1-9]\d*)$/.exec(text) ?? [];
  if (kind === "S") return { name: "null_terminated_bytes", configuration: { length_bytes: Number(count) } };
  if (kind === "U") return { name: "fixed_length_utf32", configuration: { length_bytes: 4 * Number(count) } };
  if (kind === "b") return count === "1" ? "bool" : undefined;
  return kind && `${NUMPY_KINDS[kind]}${8 * Number(count)}`;
}

function integerBytes(value: bigint, size: number): Uint8Array {
  return asBytes(BigUint64Array.of(value)).subarray(0, size);
}

/** Only of a value that needs no rounding (IEEE 754, 3.4). */
function float16Bits(value: number): number {
  const [sign, magnitude] = [value < 0 || Object.is(value, -0) ? 0x8000 : 0, Math.abs(value)];
  if (magnitude === Infinity) return sign | 0x7c00;
  const exponent = Math.max(-14, Math.floor(Math.log2(magnitude)));
  const significand = magnitude / 2 ** (exponent - 10);
  expect(Number.isInteger(significand) && exponent <= 15);
  return sign | (((exponent + 14) << 10) + significand);
}

function floatBytes(value: unknown, size: number): Uint8Array {
  // The specification's NaN has the sign 0, and only the mantissa's first bit set. JavaScript promises no bits.
  if (value === "NaN") return integerBytes(size === 2 ? 0x7e00n : size === 4 ? 0x7fc00000n : 0x7ff8n << 48n, size);
  const text = value === "Infinity" || value === "-Infinity" ? value : (spellingOf(value) ?? unusual());
  const number = Number(text);
  // A long integer would be rounded twice.
  expect(size === 8 || Number.isSafeInteger(number) || !/^-?\d+$/.test(text));
  return asBytes(size === 2 ? Uint16Array.of(float16Bits(number)) : (size === 4 ? Float32Array : Float64Array).of(number));
}

function fromBase64(value: unknown): Uint8Array {
  expect(typeof value === "string" && /^(?:[a-zA-Z\d+/]{4})*(?:[a-zA-Z\d+/]{2}[a-zA-Z\d+/=]=)?$/.test(value));
  expect(btoa(atob(value)) === value);
  return Uint8Array.from(atob(value), (byte) => byte.charCodeAt(0));
}

function bytesOf(value: unknown, name: string, size: number): Uint8Array {
  if (name === "bool") return typeof value === "boolean" ? Uint8Array.of(Number(value)) : unusual();
  if (name.startsWith("float")) return floatBytes(value, size);
  if (name.startsWith("complex")) {
    expect(Array.isArray(value) && value.length === 2);
    return Uint8Array.from(value.flatMap((part) => [...floatBytes(part, size / 2)]));
  }
  if (name === "null_terminated_bytes") return fromBase64(value);
  if (name === "fixed_length_utf32") return asBytes(Uint32Array.from(textOf(value), (point) => point.codePointAt(0) ?? 0));
  if (value === "NaT" && name.startsWith("numpy.")) return integerBytes(1n << 63n, size);
  // A float stands for an integer only while it is exact, which 15 digits are.
  const integer = BigInt(/^-?\d+$|^-?\d{1,15}(?=\.0$)/.exec(spellingOf(value) ?? "")?.[0] ?? unusual());
  expect(integer === (name.startsWith("uint") ? BigInt.asUintN : BigInt.asIntN)(8 * size, integer));
  return integerBytes(integer, size);
}

function textOf(value: unknown): string {
  expect(typeof value === "string" && spellingOf(value) === undefined && !/\p{Surrogate}/u.test(value));
  return value;
}

/** One element: its bytes if they are always as many. `value` is from `parseExactly`, and 0 suits every type. */
export function fillValueOf(value: unknown, { dataType, itemSize }: ElementType): Uint8Array | (string | Uint8Array)[] {
  if (itemSize === null) {
    const stated = value === 0 ? "" : value;
    return [dataType === "string" ? textOf(stated) : fromBase64(stated)];
  }
  const [element, bytes] = [new Uint8Array(itemSize), value === 0 ? [] : bytesOf(value, nameOf(dataType), itemSize)];
  expect(bytes.length <= itemSize);
  element.set(bytes);
  return element;
}
