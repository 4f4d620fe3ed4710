// What arrays and groups share: their documents and their attributes.
import { Binding } from "./binding.js";
import type { Description, Opened } from "./description.js";
import { ZcodecsError } from "./error.js";
import { parseObject, textOf } from "./json.js";
import { load, loadNow } from "./module.js";
import { openOrdinary } from "./ordinary/index.js";
import type { Registry } from "./own-codecs.js";
import type { Fetch, RequestOptions } from "./stores.js";

export interface OpenOptions extends RequestOptions {
  /** Codecs of your own. */
  registry?: Registry;
}

/** Gives a node's `zarr.json`, `.zarray` or the like. */
export type Documents = (name: string) => Promise<Uint8Array | undefined>;

/** A node whose metadata has been read. */
export interface Node {
  /** The `zarr.json`, `.zarray` or `.zgroup`. */
  document: Uint8Array;
  description: Description;
  /** A group has none. */
  array?: Opened;
  /** The same in the module `chain`, for which the thread waits if it has not been loaded. */
  binding(): Binding;
}

export function documentsIn(fetch: Fetch, signal?: AbortSignal): Documents {
  // A copy, since it is read again later and the store may reuse its memory.
  return async (name) => fetch(name, undefined, signal).then((reply) => reply && new Uint8Array(reply.bytes));
}

export async function readDocuments(get: Documents): Promise<Uint8Array[]> {
  const v3 = await get("zarr.json");
  if (v3) return [v3];
  const [array, attributes] = await Promise.all([get(".zarray"), get(".zattrs")]);
  const v2 = array ?? (await get(".zgroup"));
  if (!v2) throw new ZcodecsError("Config", "found neither a zarr.json nor a .zarray or a .zgroup");
  return attributes ? [v2, attributes] : [v2];
}

/** Ordinary metadata needs only the modules of its codecs. The module `chain` takes the rest, and says what is wrong. */
export async function openNode(documents: Uint8Array[], own: Registry = {}): Promise<Node> {
  const registry = { ...own };
  let bound: Binding | undefined;
  const binding = (): Binding => (bound ??= new Binding(loadNow("chain"), "open_node", documents, registry));
  const opened = await openOrdinary(documents, registry).catch(async (error: unknown) => {
    if (!(error instanceof ZcodecsError)) throw error;
    return load("chain").then(binding);
  });
  const description = "description" in opened ? opened.description : opened;
  return { document: documents[0], description, array: description.array ? (opened as Opened) : undefined, binding };
}

/** An array or a group. */
export abstract class ZarrNode {
  readonly zarrFormat: 2 | 3;
  /** The attributes as they were written: real ones hold `NaN`, and integers that `JSON.parse` would round. */
  readonly attributesJson: string;
  readonly #document: Uint8Array;
  #attributes?: Record<string, unknown>;
  #metadata?: Record<string, unknown>;

  protected constructor({ description, document }: Node) {
    ({ zarrFormat: this.zarrFormat, attributes: this.attributesJson } = description);
    this.#document = document;
  }

  /** The attributes, parsed. A bare `NaN` or `Infinity` becomes that string, as in a fill value. */
  get attributes(): Record<string, unknown> {
    return (this.#attributes ??= parseObject(this.attributesJson));
  }

  /** Its `zarr.json`, `.zarray` or `.zgroup`, parsed as the attributes are. */
  get metadata(): Record<string, unknown> {
    return (this.#metadata ??= parseObject(textOf(this.#document)));
  }
}
