// Finishes what tsc has written to dist/js.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
// Comments would be a third of what a page without a bundler downloads. tsc cannot drop them and keep those of the types.
await build({ entryPoints: ["dist/js/**/*.js"], outdir: "dist/js", allowOverwrite: true });

// The text that js/pool.ts starts its workers from.
const { outputFiles } = await build({ entryPoints: ["dist/js/worker.js"], bundle: true, minify: true, write: false });
writeFileSync("dist/js/worker-source.js", `export default ${JSON.stringify(outputFiles[0].text)};\n`);
