// The table that compares codecs. A worker does the work, so that the page stays responsive.
import type { Comparison, Outcome } from "./compare-worker.js";
import { byId, row } from "./dom.js";

const button = byId<HTMLButtonElement>("compare");
const progress = byId<HTMLProgressElement>("progress");
let worker: Worker | undefined;

function stop(failure = ""): void {
  worker?.terminate();
  worker = undefined;
  button.textContent = "Compare";
  progress.hidden = true;
  byId("compare-failure").textContent = failure;
}

function start(comparison: Comparison): void {
  stop();
  byId("results").replaceChildren();
  const started = (worker = new Worker(new URL("compare-worker.js", import.meta.url), { type: "module" }));
  button.textContent = "Cancel";
  progress.hidden = false;
  progress.removeAttribute("value");
  started.onerror = () => stop("The comparison could not run.");
  started.onmessage = ({ data }: MessageEvent<Outcome>) => {
    if (worker !== started) return;
    if ("error" in data) return stop(data.error);
    byId("results").append(row("td", data.row));
    progress.value = data.done / data.count;
    if (data.done === data.count) stop();
  };
  started.postMessage(comparison);
}

/** Forgets the last results, and offers to compare codecs on a slice, if there is one. */
export function offerComparison(comparison?: Comparison): void {
  stop();
  byId("results").replaceChildren();
  button.disabled = !comparison;
  button.onclick = () => (worker || !comparison ? stop() : start(comparison));
}
