// A list of codecs without a shard, bound to one kind of chunk. Each codec runs in its own module, or here if it is plain.
import { commonDecoder, rareDecoder } from "../decoders.js";
import { type ElementType, isRaw, joined, nameOf, readElements, readVariable, swapped } from "../elements.js";
import { MAX_BYTES, ZcodecsError } from "../error.js";
import type { FileName } from "../files.js";
import { type JsonObject, stringifyExactly } from "../json.js";
import { loadNow, owned, run } from "../module.js";
import { type OwnCodec, type Registry, type Side, encodedTypeOf, ownCodec, runOwn } from "../own-codecs.js";
import { type Description, type Handed, decodingAlike, describe, homeOf } from "../rare.js";
import { elementTypeOf, fromNumpy, unitOf } from "./data-types.js";
import { product, stridesOf } from "./grid.js";
import { type Selection, spanOf } from "./selection.js";
import { axesOf, expect, objectOf, unusual } from "./unusual.js";
import { type Decoded, type Storage, inOrder } from "./values.js";

export interface Codec {
  name: string;
  configuration: JsonObject;
}

/** The default of the limit `padding_bytes`: how far other writers' bytes may exceed twice what they hold. */
export const PADDING_BYTES = 32 << 20;

const PLAIN = /^(?:bytes|transpose|(?:numcodecs\.)?(?:bitround|vlen-utf8|vlen-bytes))$/;

/** The module that a codec needs, if any. */
export function moduleOf(codec: Codec, registry: Registry): FileName | undefined {
  if (ownCodec(registry, codec.name) || PLAIN.test(codec.name)) return undefined;
  const home = commonDecoder(codec)?.module ?? homeOf(decodingAlike(codec));
  return home === "chain" ? unusual() : home;
}

function checkLength(name: string, verb: string, bytes: Uint8Array, expected: number): Uint8Array {
  if (bytes.length === expected) return bytes;
  throw new ZcodecsError("Corrupt", `${name}: ${verb} ${bytes.length} bytes instead of ${expected}`);
}

/** Decodes bytes to bytes. Unless `isOwn`, the result lasts only for `take`. */
type Step = <T>(encoded: Uint8Array, take: (decoded: Uint8Array, isOwn: boolean) => T) => Promise<T>;

/** It is built codec by codec, in the order of encoding. */
export class Pipeline {
  /** The strides of a decoded chunk, if the serializer's bytes are its elements as they lie. */
  strides?: number[];
  readonly #registry: Registry;
  /** What the next codec is handed: an array until there is a serializer, and bytes from then on. */
  #handed: Side & Handed;
  #bytes?: Handed;
  /** The most that the bytes may be, where their number varies. */
  #limit = MAX_BYTES;
  /** Each of these lists is in the order of decoding. */
  readonly #compressors: Step[] = [];
  readonly #filters: ((encoded: Decoded) => Decoded | Promise<Decoded>)[] = [];
  #deserialize?: (bytes: Uint8Array) => Storage | Promise<Storage>;
  /** Whether the last of the compressors is blosc, which can decode a span of the elements. */
  #decodesSpans = false;
  /** For each axis of what the next codec is handed, that axis of the chunk, while codecs have only moved axes. */
  #axes?: number[];

  constructor(
    readonly chunk: Side,
    registry: Registry,
  ) {
    expect(product(chunk.shape) * (chunk.itemSize ?? 8) <= MAX_BYTES);
    this.#handed = chunk;
    this.#registry = registry;
    this.#axes = [...chunk.shape.keys()];
  }

  get hasSerializer(): boolean {
    return !!this.#bytes;
  }

  /** The size of an encoded chunk, if it is always the same. */
  get size(): number | undefined {
    return this.#bytes?.size ?? undefined;
  }

  /** Whether each element is stored at a known place. */
  get isRaw(): boolean {
    return !!this.strides && this.#compressors.length === 0;
  }

