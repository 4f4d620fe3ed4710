// A Zarr v2 or v3 group in a store, and its consolidated metadata.
import { ZarrArray } from "./array.js";
import { ZcodecsError, within } from "./error.js";
import { membersOf, parseObject, textOf } from "./json.js";
import { type Documents, type Node, type OpenOptions, ZarrNode, documentsIn, openNode, readDocuments } from "./node.js";
import type { Registry } from "./own-codecs.js";
import { type Fetch, type RequestOptions, type Store, fetchFrom } from "./stores.js";

export interface Child {
  name: string;
  nodeType: "array" | "group";
}

/** The texts of the documents below a group, by their keys. */
type Consolidated = Map<string, string>;

const NODE_DOCUMENTS = ["zarr.json", ".zarray", ".zgroup"];

async function readConsolidated({ description, document }: Node, get: Documents): Promise<Consolidated | undefined> {
  const isV2 = description.zarrFormat === 2;
  const file = isV2 ? await get(".zmetadata") : undefined;
  try {
    const envelope = isV2 ? file && textOf(file) : membersOf(textOf(document)).get("consolidated_metadata");
    if (envelope === undefined || envelope === "null") return undefined;
    const entries = membersOf(membersOf(envelope).get("metadata") ?? "null");
    return isV2 ? entries : new Map([...entries].map(([path, text]) => [`${path}/zarr.json`, text]));
  } catch (error) {
    return within("the consolidated metadata")(error);
  }
}

/** With `consolidated`, the node's documents are taken from that. */
async function openAt(fetch: Fetch, options: OpenOptions, consolidated?: Consolidated): Promise<ZarrArray | ZarrGroup> {
  const copied: Documents = async (name) => {
    const text = consolidated?.get(name);
    return text === undefined ? undefined : new TextEncoder().encode(text);
  };
  const get = consolidated ? copied : documentsIn(fetch, options.signal);
  const node = await openNode(await readDocuments(get), options.registry);
  if (node.array) return new ZarrArray(node, fetch);
  return new ZarrGroup(node, fetch, consolidated ?? (await readConsolidated(node, get)), options.registry);
}

/** Opens the array or the group at the root of `store`. */
export function open(store: Store, options: OpenOptions = {}): Promise<ZarrArray | ZarrGroup> {
  return openAt(fetchFrom(store), options);
}

export class ZarrGroup extends ZarrNode {
  readonly nodeType = "group";
  readonly #fetch: Fetch;
  readonly #consolidated?: Consolidated;
  readonly #registry?: Registry;

  /** Use `ZarrGroup.open`. */
  constructor(node: Node, fetch: Fetch, consolidated?: Consolidated, registry?: Registry) {
    super(node);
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
      const isGroup = document === ".zgroup" || parseObject(text).node_type === "group";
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
    return openAt(fetch, { registry: this.#registry, signal }, consolidated).catch(within(names.join("/")));
  }
}
