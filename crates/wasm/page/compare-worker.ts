// A worker that encodes a slice with several chains, and times them.
import { Chain, type Chunk, type CodecMetadata, type DataType } from "../js/index.js";

export interface Comparison extends Chunk {
  dataType: DataType;
  itemSize: number | null;
}

export type Outcome = { row: string[]; done: number; count: number } | { error: string };

/** Browsers coarsen their clocks, so a round lasts this many milliseconds at least. */
const MILLIS = 20;
/** The best round counts, since the first ones run before the engine has optimised the code. */
const ROUNDS = 5;

function candidates(dataType: DataType, itemSize: number | null): [string, CodecMetadata[]][] {
  const plain = { name: "bytes", configuration: { endian: "little" } };
  const serializer = itemSize !== null ? plain : dataType === "string" ? "vlen-utf8" : "vlen-bytes";
  const after = (name: string, configuration: object): CodecMetadata[] => [serializer, { name, configuration }];
  const blosc = (cname: string, clevel: number, shuffle: string): [string, CodecMetadata[]] => [
    `blosc ${cname} ${clevel} ${shuffle}`,
    after("blosc", { cname, clevel, shuffle, typesize: itemSize ?? 1, blocksize: 0 }),
  ];
  const chains: [string, CodecMetadata[]][] = [
    ["lz4", after("numcodecs.lz4", {})],
    ["zstd 1", after("zstd", { level: 1 })],
    ["zstd 9", after("zstd", { level: 9 })],
    ["gzip 5", after("gzip", { level: 5 })],
    blosc("lz4", 5, "shuffle"),
    blosc("zstd", 3, "shuffle"),
    blosc("zstd", 3, "bitshuffle"),
    ["bz2", after("numcodecs.bz2", {})],
    ["lzma", after("numcodecs.lzma", {})],
  ];
  if (/^(u?int|float)(16|32|64)$/.test(String(dataType))) chains.push(["pcodec", ["numcodecs.pcodec"]]);
  return chains;
}

function millisEach(work: () => unknown): number {
  let best = Infinity;
  for (let round = 0; round < ROUNDS && !(round > 0 && best > ROUNDS * MILLIS); round++) {
    const start = performance.now();
    let runs = 0;
    for (; performance.now() - start < MILLIS; runs++) work();
    best = Math.min(best, (performance.now() - start) / runs);
  }
  return best;
}

function report(outcome: Outcome): void {
  postMessage(outcome);
}

async function compare({ data, shape, dataType, itemSize }: Comparison): Promise<void> {
  const chains = candidates(dataType, itemSize);
  const size = (await Chain.create({ codecs: chains[0][1].slice(0, 1), shape, dataType })).encode(data).length;
  for (const [number, [name, codecs]] of chains.entries()) {
    const chain = await Chain.create({ codecs, shape, dataType });
    const encoded = chain.encode(data);
    const speeds = [() => chain.encode(data), () => chain.decode(encoded)].map(
      (work) => size / millisEach(work) / 1000,
    );
    const cells = speeds.map((speed) => speed.toFixed(speed < 10 ? 1 : 0));
    const row = [name, encoded.length.toLocaleString("en"), (size / encoded.length).toFixed(2), ...cells];
    report({ row, done: number + 1, count: chains.length });
  }
}

onmessage = ({ data }: MessageEvent<Comparison>) => compare(data).catch((error: Error) => report({ error: error.message }));
