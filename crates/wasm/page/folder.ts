// A folder that the user chose or dropped, as a store that can list.
import type { Store } from "../js/index.js";
import { boundsOf } from "../js/stores.js";

export interface Folder {
  store: Store;
  /** The names of the folders directly below `prefix`, which is empty or ends in a slash. */
  list(prefix: string): Promise<string[]>;
}

function storeOf(find: (key: string) => Promise<File | undefined>): Store {
  const read = async (blob?: Blob): Promise<Uint8Array | undefined> => blob && new Uint8Array(await blob.arrayBuffer());
  return {
    get: async (key) => read(await find(key)),
    getRange: async (key, range) => {
      const file = await find(key);
      return read(file?.slice(...boundsOf(range, file.size)));
    },
  };
}

export function chosenFolder(files: FileList): Folder {
  const byKey = new Map([...files].map((file) => [file.webkitRelativePath.replace(/^[^/]*/, ""), file]));
  const nodes = [...byKey.keys()].filter((key) => /\/(zarr\.json|\.zarray|\.zgroup)$/.test(key));
  const list = async (prefix: string): Promise<string[]> => {
    const below = nodes.filter((key) => key.startsWith(`/${prefix}`)).map((key) => key.slice(1 + prefix.length).split("/"));
    return [...new Set(below.filter((names) => names.length === 2).map(([name]) => name))];
  };
  return { store: storeOf(async (key) => byKey.get(key)), list };
}

async function listDropped(root: FileSystemDirectoryEntry, prefix: string): Promise<string[]> {
  const folder = await new Promise((resolve, reject) => root.getDirectory(prefix || ".", {}, resolve, reject));
  const [reader, names] = [(folder as FileSystemDirectoryEntry).createReader(), [] as string[]];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return names;
    names.push(...entries.filter((entry) => entry.isDirectory).map((entry) => entry.name));
  }
}

/** Files are looked up one by one, since an array may have millions. */
export function droppedFolder(folder: FileSystemDirectoryEntry): Folder {
  const find = (key: string): Promise<File | undefined> =>
    new Promise((resolve, reject) =>
      folder.getFile(
        key.slice(1),
        {},
        (entry) => (entry as FileSystemFileEntry).file(resolve, reject),
        (error) => (error.name === "NotFoundError" ? resolve(undefined) : reject(error)),
      ),
    );
  return { store: storeOf(find), list: (prefix) => listDropped(folder, prefix) };
}