  /** What a codec would be, as the next one. Zarr v2 needs this to place its `bytes`. */
  describe(codec: Codec): Pick<Description, "kind" | "numpyTypes"> {
    const own = ownCodec(this.#registry, codec.name);
    if (own) return own;
    if (PLAIN.test(codec.name)) return { kind: /bytes|utf8/.test(codec.name) ? "array_to_bytes" : "array_to_array" };
    return commonDecoder(codec) ? { kind: "bytes_to_bytes" } : this.#describeRare(codec);
  }

  add(codec: Codec): void {
    const [{ kind }, own] = [this.describe(codec), ownCodec(this.#registry, codec.name)];
    expect(this.hasSerializer ? kind === "bytes_to_bytes" : kind === "array_to_array" || kind === "array_to_bytes");
    if (own) this.#addOwn(codec, own);
    else if (kind === "bytes_to_bytes") this.#addCompressor(codec);
    else if (PLAIN.test(codec.name)) this.#addPlain(codec);
    else this.#addRare(codec, this.#describeRare(codec));
  }

  #describeRare(codec: Codec): Description {
    const alike = decodingAlike(codec);
    return describe(loadNow(homeOf(alike)), alike, this.#bytes ?? this.#handed);
  }

  #addPlain({ name, configuration }: Codec): void {
    const handed = this.#handed;
    const { shape, dataType, itemSize } = handed;
    if (name === "transpose") {
      const order = axesOf(objectOf(configuration, "order").order, 0, shape.length);
      expect(shape.every((_, axis) => order.includes(axis)));
      this.#handed = { ...handed, shape: order.map((axis) => shape[axis]) };
      this.#axes &&= order.map((axis) => (this.#axes as number[])[axis]);
      this.#filters.unshift((encoded) => ({ ...encoded, strides: order.map((_, axis) => encoded.strides[order.indexOf(axis)]) }));
    } else if (name.endsWith("bitround")) {
      // Decoding changes nothing, whatever the settings.
      expect(nameOf(dataType).startsWith("float"));
      this.#handed = { ...handed, floatsAsIntegers: name !== "bitround" };
    } else if (name === "bytes") {
      const [{ endian }, unit] = [objectOf(configuration, "endian"), unitOf(handed)];
      expect(itemSize !== null && (endian === "little" || endian === "big" || (endian === undefined && unit === 1)));
      const [axes, strides] = [this.#axes, stridesOf(shape)];
      this.strides = axes?.map((_, axis) => strides[axes.indexOf(axis)]);
      this.#setSerializer({ size: product(shape) * itemSize, itemSize }, (bytes) => {
        if (dataType === "bool") return bytes.map((byte) => (byte ? 1 : 0));
        return endian === "big" && unit > 1 ? swapped(bytes, unit) : bytes;
      });
    } else {
      objectOf(configuration);
      expect(dataType === (name.endsWith("utf8") ? "string" : "bytes"));
      this.#setSerializer({ size: null, itemSize: 1 }, (bytes) => readVariable(bytes, product(shape), dataType === "string"));
    }
  }

  #addRare(codec: Codec, description: Description): void {
    const [decoded, { module, call }] = [this.#handed, rareDecoder(codec, this.#handed)];
    const decode = (bytes: Uint8Array): Promise<Storage> =>
      run<Storage>(
        module,
        call(bytes, 0),
        decoded.itemSize === null ? (result) => readElements(result, decoded) as Storage : owned,
      );
    if (description.kind === "array_to_bytes") return this.#setSerializer(description, decode);
    const { shape = [], dataType = "", itemSize = null, floatsAsIntegers } = description;
    this.#addFilter({ ...(isRaw(dataType) ? { dataType, itemSize } : elementTypeOf(dataType)), shape, floatsAsIntegers }, decode);
  }

  #addOwn({ name, configuration }: Codec, own: OwnCodec): void {
    const decoded = this.#bytes ? undefined : this.#handed;
    const request = { name, configuration: JSON.parse(stringifyExactly(configuration)) as JsonObject, chunks: { decoded } };
    const decode = (bytes: Uint8Array, encoded?: Side): Uint8Array => {
      try {
        // Copies both ways, since the codec may change what it gets, and reuse what it gives.
        return joined(runOwn(own, { ...request, method: "decode", chunks: { decoded, encoded } }, bytes.slice()));
      } catch (cause) {
        throw new ZcodecsError("Corrupt", `${name}: ${String(cause)}`, { cause });
      }
    };
    if (!decoded) return this.#addBytesStep(name, { size: null, itemSize: 1 }, async (bytes, take) => take(decode(bytes), true));

    const { shape, itemSize } = decoded;
    const elementsOf = (bytes: Uint8Array): Storage => {
      if (itemSize !== null) return checkLength(name, "decode gives", bytes, product(shape) * itemSize);
      const elements = readElements(bytes, decoded) as Storage;
      if (elements.length === product(shape)) return elements;
      throw new ZcodecsError("Corrupt", `${name}: decode gives ${elements.length} elements instead of ${product(shape)}`);
    };
    if (own.kind !== "array_to_array") {
      return this.#setSerializer({ size: null, itemSize: 1 }, (bytes) => elementsOf(decode(bytes)));
    }
    let type: ElementType;
    try {
      const stated = encodedTypeOf(own, request);
      type = elementTypeOf((typeof stated === "string" && fromNumpy(stated)) || stated);
    } catch {
      unusual();
    }
    this.#addFilter({ ...type, shape }, (bytes) => elementsOf(decode(bytes, { ...type, shape })));
  }

