// The byte orders of Zarr v2's filters, which zarrita loses as it turns a `.zarray` into a list of v3 codecs.
//
// In v2 a filter takes the bytes that it is handed for the type that it names, and the last one's type is what is stored.
// zarrita hands numbers from filter to filter, and stores them in the byte order of the array.
import { isRaw } from "./elements.js";
import { ZcodecsError } from "./error.js";
import type { Description } from "./rare.js";

export interface ListedCodec {
  name: string;
  configuration?: object;
}

/** Which sides of a filter need their bytes reversed. */
export interface Swaps {
  decoded: boolean;
  encoded: boolean;
}

/** What zarrita puts into a list from v2. It adds `bytes` only for a big-endian array. */
const FROM_V2 = /^(numcodecs\..*|transpose|bytes|scale_offset|cast_value)$/;
const TYPED_FILTER = /^numcodecs\.(astype|delta|fixedscaleoffset|quantize)$/;
/** These work on numbers, whatever their byte order. */
const ON_NUMBERS = /^(numcodecs\.(bitround|pcodec|zfpy)|scale_offset)$/;

/** The decoded and the encoded type that a filter names. */
export function typesOf({ name, configuration }: ListedCodec): [string?, string?] {
  const settings = (configuration ?? {}) as Record<string, string | undefined>;
  if (!TYPED_FILTER.test(name)) return [];
  return name.endsWith("astype") ? [settings.decode_dtype, settings.encode_dtype] : [settings.dtype, settings.astype];
}

function isBig(type?: string): boolean {
  return String(type).startsWith(">");
}

function isWide(type?: string): boolean {
  return !/^[<>|]?[biu]1$/.test(String(type));
}

function mayBeV2(codecs: ListedCodec[]): boolean {
  return codecs.every(({ name, configuration }) => {
    const { endian, order } = (configuration ?? {}) as { endian?: string; order?: unknown };
    return FROM_V2.test(name) && (name !== "bytes" || endian === "big") && (name !== "transpose" || order === "F");
  });
}

function refuse(why: string): never {
  throw new ZcodecsError(
    "Unsupported",
    `${why} has other values in Zarr v2 than in v3, and zarrita does not tell which this is: read it with ZarrArray`,
  );
}

/** For TIFF's predictors. What the one for floats makes has no byte order, so the swap of zarrita's `bytes` is undone. */
export function predictorSwapsOf(codecs: ListedCodec[], position: number, { numpyTypes, dataType = "" }: Description): Swaps {
  const isArrayBig = codecs.some(
    ({ name, configuration }) => name === "bytes" && (configuration as { endian?: string })?.endian === "big",
  );
  if (numpyTypes && mayBeV2(codecs) && isWide(numpyTypes[0]) && isBig(numpyTypes[0]) !== isArrayBig) {
    refuse(`an array with ${codecs[position].name} on ${numpyTypes[0]}, which is not its byte order,`);
  }
  return { decoded: false, encoded: isRaw(dataType) && isArrayBig };
}

/** For the filter at `position`. In Zarr v3 only `bytes` has a byte order, and nothing is reversed. */
export function swapsOf(codecs: ListedCodec[], position: number): Swaps {
  const none = { decoded: false, encoded: false };
  if (!TYPED_FILTER.test(codecs[position]?.name) || !mayBeV2(codecs)) return none;
  const isArrayBig = codecs.some(({ name }) => name === "bytes");
  // Without `bytes`, v3 has one of these in its place.
  if (!isArrayBig && codecs.some(({ name }) => /^numcodecs\.(pcodec|zfpy)$/.test(name))) return none;

  const [first] = codecs.filter(({ name }) => TYPED_FILTER.test(name)).map(typesOf);
  // numcodecs gives v2 both types, each with its byte order.
  if (isArrayBig && !isBig(first[0]) && !first.every((type) => /^[<>]/.test(type ?? ""))) return none;

  let isHandedBig = isArrayBig;
  for (const [decoded, encoded] of codecs.slice(0, position).map(typesOf)) {
    if (encoded ?? decoded) isHandedBig = isBig(encoded ?? decoded);
  }
  const [decoded, encoded = decoded] = typesOf(codecs[position]).map((type) => type ?? undefined);
  const next = codecs.slice(position + 1).find(({ name }) => name !== "bytes")?.name ?? "";
  const isStored = !TYPED_FILTER.test(next) && !ON_NUMBERS.test(next);
  const swaps = {
    decoded: decoded !== undefined && isWide(decoded) && isBig(decoded) !== isHandedBig,
    encoded: isStored && isWide(encoded) && (encoded === undefined ? isHandedBig : isBig(encoded)) !== isArrayBig,
  };
  // With `bytes`, the same list may come from Zarr v3, where nothing is reversed.
  if (!isArrayBig || !(swaps.decoded || swaps.encoded)) return swaps;
  refuse(`a big-endian array with ${codecs[position].name} from ${decoded} to ${encoded}`);
}
