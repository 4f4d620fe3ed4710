// The values that a view shows, by row and column.
import type { Chunk, ZarrArray } from "../js/index.js";
import type { Axis } from "./dataset.js";
import { type Values, valuesOf } from "./values.js";
import { NONE, type View } from "./view.js";

/** One axis of the view. Its positions count from the first element that is shown. */
export interface Side {
  name: string;
  length: number;
  rises: boolean;
  start: number;
  stride: number;
  label(position: number): string;
}

export class Slice {
  readonly values: Values;
  readonly units: string;
  readonly x: Side;
  readonly y: Side;
  readonly colour: Side;

  constructor(array: ZarrArray, axes: Axis[], view: View, { data, shape }: Chunk) {
    const side = (axis: number): Side => {
      if (axis === NONE) return { name: "", length: 1, rises: false, start: 0, stride: 0, label: () => "" };
      const [{ name, rises, label }, start] = [axes[axis], view.at[axis]];
      const stride = shape.slice(axis + 1).reduce((a, b) => a * b, 1);
      return { name, rises, start, stride, length: shape[axis], label: (position) => label(start + position) };
    };
    [this.x, this.y, this.colour] = [view.x, view.y, view.colour].map(side);
    this.values = valuesOf(data, array);
    const { units, scale_factor: scale, add_offset: offset } = array.attributes;
    const isPacked = scale !== undefined || offset !== undefined;
    this.units = isPacked ? "as stored, unscaled" : typeof units === "string" && !this.values.tick ? units : "";
  }

  indexOf(column: number, row: number, band = 0): number {
    return column * this.x.stride + row * this.y.stride + band * this.colour.stride;
  }

  /** Where an element is, and its value. */
  describe(column: number, row: number): string {
    const places = [[this.y, row] as const, [this.x, column] as const].filter(([{ name }]) => name);
    const bands = Array.from({ length: this.colour.length }, (_, band) => this.values.text(this.indexOf(column, row, band)));
    return `${places.map(([side, position]) => `${side.name} ${side.label(position)}`).join(", ")}: ${bands.join(", ")}`;
  }
}
