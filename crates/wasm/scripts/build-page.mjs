// Builds the page into dist/site, which any host can serve as static files. The modules must be built first.
import { cpSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist/site", { recursive: true, force: true });
await build({
  entryPoints: ["page/main.ts", "page/compare-worker.ts"],
  outdir: "dist/site/js",
  bundle: true,
  minify: true,
  format: "esm",
});
for (const file of ["index.html", "style.css"]) cpSync(`page/${file}`, `dist/site/${file}`);
for (const name of ["chain", "baseline"]) cpSync(`dist/wasm/${name}.wasm`, `dist/site/wasm/${name}.wasm`);
// Their licences ask that the notices go with the code.
for (const name of ["@observablehq/plot", "d3"]) {
  cpSync(`node_modules/${name}/LICENSE`, `dist/site/licences/${name.split("/").at(-1)}.txt`);
}
