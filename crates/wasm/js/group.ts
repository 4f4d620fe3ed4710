// A Zarr v2 or v3 group in a store, and its consolidated metadata.
import { ZarrArray } from "./array.js";
import type { Binding } from "./binding.js";
import { ZcodecsError } from "./error.js";
import { type Module, parseJson } from "./module.js";
import { type Documents, type OpenOptions, ZarrNode, bindNode, documentsIn } from "./node.js";
import type { Registry } from "./own-codecs.js";
import { type Fetch, type RequestOptions, type Store, fetchFrom } from "./stores.js";

export interface Child {
  name: string;
  nodeType: "array" | "group";
}

/** The texts of the documents below a group, by their keys. */
type Consolidated = Map<string, string>;

const NODE_DOCUMENTS = ["zarr.json", ".zarray", ".zgroup"];

/** A JSON object's members as they were written. */
function membersOf(module: Module, json: string | Uint8Array): Map<string, string> {
  const bytes = typeof json === "string" ? new TextEncoder().encode(json) : json;
  return new Map(module.use((wasm) => parseJson<[string, string][]>(wasm.call("json_members", [bytes]))));
}

async function readConsolidated(
  { module, description, document }: Binding,
  get: Documents,
): Promise<Consolidated | undefined> {
  const isV2 = description.zarrFormat === 2;
  const envelope = isV2 ? await get(".zmetadata") : membersOf(module, document).get("consolidated_metadata");
  if (!envelope || envelope === "null") return undefined;
  try {
    const entries = membersOf(module, membersOf(module, envelope).get("metadata") ?? "null");
    return isV2 ? entries : new Map([...entries].map(([path, text]) => [`${path}/zarr.json`, text]));
  } catch (cause) {
    if (!(cause instanceof ZcodecsError)) throw cause;
    throw new ZcodecsError(cause.kind, `the consolidated metadata: ${cause.message}`);
  }
}

/** With `consolidated`, the node's documents are taken from that. */
async function openAt(fetch: Fetch, options: OpenOptions, consolidated?: Consolidated): Promise<ZarrArray | ZarrGroup> {
  const copied: Documents = async (name) => {
    const text = consolidated?.get(name);
    return text === undefined ? undefined : new TextEncoder().encode(text);
  };
  const get = consolidated ? copied : documentsIn(fetch, options.signal);
  const binding = await bindNode(get, options.registry);
  if (binding.description.array) return new ZarrArray(binding, fetch);
  consolidated ??= await readConsolidated(binding, get);
  return new ZarrGroup(binding, fetch, consolidated, options.registry);
}

/** Opens the array or the group at the root of `store`. */
export function open(store: Store, options: OpenOptions = {}): Promise<ZarrArray | ZarrGroup> {
  return openAt(fetchFrom(store), options);
}

export class ZarrGroup extends ZarrNode {
  readonly nodeType = "group";
  readonly #module: Module;
  readonly #fetch: Fetch;
  readonly #consolidated?: Consolidated;
  readonly #registry?: Registry;

  /** Use `ZarrGroup.open`. */
  constructor(binding: Binding, fetch: Fetch, consolidated?: Consolidated, registry?: Registry) {
    super(binding);
    this.#module = binding.module;
    this.#fetch = fetch;
    this.#consolidated = consolidated;
    this.#registry = registry;
  }

  /** Opens the group at the root of `store`. */
  static async open(store: Store, options?: OpenOptions): Promise<ZarrGroup> {
    const node = await open(store, options);
    if (node.nodeType === "group") return node;
    throw new ZcodecsError("Config", "the metadata describes an array, not a group: use ZarrArray.open");
  }

  /** The arrays and groups directly in it, by name. Null without consolidated metadata, as a store cannot list. */
  get children(): Child[] | null {
    if (!this.#consolidated) return null;
    const children = [...this.#consolidated].flatMap(([key, text]): Child[] => {
      const [name, document, ...rest] = key.split("/");
      if (rest.length > 0 || !NODE_DOCUMENTS.includes(document)) return [];
      const isGroup = document === ".zgroup" || membersOf(this.#module, text).get("node_type") === '"group"';
      return [{ name, nodeType: isGroup ? "group" : "array" }];
    });
    return children.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Opens the array or the group at `path`, such as `labels/0`. It takes no request if its metadata is consolidated. */
  async open(path: string, { signal }: RequestOptions = {}): Promise<ZarrArray | ZarrGroup> {
    const names = path.split("/").filter(Boolean);
    // Zarr v3 core specification, "Node names".
    if (names.length === 0 || names.some((name) => /^\.+$/.test(name))) {
      throw new ZcodecsError("Usage", `${JSON.stringify(path)} is not the path of a node below the group`);
    }
    const prefix = `${names.join("/")}/`;
    const entries = [...(this.#consolidated ?? [])].filter(([key]) => key.startsWith(prefix));
    const below = new Map(entries.map(([key, text]) => [key.slice(prefix.length), text]));
    const consolidated = NODE_DOCUMENTS.some((name) => below.has(name)) ? below : undefined;
    const fetch: Fetch = (key, ...rest) => this.#fetch(prefix + key, ...rest);
    return openAt(fetch, { registry: this.#registry, signal }, consolidated).catch((cause: unknown) => {
      if (!(cause instanceof ZcodecsError)) throw cause;
      throw new ZcodecsError(cause.kind, `${names.join("/")}: ${cause.message}`, { cause });
    });
  }
}
