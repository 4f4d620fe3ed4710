// The page. Its address holds what is open and how it is shown.
import type { ZarrArray } from "../js/index.js";
import { offerComparison } from "./compare.js";
import { showControls, showMetadata } from "./controls.js";
import { type Axis, type Dataset, axesOf, openFolder, openUrl } from "./dataset.js";
import { byId, element } from "./dom.js";
import { line, picture, summary, table } from "./figures.js";
import { chosenFolder, droppedFolder } from "./folder.js";
import { sampleFolder } from "./sample.js";
import { Slice } from "./slice.js";
import { ROLES, type View, fitted, kindOf, regionOf, viewFrom, writeView } from "./view.js";

const input = (id: string): HTMLInputElement => byId(id);

let address = new URLSearchParams();
let running = new AbortController();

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

/** A local folder cannot be linked to. */
function showAddress(): void {
  const isLinked = address.has("url") || address.has("sample");
  history.replaceState(null, "", isLinked ? `#${address}` : location.pathname);
}

function showFigure(draw: (width: number) => Element[], caption = ""): void {
  const figure = byId("figure");
  let width = -1;
  const redraw = (): void => {
    if (width !== figure.clientWidth) figure.replaceChildren(...draw((width = figure.clientWidth)));
  };
  (window.onresize = redraw)();
  byId("caption").textContent = caption;
  byId("readout").textContent = "";
}

async function showView(array: ZarrArray, axes: Axis[], view: View, signal: AbortSignal): Promise<void> {
  writeView(view, address);
  showAddress();
  showControls(array, axes, view, (next) => run("Reading…", (signal) => showView(array, axes, fitted(array, next), signal)));
  offerComparison();
  const region = regionOf(array, view);
  const chunk = await array.read(region, { signal }).catch((error: unknown) => {
    // An old picture must not stand for a slice that fails.
    if (!signal.aborted) showFigure(() => []);
    throw error;
  });
  signal.throwIfAborted();
  const place = `[${region.map((bounds) => bounds.join(":")).join(", ")}]`;
  if (chunk.data.length === 0) return showFigure(() => [], `${place} The array is empty.`);
  const slice = new Slice(array, axes, view, chunk);
  const draw = { picture, line, table }[kindOf(array, view)];
  showFigure((width) => draw(slice, width, array.dataType === "uint8"), `${place} ${summary(slice)}`);
  offerComparison({ ...chunk, dataType: array.dataType, itemSize: array.chain.itemSize });
}

async function showArray(dataset: Dataset, path: string, signal: AbortSignal): Promise<void> {
  byId("array").hidden = true;
  offerComparison();
  const { root } = dataset;
  input("path").value = path;
  for (const button of byId("arrays").children) button.ariaPressed = `${button.textContent === path}`;
  const array = root.nodeType === "array" ? root : await root.open(path, { signal });
  if (array.nodeType === "group") throw new Error(`${path} is a group. Give the path of an array in it.`);
  const axes = await axesOf(dataset, path, array, signal);
  signal.throwIfAborted();
  if (path) address.set("path", path);
  showMetadata(array);
  byId("array").hidden = false;
  showFigure(() => []);
  await showView(array, axes, viewFrom(address, array), signal);
}

function showGroup(dataset: Dataset): void {
  const choose = (path: string): void => {
    for (const key of [...ROLES, "at"]) address.delete(key);
    void run("Opening…", (signal) => showArray(dataset, path, signal));
  };
  const buttons = dataset.paths.map((path) => element("button", { type: "button", onclick: () => choose(path) }, path));
  byId("arrays").replaceChildren(...buttons);
  byId("unlisted").hidden = buttons.length > 0;
  byId("group").hidden = false;
  byId("group").onsubmit = (event) => {
    event.preventDefault();
    choose(input("path").value);
  };
}

function open(parameters: URLSearchParams, load: (signal: AbortSignal) => Promise<Dataset>): void {
  address = parameters;
  showAddress();
  void run("Opening…", async (signal) => {
    byId("array").hidden = byId("group").hidden = true;
    input("path").value = "";
    offerComparison();
    const dataset = await load(signal);
    signal.throwIfAborted();
    if (dataset.root.nodeType === "array") return showArray(dataset, "", signal);
    showGroup(dataset);
    const path = address.get("path");
    if (path) await showArray(dataset, path, signal);
  });
}

function follow(parameters: URLSearchParams): void {
  const url = parameters.get("url");
  input("url").value = url ?? "";
  input("lenient").checked = parameters.has("lenient");
  if (url) open(parameters, (signal) => openUrl(url, parameters.has("lenient"), signal));
  else if (parameters.has("sample")) open(parameters, async (signal) => openFolder(await sampleFolder(), signal));
}

byId("open").onsubmit = (event) => {
  event.preventDefault();
  follow(new URLSearchParams({ url: input("url").value, ...(input("lenient").checked && { lenient: "1" }) }));
};

byId("sample").onclick = () => follow(new URLSearchParams({ sample: "1", path: "temperature" }));

byId("choose").onclick = () => input("folder").click();
byId("folder").onchange = () => {
  const { files } = input("folder");
  if (files?.length) open(new URLSearchParams(), (signal) => openFolder(chosenFolder(files), signal));
};

document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  const entry = event.dataTransfer?.items[0]?.webkitGetAsEntry();
  open(new URLSearchParams(), (signal) => {
    if (!entry?.isDirectory) throw new Error("Drop the folder of an array or a group.");
    return openFolder(droppedFolder(entry as FileSystemDirectoryEntry), signal);
  });
};

(window.onhashchange = (): void => follow(new URLSearchParams(location.hash.slice(1))))();
