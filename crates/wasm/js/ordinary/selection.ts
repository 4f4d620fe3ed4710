// Selections, cut along a grid. Each part knows where its elements belong among the values of the whole.
import type { Request } from "../description.js";
import { ZcodecsError } from "../error.js";
import { type Edges, cellAt, dot, product, stridesOf } from "./grid.js";

/** Takes `count` elements, `step` apart from `from` on, that are neighbours among the values from `to` on. */
export type RowVisitor = (from: number, step: number, to: number, count: number) => void;

export interface Selection {
  readonly count: number;
  /** The chunks that it touches, each with its coordinates and its part, counted from the chunk's origin. */
  split(grid: Edges[]): Iterable<[number[], Selection]>;
  /** Walks it in a chunk that has these strides. */
  eachRow(strides: number[], visit: RowVisitor): void;
}

/** Evenly spaced indices along one axis. The first has the position `at` along that axis of the values. */
interface Run {
  start: number;
  step: number;
  count: number;
  at: number;
}

function lengthOf(runs: Run[]): number {
  return runs.reduce((sum, { count }) => sum + count, 0);
}

function splitAxis(runs: Run[], edges: Edges): [number, Run[]][] {
  const cells = new Map<number, Run[]>();
  for (const { start, step, count, at } of runs) {
    for (let done = 0; done < count;) {
      const cell = cellAt(edges, "start", start + done * step);
      const first = start + done * step - cell.start;
      const inside = Math.min(count - done, Math.ceil((cell.length - first) / step));
      if (!cells.has(cell.number)) cells.set(cell.number, []);
      cells.get(cell.number)?.push({ start: first, step, count: inside, at: at + done });
      done += inside;
    }
  }
  return [...cells];
}

/** Every combination of the axes' indices. */
class Outer implements Selection {
  readonly count: number;

  constructor(
    readonly axes: Run[][],
    readonly valueStrides: number[],
  ) {
    this.count = product(axes.map(lengthOf));
  }

  *split(grid: Edges[]): Iterable<[number[], Selection]> {
    if (this.count === 0) return;
    const axes = this.axes.map((runs, axis) => splitAxis(runs, grid[axis]));
    const counts = axes.map(({ length }) => length);
    const [total, strides] = [product(counts), stridesOf(counts)];
    for (let number = 0; number < total; number++) {
      const cells = axes.map((all, axis) => all[Math.floor(number / strides[axis]) % all.length]);
      yield [
        cells.map(([cell]) => cell),
        new Outer(
          cells.map(([, runs]) => runs),
          this.valueStrides,
        ),
      ];
    }
  }

  eachRow(strides: number[], visit: RowVisitor): void {
    const walk = (axis: number, from: number, to: number): void => {
      const [stride, valueStride] = [strides[axis], this.valueStrides[axis]];
      for (const { start, step, count, at } of this.axes[axis]) {
        if (axis === strides.length - 1) visit(from + start * stride, step * stride, to + at, count);
        else for (let n = 0; n < count; n++) walk(axis + 1, from + (start + n * step) * stride, to + (at + n) * valueStride);
      }
    };
    if (strides.length === 0) visit(0, 1, 0, 1);
    else walk(0, 0, 0);
  }
}

/** Single elements: a list of indices for each axis, and each point's position among the values. */
class Points implements Selection {
  constructor(
    readonly axes: number[][],
    readonly places: number[],
  ) {}

  get count(): number {
    return this.places.length;
  }

  split(grid: Edges[]): Iterable<[number[], Selection]> {
    const parts = new Map<string, [number[], Points]>();
    this.places.forEach((place, point) => {
      const cells = this.axes.map((indices, axis) => cellAt(grid[axis], "start", indices[point]));
      const coordinates = cells.map(({ number }) => number);
      const key = coordinates.join();
      if (!parts.has(key))
        parts.set(key, [
          coordinates,
          new Points(
            cells.map(() => []),
            [],
          ),
        ]);
      const [, part] = parts.get(key) as [number[], Points];
      cells.forEach(({ start }, axis) => part.axes[axis].push(this.axes[axis][point] - start));
      part.places.push(place);
    });
    return parts.values();
  }

  eachRow(strides: number[], visit: RowVisitor): void {
    this.places.forEach((place, point) =>
      visit(
        dot(
          this.axes.map((indices) => indices[point]),
          strides,
        ),
        1,
        place,
        1,
      ),
    );
  }
}

/** The first element that `selection` names in a chunk of these strides, and the one after its last. */
export function spanOf(selection: Selection, strides: number[]): [number, number] {
  let [first, last] = [Infinity, 0];
  selection.eachRow(strides, (from, step, _, count) => {
    first = Math.min(first, from);
    last = Math.max(last, from + (count - 1) * step);
  });
  return [first, last + 1];
}

export function everything(shape: number[]): Selection {
  return new Outer(
    shape.map((count) => [{ start: 0, step: 1, count, at: 0 }]),
    stridesOf(shape),
  );
}

function refuse(why: string): never {
  throw new ZcodecsError("Usage", why);
}

function isIndex(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}

function runsOf(given: unknown, axis: number, length: number): Run[] {
  const indices = typeof given === "number" ? [given] : (given as { indices?: unknown })?.indices;
  let runs: Run[];
  if (Array.isArray(indices) && indices.every(isIndex)) {
    runs = indices.map((start, at) => ({ start, step: 1, count: 1, at }));
  } else if (Array.isArray(given) && given.length <= 3 && Array.from(given).every(isIndex) && given[0] <= given[1]) {
    const [start, end, step = 1] = given as number[];
    if (step === 0) refuse(`the selection has a step of 0 along axis ${axis}`);
    runs = start < end ? [{ start, step, count: Math.ceil((end - start) / step), at: 0 }] : [];
  } else {
    const forms = "[start, end], [start, end, step], an index or { indices }";
    refuse(`axis ${axis} of the selection must be ${forms}, with 0 <= start <= end, in integers`);
  }
  const last = runs.reduce((most, { start, step, count }) => Math.max(most, start + (count - 1) * step), -1);
  return last < length ? runs : refuse(`the selection has the index ${last} along axis ${axis}, whose length is ${length}`);
}

/** Checks a request against an array's shape. Also gives the shape of the values. */
export function select(request: Request, shape: number[]): [Selection, number[]] {
  const given = "axes" in request ? request.axes : request.points.map((indices) => ({ indices }));
  if (given.length !== shape.length) refuse(`the selection has ${given.length} axes instead of ${shape.length}`);
  const axes = Array.from(given, (indices, axis) => runsOf(indices, axis, shape[axis]));
  const lengths = axes.map(lengthOf);
  if ("axes" in request || axes.length === 0) return [new Outer(axes, stridesOf(lengths)), lengths];
  const odd = lengths.findIndex((length) => length !== lengths[0]);
  if (odd >= 0) refuse(`the selection has ${lengths[0]} points, but ${lengths[odd]} along axis ${odd}`);
  return [new Points(request.points, [...request.points[0].keys()]), [lengths[0]]];
}
