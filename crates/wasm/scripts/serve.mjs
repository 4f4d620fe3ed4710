// Serves folders on loopback, with byte ranges.
// Usage: node scripts/serve.mjs [FOLDER] [--port PORT]    FOLDER's arrays then lie below /data/.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };
const PACKAGE = fileURLToPath(new URL("..", import.meta.url));

/** Returns the server's URL, a log of its replies, and the way to stop it. */
export async function serve(data, port = 0) {
  const folders = new Map(Object.entries({ page: join(PACKAGE, "dist/site"), dist: join(PACKAGE, "dist"), data }));
  const log = [];
  const server = createServer(async (request, response) => {
    let path, file;
    try {
      path = normalize(decodeURIComponent(request.url.split("?")[0]));
      const [, first, ...rest] = path.split(/[/\\]/);
      file = await readFile(join(folders.get(first), ...rest));
    } catch {
      return response.writeHead(404).end();
    }
    const [range, first, last] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
    const start = !range ? 0 : first ? Number(first) : Math.max(0, file.length - Number(last));
    const body = file.subarray(start, first && last ? Number(last) + 1 : undefined);
    log.push({ path, range, length: body.length });
    response.setHeader(
      "Content-Type",
      (!path.startsWith("/data") && TYPES[extname(path)]) || "application/octet-stream",
    );
    if (!range) return response.end(body);
    if (body.length === 0) return response.writeHead(416).end();
    response.writeHead(206, { "Content-Range": `bytes ${start}-${start + body.length - 1}/${file.length}` }).end(body);
  });
  // A client in this process that has been busy would not see that its idle connection had been closed.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, log, close };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    const options = { port: { type: "string", default: "8000" } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const { url } = await serve(positionals[0], Number(values.port));
    console.log(`${url}/page/index.html${positionals[0] ? "#url=/data/" : ""}`);
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run page -- [FOLDER] [--port PORT]`);
    process.exitCode = 2;
  }
}
