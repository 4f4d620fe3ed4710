// A slice as a picture, a line or a table. Observable Plot draws the axes and the colour bar.
import * as Plot from "@observablehq/plot";
import { byId, element, row } from "./dom.js";
import type { Side, Slice } from "./slice.js";
import { extremesOf } from "./values.js";

const MARGINS = { marginLeft: 64, marginRight: 24, marginTop: 24, marginBottom: 40 };
const STYLE = { background: "none", fontSize: "12px" };
const SCHEME = "viridis";
const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Positions are evenly spaced whatever the coordinate does, so ticks stand on elements and name them. */
function scaleOf({ name, length, label }: Side, pixels: number, pixelsForTick: number): Plot.ScaleOptions {
  const least = Math.max(1, (length * pixelsForTick) / pixels);
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((step) => step >= least)!;
  const ticks = Array.from({ length: Math.ceil(length / step) }, (_, number) => number * step);
  return { label: name, labelArrow: "none", domain: [-0.5, length - 0.5], ticks, tickFormat: (at: number) => label(at) };
}

/** Lays `surface` over the plot's frame. It shows the value under the pointer, or where the arrow keys have led. */
function withReadout(plot: Element, surface: HTMLElement, slice: Slice): HTMLElement {
  const { x, y } = slice;
  const cursor = element("div", { className: "cursor", hidden: true });
  const frame = element("div", { className: "frame", tabIndex: 0, role: "img" }, surface, cursor);
  frame.ariaLabel = "The slice. The arrow keys move through its values.";
  frame.style.inset = [MARGINS.marginTop, MARGINS.marginRight, MARGINS.marginBottom, MARGINS.marginLeft].join("px ") + "px";
  let [across, down] = [0, 0];
  const moveTo = (column: number, line: number): void => {
    across = Math.max(0, Math.min(Math.floor(column), x.length - 1));
    down = Math.max(0, Math.min(Math.floor(line), y.length - 1));
    byId("readout").textContent = slice.describe(across, y.rises ? y.length - 1 - down : down);
    const [width, height] = [100 / x.length, 100 / y.length];
    cursor.style.cssText = `left: ${across * width}%; top: ${down * height}%; width: ${width}%; height: ${height}%`;
    cursor.hidden = false;
  };
  frame.onpointermove = frame.onpointerdown = ({ clientX, clientY }) => {
    const { left, top, width, height } = frame.getBoundingClientRect();
    moveTo(((clientX - left) / width) * x.length, ((clientY - top) / height) * y.length);
  };
  frame.onfocus = () => moveTo(across, down);
  frame.onkeydown = (event) => {
    if (!Object.hasOwn(STEPS, event.key)) return;
    event.preventDefault();
    moveTo(across + STEPS[event.key][0], down + STEPS[event.key][1]);
  };
  return element("div", { className: "plot" }, frame, plot);
}

