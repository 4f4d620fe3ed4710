// What has been opened: its arrays, and their axes.
import { HttpError, HttpStore, type Store, ZarrArray, type ZarrGroup, ZcodecsError, open } from "../js/index.js";
import type { Folder } from "./folder.js";
import { valuesOf } from "./values.js";

export interface Dataset {
  root: ZarrArray | ZarrGroup;
  /** The paths of the arrays that are known. */
  paths: string[];
  /** Opens an array that lies beside the one at `path`. */
  beside(path: string, name: string, signal: AbortSignal): Promise<ZarrArray | ZarrGroup>;
}

export interface Axis {
  name: string;
  /** The coordinate at an index, or else that index. */
  label(index: number): string;
  hasCoordinate: boolean;
  /** Whether the coordinate grows with the index, so that the first row belongs at the bottom. */
  rises: boolean;
}

/** A coordinate is read whole, so a longer one is left out. This is a century of hours. */
const LONGEST_COORDINATE = 1_000_000;
/** More arrays than this cannot be chosen from a list, and can still be opened by their path. */
const MOST_ARRAYS = 2000;

/** An OME-Zarr image names its levels, in `ome` from version 0.5. */
function levelsOf({ attributes }: ZarrGroup): string[] {
  const { multiscales } = (attributes.ome ?? attributes) as { multiscales?: { datasets?: { path: string }[] }[] };
  const datasets = multiscales?.[0]?.datasets;
  return Array.isArray(datasets) ? datasets.map((level) => String(level?.path)) : [];
}

async function findArrays(group: ZarrGroup, prefix: string, paths: string[], folder?: Folder): Promise<void> {
  const listed = async (): Promise<{ name: string; nodeType?: string }[]> =>
    folder
      ? (await folder.list(prefix)).sort().map((name) => ({ name }))
      : levelsOf(group).map((name) => ({ name, nodeType: "array" }));
  for (const { name, nodeType } of group.children ?? (await listed())) {
    if (paths.length >= MOST_ARRAYS) return;
    // What does not open is listed, so that choosing it shows why.
    const child = nodeType === "array" ? undefined : await group.open(name).catch(() => undefined);
    if (child?.nodeType === "group") await findArrays(child, `${prefix}${name}/`, paths, folder);
    else paths.push(prefix + name);
  }
}

async function openStore(store: Store, signal: AbortSignal, folder?: Folder): Promise<Dataset> {
  const [root, paths] = [await open(store, { signal }), [] as string[]];
  if (root.nodeType === "group") await findArrays(root, "", paths, folder);
  const beside: Dataset["beside"] = async (path, name, signal) => {
    if (root.nodeType === "array") throw new Error("nothing lies beside the root");
    return root.open(path.replace(/[^/]*$/, () => name), { signal });
  };
  return { root, paths, beside };
}

export function openFolder(folder: Folder, signal: AbortSignal): Promise<Dataset> {
  return openStore(folder.store, signal, folder);
}

/** A browser gives one error for a server that is not there and for one without CORS. Only the latter answers blindly. */
async function explain(error: unknown, url: URL, signal: AbortSignal): Promise<unknown> {
  if (error instanceof ZcodecsError && error.message.startsWith("found neither")) {
    return new Error(`The server has no Zarr array or group at ${url.pathname}. Check the URL.`);
  }
  if (!(error instanceof HttpError)) return error;
  if (error.status === 200 || error.status === 403) {
    const answer = error.status === 200 ? "a web page" : "403 Forbidden";
    return new Error(`The server answers with ${answer}. Check the URL. If it does so for missing files, tick the box above.`);
  }
  if (error.status) return error;
  if (location.protocol === "https:" && url.protocol === "http:") {
    return new Error("A page on https may not read from http. Give an https URL.");
  }
  return fetch(url, { method: "HEAD", mode: "no-cors", signal }).then(
    () => new Error(`${url.host} answers, but does not allow other sites to read it (CORS). Its owner must send the header Access-Control-Allow-Origin. Or download the folder, and open that.`),
    () => new Error(`${url.host || url.href} cannot be reached. Check the URL and your connection.`),
  );
}

/** With `isLenient`, a 403 or a page of HTML stands for a missing file. */
export async function openUrl(text: string, isLenient: boolean, signal: AbortSignal): Promise<Dataset> {
  const url = new URL(text.trim(), location.href);
  url.pathname = url.pathname.replace(/\/(zarr\.json|\.zarray|\.zgroup|\.zmetadata)?$/, "");
  const storeAt = (url: URL): Store => new HttpStore(url, { absent: isLenient ? [403, "html"] : [], retries: 1 });
  const dataset = await openStore(storeAt(url), signal).catch(async (error: unknown) => {
    throw await explain(error, url, signal);
  });
  if (dataset.root.nodeType === "group") return dataset;
  const beside: Dataset["beside"] = (_, name, signal) => {
    const other = new URL(url);
    other.pathname = url.pathname.replace(/[^/]*$/, () => encodeURIComponent(name));
    return ZarrArray.open(storeAt(other), { signal });
  };
  return { ...dataset, beside };
}

/** As in xarray, an axis's coordinate is the array beside it that has the axis's name. */
export function axesOf(dataset: Dataset, path: string, array: ZarrArray, signal: AbortSignal): Promise<Axis[]> {
  const axisOf = async (length: number, axis: number): Promise<Axis> => {
    const name = array.dimensionNames?.[axis];
    const bare = { name: name ?? `axis ${axis}`, label: String, hasCoordinate: false, rises: false };
    if (!name || length > LONGEST_COORDINATE || path.split("/").at(-1) === name) return bare;
    try {
      const coordinate = await dataset.beside(path, name, signal);
      if (coordinate.nodeType !== "array" || `${coordinate.shape}` !== `${length}`) return bare;
      const { numbers, text } = valuesOf((await coordinate.read(undefined, { signal })).data, coordinate);
      return { name, label: text, hasCoordinate: true, rises: !!numbers && numbers[0] < numbers[length - 1] };
    } catch {
      // Most axes have none.
      return bare;
    }
  };
  return Promise.all(array.shape.map(axisOf));
}
