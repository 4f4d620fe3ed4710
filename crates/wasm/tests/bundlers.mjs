// Ways to serve a folder's main.js to a browser. Each gives the page's URL.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { awkwardServer, properly } from "./awkward-server.mjs";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const MODULE = '<script type="module" src="./main.js"></script>';
const SCRIPT = '<script src="./main.js"></script>';

async function serveFiles(context, folder, html) {
  if (html) writeFileSync(join(folder, "index.html"), html);
  const get = (key) => (existsSync(join(folder, key)) ? readFileSync(join(folder, key)) : undefined);
  const answer = (request) => properly(request, { "Content-Type": TYPES[extname(request.key)] ?? "text/plain" });
  return `${(await awkwardServer(context, { get }, answer)).url}/index.html`;
}

/** These send more than a program uses: source maps, or all modules in one script. */
export const WHOLESALE = ["Vite's dev server", "esbuild"];

export const BUNDLERS = {
  "a plain module": (folder, context) => {
    const imports = { zcodecs: "./node_modules/zcodecs/dist/js/index.js" };
    return serveFiles(context, folder, `<script type="importmap">${JSON.stringify({ imports })}</script>${MODULE}`);
  },

  "Vite's dev server": async (root, context) => {
    writeFileSync(join(root, "index.html"), MODULE);
    const server = await vite.createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
    context.after(() => server.close());
    return (await server.listen()).resolvedUrls.local[0];
  },

  "Vite's build": async (root, context) => {
    writeFileSync(join(root, "index.html"), MODULE);
    await vite.build({ root, logLevel: "error" });
    return serveFiles(context, join(root, "dist"));
  },

  webpack: async (folder, context) => {
    const output = { path: join(folder, "webpack") };
    const stats = await promisify(webpack)({ mode: "production", context: folder, entry: "./main.js", output });
    if (stats.hasErrors()) throw new Error(stats.toString());
    return serveFiles(context, output.path, SCRIPT);
  },

  esbuild: async (folder, context) => {
    await esbuild.build({ entryPoints: [join(folder, "main.js")], bundle: true, outdir: join(folder, "esbuild") });
    return serveFiles(context, join(folder, "esbuild"), SCRIPT);
  },

  "esbuild, splitting": async (folder, context) => {
    const outdir = join(folder, "esbuild-split");
    await esbuild.build({ entryPoints: [join(folder, "main.js")], bundle: true, splitting: true, format: "esm", outdir });
    return serveFiles(context, outdir, MODULE);
  },
};
