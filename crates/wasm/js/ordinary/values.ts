// Elements in memory, and copies between them.
import { product, stridesOf } from "./grid.js";
import { type Selection, everything } from "./selection.js";

/** The little-endian bytes of elements of a fixed size, or else a list of the elements. */
export type Storage = Uint8Array | (string | Uint8Array)[];

/** Elements of a chunk. `data` may begin only at the element `first`. */
export interface Decoded {
  data: Storage;
  strides: number[];
  first: number;
}

/** From this many words on, a call of `set` is quicker than a loop. */
const LONG_ROW = 32;

/** Integers, since an engine may change the bits of a NaN that passes through a float. */
function wordsOf(bytes: Uint8Array, size: number): Uint8Array | Uint16Array | Int32Array {
  const { buffer, byteOffset, length } = bytes.byteOffset % size === 0 ? bytes : bytes.slice();
  return size === 1 ? bytes : new (size === 2 ? Uint16Array : Int32Array)(buffer as ArrayBuffer, byteOffset, length / size);
}

export function allocate(count: number, itemSize: number | null): Storage {
  return itemSize === null ? new Array<string>(count).fill("") : new Uint8Array(count * itemSize);
}

/** Copies the elements that `selection` names to their places in `values`. Strides of 0 repeat one element. */
export function copy({ data, strides, first }: Decoded, selection: Selection, values: Storage, itemSize: number | null): void {
  if (Array.isArray(data) || Array.isArray(values) || itemSize === null) {
    return selection.eachRow(strides, (from, step, to, count) => {
      for (let n = 0; n < count; n++) {
        // Each element gets its own bytes, since the caller may change them.
        const element = data[from + n * step] as string | Uint8Array;
        values[to + n] = typeof element === "string" ? element : element.slice();
      }
    });
  }
  const size = itemSize % 4 === 0 ? 4 : itemSize % 2 === 0 ? 2 : 1;
  const [source, target, width] = [wordsOf(data, size), wordsOf(values, size), itemSize / size];
  selection.eachRow(strides, (element, step, place, count) => {
    let [from, to] = [(element - first) * width, place * width];
    const end = to + count * width;
    if (step === 1 && end - to >= LONG_ROW) target.set(source.subarray(from, from + end - to), to);
    else if (width === 1) for (; to < end; from += step) target[to++] = source[from];
    else for (; to < end; from += step * width) for (let word = 0; word < width; word++) target[to++] = source[from + word];
  });
}

/** The bytes of a whole chunk of fixed-size elements, in C order. */
export function inOrder(chunk: Decoded, shape: number[], itemSize: number | null): Uint8Array {
  if (`${chunk.strides}` === `${stridesOf(shape)}`) return chunk.data as Uint8Array;
  const bytes = allocate(product(shape), itemSize);
  copy(chunk, everything(shape), bytes, itemSize);
  return bytes as Uint8Array;
}
