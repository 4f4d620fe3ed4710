// Elements as JavaScript holds them, and as src/elements.rs does.
import { ZcodecsError } from "./error.js";
import { asBytes } from "./instance.js";

/** A Zarr v3 data type. */
export type DataType = string | { name: string; configuration?: object };

const TYPED_ARRAYS = {
  int2: Int8Array,
  int4: Int8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
  "numpy.datetime64": BigInt64Array,
  "numpy.timedelta64": BigInt64Array,
};

/** `Float16Array`, if the program's `lib` has it. */
type HalfArray = typeof globalThis extends { Float16Array: { prototype: infer Half } } ? Half : never;

export type TypedArray = InstanceType<(typeof TYPED_ARRAYS)[keyof typeof TYPED_ARRAYS]> | Uint8Array | HalfArray;

/**
 * Elements in C order. A fixed-size type that no typed array stands for comes as its little-endian bytes.
 * Elements of variable length are strings, or else bytes.
 */
export type Elements = TypedArray | string[] | Uint8Array[];

/** A block of an array. */
export interface Chunk {
  data: Elements;
  shape: number[];
}

/** What the elements of an array are. `itemSize` is null if they vary in length. */
export interface ElementType {
  dataType: DataType;
  itemSize: number | null;
}

export function nameOf(dataType: DataType): string {
  return typeof dataType === "string" ? dataType : dataType.name;
}

/** Raw bytes have no byte order. TIFF's floating-point predictor hands them on. */
export function isRaw(dataType: DataType): boolean {
  return /^r\d+$/.test(nameOf(dataType));
}

/** An object of `json2` comes as its JSON text. */
function holdsText(dataType: DataType): boolean {
  return dataType === "string" || nameOf(dataType) === "zcodecs.json";
}

function typedArrayOf(dataType: DataType): new (buffer: ArrayBuffer) => TypedArray {
  const name = nameOf(dataType);
  if (name === "float16") return (globalThis as { Float16Array?: typeof Uint16Array }).Float16Array ?? Uint8Array;
  return Object.hasOwn(TYPED_ARRAYS, name) ? TYPED_ARRAYS[name as keyof typeof TYPED_ARRAYS] : Uint8Array;
}

export function typed(buffer: ArrayBuffer, dataType: DataType): TypedArray {
  return new (typedArrayOf(dataType))(buffer);
}

/** Copies elements out of WebAssembly's memory. */
export function readElements(bytes: Uint8Array, { dataType, itemSize }: ElementType): Elements {
  if (itemSize !== null) return typed(bytes.slice().buffer, dataType);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const elements: Uint8Array[] = [];
  for (let at = 0; at < bytes.length;) {
    const start = at + 4;
    at = start + view.getUint32(at, true);
    elements.push(bytes.subarray(start, at));
  }
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return holdsText(dataType) ? elements.map((text) => decoder.decode(text)) : elements.map((part) => part.slice());
}

/** The parts to hand to WebAssembly. Fixed-size elements may also be given as their bytes. */
export function writeElements(data: Elements, { dataType, itemSize }: ElementType): Uint8Array[] {
  const refuse = (expected: string): ZcodecsError =>
    new ZcodecsError("Usage", `elements of ${nameOf(dataType)} must be ${expected}`);
  if (itemSize !== null) {
    const { name } = typedArrayOf(dataType);
    // By name, since an array may come from another realm.
    const given = ArrayBuffer.isView(data) ? data[Symbol.toStringTag] : "";
    if (given !== name && given !== "Uint8Array") throw refuse(`in a ${name}`);
    return [asBytes(data as TypedArray)];
  }
  const isText = holdsText(dataType);
  if (!Array.isArray(data) || data.some((element) => (typeof element === "string") !== isText)) {
    throw refuse(isText ? "an array of strings" : "an array of Uint8Arrays");
  }
  const encoder = new TextEncoder();
  return Array.from(data as (string | Uint8Array)[]).flatMap((element) => {
    const bytes = typeof element === "string" ? encoder.encode(element) : asBytes(element);
    return [asBytes(Uint32Array.of(bytes.length)), bytes];
  });
}

/** A copy with the bytes of each unit reversed. A unit has 2, 4 or 8 bytes. */
export function swapped(bytes: Uint8Array, unit: number): Uint8Array {
  const [view, result] = [new DataView(bytes.buffer, bytes.byteOffset, bytes.length), new Uint8Array(bytes.length)];
  if (unit === 2) {
    const halves = new Uint16Array(result.buffer);
    for (let at = 0; at < halves.length; at++) halves[at] = view.getUint16(2 * at);
  } else {
    const [words, other] = [new Int32Array(result.buffer), unit / 4 - 1];
    for (let at = 0; at < words.length; at++) words[at ^ other] = view.getInt32(4 * at);
  }
  return result;
}

/** A copy of `parts`, end to end. */
export function joined(parts: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

/** The `count` elements of a chunk of `vlen-utf8` or `vlen-bytes`: that count, and then each element after its length. */
export function readVariable(bytes: Uint8Array, count: number, isText: boolean): (string | Uint8Array)[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [decoder, elements] = [new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }), [] as (string | Uint8Array)[]];
  let at = 0;
  const refuse = (kind: "Corrupt" | "Truncated", why: string): never => {
    throw new ZcodecsError(kind, `vlen-${isText ? "utf8" : "bytes"}: ${why} (at byte ${at})`);
  };
  /** Moves on, and gives the place where it was. */
  const skip = (length: number): number => {
    if (at + length > bytes.length) refuse("Truncated", `needs ${length} bytes, and ${bytes.length - at} are left`);
    return (at += length) - length;
  };
  const claimed = view.getUint32(skip(4), true);
  if (claimed !== count) refuse("Corrupt", `claims ${claimed} elements instead of ${count}`);
  while (elements.length < count) {
    const element = bytes.subarray(skip(view.getUint32(skip(4), true)), at);
    try {
      elements.push(isText ? decoder.decode(element) : element);
    } catch {
      refuse("Corrupt", `element ${elements.length} is not UTF-8`);
    }
  }
  return at < bytes.length ? refuse("Corrupt", `${bytes.length - at} bytes follow the last element`) : elements;
}