  #addFilter(encoded: Side & Handed, decode: (bytes: Uint8Array) => Storage | Promise<Storage>): void {
    const { shape, itemSize } = this.#handed;
    expect(itemSize !== null && encoded.itemSize !== null && product(encoded.shape) * encoded.itemSize <= MAX_BYTES);
    [this.#handed, this.#axes] = [encoded, undefined];
    this.#filters.unshift(async (chunk) => ({
      data: await decode(inOrder(chunk, encoded.shape, encoded.itemSize)),
      strides: stridesOf(shape),
      first: 0,
    }));
  }

  #setSerializer({ size, itemSize }: Handed, deserialize: (bytes: Uint8Array) => Storage | Promise<Storage>): void {
    [this.#bytes, this.#deserialize] = [{ size, itemSize }, deserialize];
    if (this.#handed.itemSize !== null) this.#limit = 2 * (size ?? product(this.#handed.shape) * this.#handed.itemSize);
  }

  #addCompressor(codec: Codec): void {
    const [handed, common] = [this.#bytes as Handed, commonDecoder(codec)];
    const [{ module, call }, size] = [common ?? rareDecoder(codec, handed), this.size];
    this.#decodesSpans ||= module === "blosc" && this.isRaw;
    const limit = size ?? Math.min(this.#limit + PADDING_BYTES, MAX_BYTES);
    const encoded = common?.handsOn(handed) ?? this.#describeRare(codec);
    this.#addBytesStep(codec.name, encoded, (bytes, take) =>
      run(module, call(bytes, limit, size !== undefined), take).catch((error: unknown) => {
        if ((error as ZcodecsError).kind !== "OutputTooSmall") throw error;
        throw new ZcodecsError("Corrupt", `${codec.name}: decodes to more than the ${size} bytes expected`);
      }),
    );
  }

  #addBytesStep(name: string, { size, itemSize }: Handed, decode: Step): void {
    const expected = this.size;
    this.#bytes = { size, itemSize };
    this.#compressors.unshift((bytes, take) =>
      decode(bytes, (decoded, isOwn) => take(checkLength(name, "decodes to", decoded, expected ?? decoded.length), isOwn)),
    );
  }

  /** Fails unless an encoded chunk can have this length. */
  checkSize(length: number): void {
    if (length === (this.size ?? length)) return;
    const kind = length < (this.size as number) ? "Truncated" : "Corrupt";
    throw new ZcodecsError(kind, `has ${length} bytes instead of ${this.size}`);
  }

  /** Lends at least the elements that `selection` names, or all. They may lie in WebAssembly's memory. */
  async decode<T>(encoded: Uint8Array, selection: Selection | undefined, use: (decoded: Decoded) => T): Promise<T> {
    this.checkSize(encoded.length);
    const [{ strides }, { shape, itemSize }, steps] = [this, this.#handed, this.#compressors];
    let bytes = encoded;
    for (const step of steps.slice(0, strides && -1)) bytes = await step(bytes, owned);
    if (!strides) {
      let decoded = { data: (await this.#deserialize?.(bytes)) as Storage, strides: stridesOf(shape), first: 0 };
      for (const decode of this.#filters) decoded = await decode(decoded);
      return use(decoded);
    }
    // The last step's bytes are the elements, and are not copied out.
    const [count, size] = [product(shape), itemSize as number];
    const [first, end] = this.#decodesSpans && selection && selection.count < count ? spanOf(selection, strides) : [0, count];
    const take = (elements: Uint8Array): T => use(this.elementsFrom(first, elements));
    if (end - first < count)
      return run("blosc", ["blosc_decode_range", [bytes], (end - first) * size, first * size, count * size], take);
    return steps.at(-1)?.(bytes, take) ?? take(bytes);
  }

  /** Where there are `strides`, takes the serializer's bytes from the element `first` on. */
  elementsFrom(first: number, bytes: Uint8Array): Decoded {
    return { data: this.#deserialize?.(bytes) as Storage, strides: this.strides as number[], first };
  }
}
