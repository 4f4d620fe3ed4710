// The page. Text from an array goes in only as text nodes, never as markup.
import { type Chunk, HttpStore, type Region, type Store, ZarrArray } from "../js/index.js";
import { compare } from "./compare.js";
import { chosenFolder, droppedFolder } from "./folder.js";
import { draw, numbersOf } from "./picture.js";

/** The picture has at most this many elements along each of the last two axes. */
const SIDE = 1024;

let shown: { array: ZarrArray; slice: Chunk } | undefined;
let running = new AbortController();

function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function element(tag: string, ...children: (string | Node)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Runs one task at a time: a newer one aborts `signal`, which the task checks before it changes the page. */
async function run(doing: string, task: (signal: AbortSignal) => Promise<void>): Promise<void> {
  running.abort();
  const { signal } = (running = new AbortController());
  const report = (textContent: string, className = ""): void => {
    if (!signal.aborted) Object.assign(byId("status"), { textContent, className });
  };
  report(doing);
  await task(signal).then(
    () => report(""),
    (error: Error) => report(error.message, "failed"),
  );
}

async function showSlice(array: ZarrArray, region: Region, signal: AbortSignal): Promise<void> {
  const canvas = byId<HTMLCanvasElement>("picture");
  // An old picture must not stand for a slice that fails.
  shown = undefined;
  byId<HTMLButtonElement>("compare").disabled = true;
  byId("results").replaceChildren();
  const slice = await array.read(region).finally(() => {
    signal.throwIfAborted();
    canvas.hidden = true;
    byId("caption").textContent = "";
  });
  shown = { array, slice };
  byId<HTMLButtonElement>("compare").disabled = slice.data.length === 0;
  const numbers = numbersOf(slice.data, array.dataType);
  canvas.hidden = !numbers?.length;
  const legend = numbers?.length ? draw(canvas, numbers, slice.shape.at(-1) ?? 1) : "There are no numbers to draw.";
  byId("caption").textContent = `[${region.map((bounds) => bounds.join(":")).join(", ")}] ${legend}`;
}

/** A slider for each axis that the slice does not span. */
function showAxes(array: ZarrArray, region: Region): void {
  const sliders = region.flatMap(([, length], axis) => {
    if (length === array.shape[axis]) return [];
    const max = `${array.shape[axis] - length}`;
    const slider = Object.assign(document.createElement("input"), { type: "range", max, value: "0" });
    slider.onchange = () => {
      region[axis] = [slider.valueAsNumber, slider.valueAsNumber + length];
      void run("Reading…", (signal) => showSlice(array, [...region], signal));
    };
    return element("label", array.dimensionNames?.[axis] ?? `axis ${axis}`, slider);
  });
  byId("axes").replaceChildren(...sliders);
}

function showMetadata(array: ZarrArray): void {
  const facts = {
    Format: `Zarr v${array.zarrFormat}`,
    Shape: array.shape.join(" × "),
    Chunks: array.chain.shape.join(" × "),
    "Data type": typeof array.dataType === "string" ? array.dataType : JSON.stringify(array.dataType),
    Codecs: JSON.stringify(array.chain.codecs),
    Attributes: array.attributesJson,
  };
  const entries = Object.entries(facts).flatMap(([name, text]) => [element("dt", name), element("dd", text)]);
  byId("metadata").replaceChildren(...entries);
}

function open(store: () => Store): void {
  void run("Opening…", async (signal) => {
    byId("array").hidden = true;
    const array = await ZarrArray.open(store());
    signal.throwIfAborted();
    const spanned = array.shape.length - 2;
    const region: Region = array.shape.map((length, axis) => [0, Math.min(length, axis < spanned ? 1 : SIDE)]);
    showMetadata(array);
    showAxes(array, region);
    byId("picture").hidden = true;
    byId("array").hidden = false;
    await showSlice(array, [...region], signal);
  });
}

byId("open").onsubmit = (event) => {
  event.preventDefault();
  open(() => new HttpStore(byId<HTMLInputElement>("url").value));
};

byId("folder").onchange = () => {
  const { files } = byId<HTMLInputElement>("folder");
  if (files?.length) open(() => chosenFolder(files));
};

document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  const entry = event.dataTransfer?.items[0]?.webkitGetAsEntry();
  open(() => {
    if (!entry?.isDirectory) throw new Error("Drop the folder that holds the zarr.json or the .zarray.");
    return droppedFolder(entry as FileSystemDirectoryEntry);
  });
};

byId("compare").onclick = () =>
  run("Comparing…", async (signal) => {
    if (!shown) return;
    const { array, slice } = shown;
    byId("results").replaceChildren();
    for await (const row of compare(slice, array.dataType, array.chain.itemSize)) {
      signal.throwIfAborted();
      byId("results").append(element("tr", ...row.map((cell) => element("td", cell))));
    }
  });
