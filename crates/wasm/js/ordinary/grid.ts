// Where chunks begin and end.

/** A chunk along one axis. */
export interface Cell {
  number: number;
  start: number;
  length: number;
}

/** Along one axis, the first chunk of each run of equal lengths. The last run has no end. */
export type Edges = Cell[];

export function regular(chunkShape: number[]): Edges[] {
  return chunkShape.map((length) => [{ number: 0, start: 0, length }]);
}

/** The chunk that has this `number`, or that holds the index `start`. */
export function cellAt(edges: Edges, by: "number" | "start", wanted: number): Cell {
  let [low, high] = [0, edges.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (edges[middle][by] <= wanted) low = middle;
    else high = middle;
  }
  const { number, start, length } = edges[low];
  const step = by === "number" ? wanted - number : Math.floor((wanted - start) / length);
  return { number: number + step, start: start + step * length, length };
}

export function product(lengths: number[]): number {
  return lengths.reduce((a, b) => a * b, 1);
}

/** Those of C order, in elements. */
export function stridesOf(shape: number[]): number[] {
  return shape.map((_, axis) => product(shape.slice(axis + 1)));
}

export function dot(coordinates: number[], strides: number[]): number {
  return coordinates.reduce((sum, coordinate, axis) => sum + coordinate * strides[axis], 0);
}
