// A small made-up dataset, which the page encodes itself.
import { Chain, type Elements } from "../js/index.js";
import type { Folder } from "./folder.js";

const [MONTHS, ROWS, COLUMNS] = [12, 90, 180];
const RADIANS = Math.PI / 180;

const latitude = (row: number): number => 2 * row - 89;
const longitude = (column: number): number => 2 * column - 179;

/** Warm at a latitude that follows the seasons, with waves, and with islands that have no value. */
function temperature(_: unknown, at: number): number {
  const [month, row] = [Math.floor(at / (ROWS * COLUMNS)), Math.floor(at / COLUMNS) % ROWS];
  const [north, east] = [latitude(row) * RADIANS, longitude(at % COLUMNS) * RADIANS];
  const land = Math.sin(2 * east + 3 * north) + Math.cos(3 * east - 1) * Math.cos(4 * north) + Math.sin(7 * east + 5 * north) / 4;
  if (land > 1.1) return NaN;
  const shifted = north + 0.2 * Math.cos((month * Math.PI) / 6) + 0.06 * Math.sin(5 * east + month);
  return Math.round(100 * (30 * Math.cos(shifted) ** 2 - 2)) / 100;
}

export async function sampleFolder(): Promise<Folder> {
  const store = new Map<string, Uint8Array>();
  const put = (key: string, document: object): void =>
    void store.set(key, new TextEncoder().encode(JSON.stringify({ zarr_format: 3, ...document })));
  const lengths: Record<string, number> = { time: MONTHS, lat: ROWS, lon: COLUMNS };
  const list = (length: number, value: (index: number) => number): Elements =>
    Float32Array.from({ length }, (_, index) => value(index));
  const days = (month: number): number => (Date.UTC(2020, month, 15) - Date.UTC(2020, 0)) / 86_400_000;
  const arrays: [string, string[], string, Elements][] = [
    ["temperature", ["time", "lat", "lon"], "°C", Float32Array.from({ length: MONTHS * ROWS * COLUMNS }, temperature)],
    ["time", ["time"], "days since 2020-01-01", list(MONTHS, days)],
    ["lat", ["lat"], "degrees_north", list(ROWS, latitude)],
    ["lon", ["lon"], "degrees_east", list(COLUMNS, longitude)],
  ];
  put("/zarr.json", { node_type: "group" });
  for (const [name, axes, units, values] of arrays) {
    const shape = axes.map((axis) => lengths[axis]);
    const codecs = [
      { name: "bytes", configuration: { endian: "little" } },
      { name: "zstd", configuration: { level: 1, checksum: false } },
    ];
    put(`/${name}/zarr.json`, {
      node_type: "array",
      shape,
      data_type: "float32",
      chunk_grid: { name: "regular", configuration: { chunk_shape: shape } },
      chunk_key_encoding: { name: "default" },
      fill_value: "NaN",
      codecs,
      dimension_names: axes,
      attributes: { units, comment: "Made-up values" },
    });
    const chain = await Chain.create({ codecs, shape, dataType: "float32" });
    store.set(`/${name}/c${"/0".repeat(shape.length)}`, chain.encode(values));
  }
  return { store, list: async () => arrays.map(([name]) => name) };
}
