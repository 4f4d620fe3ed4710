// A folder that the user chose or dropped, as a store.
import type { Store } from "../js/index.js";
import { boundsOf } from "../js/stores.js";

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

export function chosenFolder(files: FileList): Store {
  const byKey = new Map([...files].map((file) => [file.webkitRelativePath.replace(/^[^/]*/, ""), file]));
  return storeOf(async (key) => byKey.get(key));
}

/** Files are looked up one by one, since an array may have millions. */
export function droppedFolder(folder: FileSystemDirectoryEntry): Store {
  return storeOf(
    (key) =>
      new Promise((resolve, reject) =>
        folder.getFile(
          key.slice(1),
          {},
          (entry) => (entry as FileSystemFileEntry).file(resolve, reject),
          (error) => (error.name === "NotFoundError" ? resolve(undefined) : reject(error)),
        ),
      ),
  );
}
