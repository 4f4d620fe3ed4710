// Which part of an array is shown, and how that is written in the page's address.
import type { Region, ZarrArray } from "../js/index.js";
import { holdsNumbers } from "./values.js";

/** The axes that run across and down and that give red, green and blue, or `NONE`. */
export const ROLES = ["x", "y", "colour"] as const;
export const NONE = -1;

export interface View extends Record<(typeof ROLES)[number], number> {
  /** The first index along each axis. */
  at: number[];
}

/** A picture has about a screen's pixels, a line a hundred points for each, and a table what can be scrolled through. */
const SPANS = { picture: { x: 2048, y: 1024 }, line: { x: 100_000, y: 1 }, table: { x: 20, y: 200 } };

export function kindOf(array: ZarrArray, { x, y }: View): keyof typeof SPANS {
  return !holdsNumbers(array) || x === NONE ? "table" : y === NONE ? "line" : "picture";
}

export function mayGiveColour(array: ZarrArray, axis: number): boolean {
  return holdsNumbers(array) && array.shape.length > 2 && [3, 4].includes(array.shape[axis]);
}

/** How many elements are shown along each axis. */
export function spansOf(array: ZarrArray, view: View): number[] {
  const most = SPANS[kindOf(array, view)];
  const spanOf = (axis: number): number =>
    axis === view.x ? most.x : axis === view.y ? most.y : axis === view.colour ? 3 : 1;
  return array.shape.map((length, axis) => Math.min(length, spanOf(axis)));
}

export function regionOf(array: ZarrArray, view: View): Region {
  return spansOf(array, view).map((span, axis) => [view.at[axis], view.at[axis] + span]);
}

/** The nearest view that the array allows. */
export function fitted(array: ZarrArray, wanted: View): View {
  const valid = (axis: number, ...taken: number[]): number => (axis in array.shape && !taken.includes(axis) ? axis : NONE);
  const x = valid(wanted.x);
  const y = valid(wanted.y, x);
  const hasColour = x !== NONE && y !== NONE && mayGiveColour(array, wanted.colour);
  const view = { x, y, colour: hasColour ? valid(wanted.colour, x, y) : NONE, at: [] };
  const start = (span: number, axis: number): number =>
    axis === view.colour ? 0 : Math.max(0, Math.min(Math.trunc(wanted.at[axis]) || 0, array.shape[axis] - span));
  return { ...view, at: spansOf(array, view).map(start) };
}

function defaultView(array: ZarrArray): View {
  const axes = [...array.shape.keys()];
  const isNamedSo = (axis: number): boolean => /^(c|rgba?|bands?|channels?)$/i.test(array.dimensionNames?.[axis] ?? "");
  const givesColour = (axis: number): boolean =>
    array.dataType === "uint8" && mayGiveColour(array, axis) && (isNamedSo(axis) || axis === axes.length - 1);
  const colour = axes.find(givesColour) ?? NONE;
  const long = axes.filter((axis) => axis !== colour && array.shape[axis] > 1);
  const [last = NONE, before = NONE] = long.reverse();
  // A list of texts reads best downwards.
  const isList = !holdsNumbers(array) && before === NONE;
  return isList ? { x: NONE, y: last, colour, at: [] } : { x: last, y: before, colour, at: [] };
}

export function viewFrom(address: URLSearchParams, array: ZarrArray): View {
  if (!address.has("x")) return fitted(array, defaultView(array));
  const [x, y, colour] = ROLES.map((role) => Number(address.get(role) ?? NONE));
  return fitted(array, { x, y, colour, at: (address.get("at") ?? "").split("_").map(Number) });
}

export function writeView(view: View, address: URLSearchParams): void {
  for (const role of ROLES) address.set(role, `${view[role]}`);
  address.set("at", view.at.join("_"));
}
