// Compares decoding speed with numcodecs.js on the corpus, in chunks of 1 MiB that numcodecs.js encoded.
// Usage: node scripts/bench.mjs [PATTERN] [ROUNDS]
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import * as peer from "numcodecs";
import * as ours from "../dist/js/index.js";

const CHUNK = 1 << 20;
const JOBS = {
  "zstd 1": ["Zstd", { level: 1 }],
  "zstd 3": ["Zstd", { level: 3 }],
  "blosc lz4 5 shuffle": ["Blosc", { cname: "lz4", clevel: 5, shuffle: 1 }],
  "blosc zstd 3 shuffle": ["Blosc", { cname: "zstd", clevel: 3, shuffle: 1 }],
  "blosc zstd 3 bitshuffle": ["Blosc", { cname: "zstd", clevel: 3, shuffle: 2 }],
  lz4: ["LZ4", {}],
  "gzip 5": ["GZip", { level: 5 }],
};

const [pattern = "", rounds = "20"] = process.argv.slice(2);
const folder = `${process.env.ZCODECS_CACHE ?? `${homedir()}/.cache/zcodecs`}/corpus`;
const chunks = JSON.parse(readFileSync(`${folder}/corpus.json`)).map(({ name }) => {
  const bytes = readFileSync(`${folder}/${name}.bin`);
  const start = Math.floor(bytes.length / CHUNK / 2) * CHUNK;
  return new Uint8Array(bytes.subarray(start, start + CHUNK));
});

const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

console.log("| Decode | zcodecs, MB/s | numcodecs.js, MB/s | Ratio | Lowest ratio |\n| --- | --- | --- | --- | --- |");
for (const [job, [name, config]] of Object.entries(JOBS).filter(([job]) => job.match(pattern))) {
  const codecs = [ours, peer].map((library) => library[name].fromConfig(config));
  const encoded = await Promise.all(chunks.map((chunk) => codecs[1].encode(chunk)));
  const speeds = codecs.map(() => chunks.map(() => 0));
  for (let round = 0; round < Number(rounds); round++) {
    for (const [file, chunk] of chunks.entries()) {
      for (const side of round % 2 ? [0, 1] : [1, 0]) {
        const start = performance.now();
        const decoded = await codecs[side].decode(encoded[file]);
        speeds[side][file] = Math.max(speeds[side][file], chunk.length / (performance.now() - start) / 1000);
        if (round === 0) assert(Buffer.compare(decoded, chunk) === 0, `${job} gave wrong bytes`);
      }
    }
  }
  const ratios = chunks.map((_, file) => speeds[0][file] / speeds[1][file]);
  const cells = [...speeds.map((side) => geometricMean(side).toFixed(0)), geometricMean(ratios).toFixed(2)];
  console.log(`| ${job} | ${cells.join(" | ")} | ${Math.min(...ratios).toFixed(2)} |`);
}
