// Elements as JavaScript holds them, and as src/chain/elements.rs does.
import { ZcodecsError } from "./error.js";
import { asBytes } from "./module.js";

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

export type TypedArray = InstanceType<(typeof TYPED_ARRAYS)[keyof typeof TYPED_ARRAYS]> | Uint8Array;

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

function typedArrayOf(dataType: DataType): new (buffer: ArrayBuffer) => TypedArray {
  const name = nameOf(dataType);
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
  return dataType === "string" ? elements.map((text) => decoder.decode(text)) : elements.map((part) => part.slice());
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
  const isText = dataType === "string";
  if (!Array.isArray(data) || data.some((element) => (typeof element === "string") !== isText)) {
    throw refuse(isText ? "an array of strings" : "an array of Uint8Arrays");
  }
  const encoder = new TextEncoder();
  return Array.from(data as (string | Uint8Array)[]).flatMap((element) => {
    const bytes = typeof element === "string" ? encoder.encode(element) : asBytes(element);
    return [asBytes(Uint32Array.of(bytes.length)), bytes];
  });
}
