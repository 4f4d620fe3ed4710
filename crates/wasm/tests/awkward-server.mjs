// A server on loopback whose answers a test decides.
import { createServer } from "node:http";

/** What a proper server answers for `file`. */
export function properly({ file, range }, headers = {}) {
  if (!file) return { status: 404 };
  if (!range) return { status: 200, headers, body: file };
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(range);
  const start = first ? Number(first) : Math.max(0, file.length - Number(last));
  const body = file.subarray(start, first && last ? Number(last) + 1 : undefined);
  if (body.length === 0) return { status: 416 };
  const stated = `bytes ${start}-${start + body.length - 1}/${file.length}`;
  return { status: 206, headers: { ...headers, "Content-Range": stated }, body };
}

/** Serves `store` until the test ends. An answer that is `cut` loses its connection halfway through the body. */
export async function awkwardServer(context, store, answer) {
  const log = [];
  const server = createServer(async ({ url, method, headers: sent }, response) => {
    const [key, query] = url.split("?");
    const request = { key, query, method, headers: sent, range: sent.range, file: store.get(key) };
    log.push(request);
    const { status, headers, body = Buffer.alloc(0), cut } = await answer(request);
    request.length = method === "HEAD" ? 0 : body.length;
    response.writeHead(status, { ...headers, "Content-Length": body.length });
    if (cut) response.write(body.subarray(0, body.length / 2), () => response.destroy());
    else response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, log };
}