/** The scheme's 256 colours, as the bytes of pixels. */
function palette(): Uint32Array {
  const scale = Plot.scale({ color: { type: "linear", scheme: SCHEME, domain: [0, 255] } });
  const context = new OffscreenCanvas(256, 1).getContext("2d")!;
  for (let level = 0; level < 256; level++) {
    context.fillStyle = scale.apply(level);
    context.fillRect(level, 0, 1, 1);
  }
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

/** Missing values stay transparent, over a chequerboard. */
function paint(slice: Slice, numbers: Float64Array, [low, high]: number[]): HTMLCanvasElement {
  const { x, y, colour } = slice;
  const image = new ImageData(x.length, y.length);
  const [pixels, colours] = [new Uint32Array(image.data.buffer), palette()];
  const levelOf = (at: number): number =>
    Math.max(0, Math.min(255, Math.round(255 * ((numbers[at] - low) / (high - low || 1)))));
  for (let line = 0, pixel = 0; line < y.length; line++) {
    for (let column = 0; column < x.length; column++, pixel++) {
      const at = slice.indexOf(column, y.rises ? y.length - 1 - line : line);
      if (Number.isNaN(numbers[at])) continue;
      if (colour.length === 1) pixels[pixel] = colours[levelOf(at)];
      else pixels[pixel] = levelOf(at) | (levelOf(at + colour.stride) << 8) | (levelOf(at + 2 * colour.stride) << 16) | (255 << 24);
    }
  }
  const canvas = element("canvas", { width: x.length, height: y.length });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** `isBytes` says that red, green and blue run from 0 to 255, whatever the values reach. */
export function picture(slice: Slice, width: number, isBytes: boolean): Element[] {
  const { x, y, colour, values, units } = slice;
  const extremes = extremesOf(values.numbers!)?.map((at) => values.numbers![at]);
  const domain = isBytes && colour.length > 1 ? [0, 255] : (extremes ?? [0, 1]);
  // Pixels are square, unless the picture would then be a sliver or taller than the window.
  const room = width - MARGINS.marginLeft - MARGINS.marginRight;
  const down = Math.max(120, Math.min((room * y.length) / x.length, 0.7 * innerHeight));
  const across = Math.max(120, Math.min((down * x.length) / y.length, room));
  const plot = Plot.plot({
    ...MARGINS,
    style: STYLE,
    width: across + MARGINS.marginLeft + MARGINS.marginRight,
    height: down + MARGINS.marginTop + MARGINS.marginBottom,
    x: scaleOf(x, across, 80),
    y: { ...scaleOf(y, down, 36), reverse: !y.rises },
    marks: [Plot.frame()],
  });
  const figure = withReadout(plot, paint(slice, values.numbers!, domain), slice);
  if (colour.length > 1 || !extremes || domain[0] === domain[1]) return [figure];
  const color = { type: "linear", scheme: SCHEME, domain } as const;
  const ticks = values.tick ? { ticks: 2, tickFormat: values.tick } : {};
  const bar = { width: Math.min(width, 400), marginLeft: MARGINS.marginLeft, marginRight: MARGINS.marginRight };
  return [figure, Plot.legend({ color, label: units || undefined, style: STYLE, ...bar, ...ticks })];
}

export function line(slice: Slice, width: number): Element[] {
  const { x, values, units } = slice;
  const points = Array.from(values.numbers!, (value) => (Number.isFinite(value) ? value : NaN));
  const channels = { x: (_: number, at: number) => at, y: (value: number) => value };
  const plot = Plot.plot({
    ...MARGINS,
    style: STYLE,
    width,
    height: 360,
    x: scaleOf(x, width - MARGINS.marginLeft - MARGINS.marginRight, 90),
    y: { label: units || null, labelArrow: "none", grid: true, tickFormat: values.tick },
    // A round cap shows a value between two missing ones as a dot.
    marks: [Plot.line(points, { ...channels, stroke: "var(--accent)", strokeLinecap: "round", strokeWidth: 2 })],
  });
  return [withReadout(plot, element("div"), slice)];
}

export function table(slice: Slice): Element[] {
  const { x, y, values } = slice;
  const columns = Array.from({ length: x.length }, (_, column) => column);
  const heading = row("th", [y.name, ...columns.map((column) => (x.name ? `${x.name} ${x.label(column)}` : "Value"))]);
  const rows = Array.from({ length: y.length }, (_, line) =>
    row("td", [y.label(line), ...columns.map((column) => values.text(slice.indexOf(column, line)))]),
  );
  const made = element("table", {}, element("thead", {}, heading), element("tbody", {}, ...rows));
  return [element("div", { className: "scroller", tabIndex: 0 }, made)];
}

/** The exact range of the values, and how many are missing. */
export function summary({ values: { numbers, text }, units }: Slice): string {
  if (!numbers) return "";
  const extremes = extremesOf(numbers);
  const range = extremes ? `From ${extremes.map(text).join(" to ")}${units && ` (${units})`}.` : "No value is finite.";
  const missing = numbers.reduce((count, value) => count + Number(Number.isNaN(value)), 0);
  return missing ? `${range} ${missing.toLocaleString("en")} missing.` : range;
}
