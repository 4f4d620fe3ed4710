// Builds the page into dist/site, which any host can serve as static files. The package must be built first.
import { cpSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import "./collect-licences.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist/site", { recursive: true, force: true });
await build({
  entryPoints: ["dist/page/main.js", "dist/page/compare-worker.js"],
  outdir: "dist/site/js",
  bundle: true,
  minify: true,
  format: "esm",
});
for (const file of ["index.html", "style.css"]) cpSync(`page/${file}`, `dist/site/${file}`);
cpSync("dist/wasm", "dist/site/wasm", { recursive: true, filter: (path) => !path.endsWith(".js") });
// Their licences ask that the notices go with the code.
for (const name of ["APACHE", "MIT", "THIRD-PARTY"]) cpSync(`dist/LICENSE-${name}`, `dist/site/licences/zcodecs-${name}.txt`);
for (const name of ["@observablehq/plot", "d3"]) {
  cpSync(`node_modules/${name}/LICENSE`, `dist/site/licences/${name.split("/").at(-1)}.txt`);
}
