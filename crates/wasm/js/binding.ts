// Metadata that is open in WebAssembly. src/chain/node.rs has the other side.
import type { CodecMetadata } from "./any-codec.js";
import type { DataType } from "./elements.js";
import { type Host, type Instance, type Module, parseJson } from "./module.js";
import { type Registry, hostOf, namesOf } from "./own-codecs.js";

/** The `chunk_grid` of Zarr v3 metadata. */
export type ChunkGrid =
  | { name: "regular"; configuration: { chunk_shape: number[] } }
  | { name: "rectilinear"; configuration: { kind: "inline"; chunk_shapes: (number | (number | number[])[])[] } };

export interface ArrayDescription {
  shape: number[];
  chunkGrid: ChunkGrid;
  dataType: DataType;
  itemSize: number | null;
  codecs: CodecMetadata[];
  dimensionNames: (string | null)[] | null;
}

interface Description {
  zarrFormat: 2 | 3;
  attributes: string;
  /** Null for a group. */
  array: ArrayDescription | null;
}

let bindings = 0;

/** It is opened again whenever the instance has had other metadata open since. */
export class Binding {
  readonly number = bindings++;
  readonly module: Module;
  readonly description: Description;
  /** The `zarr.json`, `.zarray` or `.zgroup`. */
  readonly document: Uint8Array;
  readonly #token = Symbol();
  readonly #host: Host;
  readonly #open: (wasm: Instance) => Uint8Array;

  constructor(module: Module, opener: "open_node" | "open_chain", documents: Uint8Array[], registry: Registry = {}) {
    const request = { documentLength: documents[0].length, own: namesOf(registry) };
    this.module = module;
    this.document = documents[0];
    this.#host = hostOf({ ...registry });
    this.#open = (wasm) => {
      wasm.opener = undefined;
      const description = wasm.request(opener, request, documents);
      wasm.opener = this.#token;
      return description;
    };
    this.description = this.resume((wasm) => parseJson(this.#open(wasm)));
  }

  /** Lends an instance that has this metadata open. */
  use<T>(work: (wasm: Instance) => T): T {
    return this.resume((wasm) => {
      if (wasm.opener !== this.#token) this.#open(wasm);
      return work(wasm);
    });
  }

  /** Goes on with a read in `instance`, which holds the metadata for as long as the read lasts. */
  resume<T>(work: (wasm: Instance) => T, instance?: Instance): T {
    return this.module.use((wasm) => {
      wasm.host = this.#host;
      return work(wasm);
    }, instance);
  }
}
