// What arrays and groups share: their documents and their attributes.
import { Binding } from "./binding.js";
import { ZcodecsError } from "./error.js";
import { load, parseJson } from "./module.js";
import type { Registry } from "./own-codecs.js";
import type { Fetch, RequestOptions } from "./stores.js";

export interface OpenOptions extends RequestOptions {
  /** Codecs of your own. */
  registry?: Registry;
}

/** Gives a node's `zarr.json`, `.zarray` or the like. */
export type Documents = (name: string) => Promise<Uint8Array | undefined>;

export function documentsIn(fetch: Fetch, signal?: AbortSignal): Documents {
  // A copy, since it is read again later and the store may reuse its memory.
  return async (name) => fetch(name, undefined, signal).then((reply) => reply && new Uint8Array(reply.bytes));
}

async function readDocuments(get: Documents): Promise<Uint8Array[]> {
  const v3 = await get("zarr.json");
  if (v3) return [v3];
  const [array, attributes] = await Promise.all([get(".zarray"), get(".zattrs")]);
  const v2 = array ?? (await get(".zgroup"));
  if (!v2) throw new ZcodecsError("Config", "found neither a zarr.json nor a .zarray or a .zgroup");
  return attributes ? [v2, attributes] : [v2];
}

export async function bindNode(get: Documents, registry?: Registry): Promise<Binding> {
  const [module, documents] = await Promise.all([load("chain"), readDocuments(get)]);
  return new Binding(module, "open_node", documents, registry);
}

/** An array or a group. */
export abstract class ZarrNode {
  readonly zarrFormat: 2 | 3;
  /** The attributes as they were written: real ones hold `NaN`, and integers that `JSON.parse` would round. */
  readonly attributesJson: string;
  readonly #binding: Binding;
  #attributes?: Record<string, unknown>;
  #metadata?: Record<string, unknown>;

  protected constructor(binding: Binding) {
    ({ zarrFormat: this.zarrFormat, attributes: this.attributesJson } = binding.description);
    this.#binding = binding;
  }

  /** The attributes, parsed. A bare `NaN` or `Infinity` becomes that string, as in a fill value. */
  get attributes(): Record<string, unknown> {
    return (this.#attributes ??= this.#parse(this.attributesJson));
  }

  /** Its `zarr.json`, `.zarray` or `.zgroup`, parsed as the attributes are. */
  get metadata(): Record<string, unknown> {
    return (this.#metadata ??= this.#parse(new TextDecoder().decode(this.#binding.document)));
  }

  #parse(object: string): Record<string, unknown> {
    const json = new TextEncoder().encode(`{"value":${object}}`);
    return this.#binding.module.use((wasm) => parseJson(wasm.call("json_value", [json])));
  }
}
