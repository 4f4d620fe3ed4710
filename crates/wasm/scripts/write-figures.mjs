// Writes the modules' sizes and the table of speeds into docs/wasm.md. Run it after a build, on a quiet machine.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const ROUNDS = "10";
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const kilobytes = (name) => Math.round(gzipSync(readFileSync(path(`../dist/wasm/${name}.wasm`)), { level: 9 }).length / 1000);

/** A row names its modules in its first cell, and has their size in its last. */
function withSizes(row) {
  const [modules, holds] = row.slice(2).split(" | ");
  const sizes = modules.split(", ").map((name) => kilobytes(name.slice(1, -1)));
  return `| ${modules} | ${holds} | ${sizes.length > 1 ? `${Math.min(...sizes)} to ${Math.max(...sizes)} each` : sizes[0]} |`;
}

const page = path("../../../docs/wasm.md");
let text = readFileSync(page, "utf8");
function rewrite(pattern, replacement) {
  if (!pattern.test(text)) throw new Error(`${page} has nothing like ${pattern}`);
  text = text.replace(pattern, replacement);
}

rewrite(/^\| Module \|.*\n(\|.*\n)+/m, (table) => table.replace(/^\| `.*/gm, withSizes));
rewrite(/^\| Decode \|.*\n(\|.*\n)+/m, () => execFileSync(process.execPath, [path("bench.mjs"), "", ROUNDS], { encoding: "utf8" }));
rewrite(/^These are from Node .*/m, () => `These are from Node ${process.versions.node} on an ${cpus()[0].model.trim()}.`);
writeFileSync(page, text);
