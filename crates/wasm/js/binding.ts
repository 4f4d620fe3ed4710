// Metadata that is open in the module `chain`. src/chain/node.rs has the other side.
import type { Description, Opened, Request } from "./description.js";
import type { Chunk, ElementType } from "./elements.js";
import { type Call, type Host, type Instance, type Module, parseJson, request } from "./instance.js";
import { DEFAULTS, type Session } from "./module.js";
import { type Registry, hostOf, namesOf } from "./own-codecs.js";
import { read } from "./read.js";
import type { Fetch } from "./stores.js";

let bindings = 0;

/** It is opened again whenever the instance has had other metadata open since. */
export class Binding implements Opened {
  readonly description: Description;
  readonly #number = bindings++;
  readonly #module: Module;
  readonly #token = Symbol();
  /** Only if there are codecs of the user's, which keep the work on this thread. */
  readonly #host?: Host;
  readonly #opener: Call;

  constructor(module: Module, opener: "open_node" | "open_chain", documents: Uint8Array[], registry: Registry = {}) {
    const own = namesOf(registry);
    this.#module = module;
    this.#host = own.length > 0 ? hostOf({ ...registry }) : undefined;
    this.#opener = request(opener, { documentLength: documents[0].length, own }, documents);
    this.description = this.#resume((wasm) => parseJson(this.#open(wasm)));
  }

  #open(wasm: Instance): Uint8Array {
    wasm.opener = undefined;
    const description = wasm.call(...this.#opener);
    wasm.opener = this.#token;
    return description;
  }

  #resume<T>(work: (wasm: Instance) => T, instance?: Instance): T {
    return this.#module.use((wasm) => {
      wasm.host = this.#host;
      return work(wasm);
    }, instance);
  }

  /** Lends an instance that has this metadata open. */
  use<T>(work: (wasm: Instance) => T): T {
    return this.#resume((wasm) => {
      if (wasm.opener !== this.#token) this.#open(wasm);
      return work(wasm);
    });
  }

  describeChunk(coordinates: number[]): { key: string; shape: number[] } {
    return this.use((wasm) => parseJson(wasm.call(...request("chunk_describe", { coordinates }))));
  }

  /** With `coordinates`, the selection is one of that chunk. */
  read(selection: Request & { coordinates?: number[] }, fetch: Fetch, ended: AbortSignal): Promise<Chunk> {
    const start = request("read_open", { ...selection, array: this.#number });
    const type = this.description.array as ElementType;
    const session = this.#host ? undefined : DEFAULTS.workers?.session(this.#module);
    if (session) {
      // Both are sent at once, so that no other array is opened between them.
      const started = Promise.all([session.call(...this.#opener), session.call(...start)]);
      return read(
        session,
        started.then(([, reply]) => reply),
        type,
        fetch,
        ended,
      );
    }
    const [instance, started] = this.use((wasm) => [wasm, wasm.call(...start).slice()] as const);
    const here: Session = { call: async (...call) => this.#resume((wasm) => wasm.call(...call).slice(), instance), end() {} };
    return read(here, Promise.resolve(started), type, fetch, ended);
  }
}
