// A store over HTTP, which takes from a response only what is beyond doubt.
import { integer } from "./error.js";
import { type Answer, HttpClient, HttpError } from "./http-client.js";
import { type ByteRange, type Reply, type RequestOptions, type Store, boundsOf } from "./stores.js";

/** All but its own members go to every `fetch`: `headers`, `credentials`, `signal` and the rest. */
export interface HttpOptions extends RequestInit {
  /** What means that a key is not stored, beside the status 404: other statuses, or a page of HTML. */
  absent?: (number | "html")[];
  /** The most requests that are under way at once. The default is 32. */
  concurrency?: number;
  /** How often a request is repeated after a failure that may pass. The default is 3. */
  retries?: number;
}

type Send = (range?: string, method?: string, isTrial?: boolean) => Promise<Answer>;

/** How servers refuse a range that they do not understand, or that lies past the end. */
const RANGE_REFUSED = [400, 405, 416, 501];
/** Dates, and the ETags that are made of them, count seconds. The margin is for clocks that differ (RFC 7232, 2.2.2). */
const SETTLED_MILLIS = 60_000;

function isSuccess({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

function isLabelledHtml({ headers }: Answer): boolean {
  return /^\s*text\/html/i.test(headers.get("Content-Type") ?? "");
}

/** Some servers label whatever they do not know as HTML, so the body must also start with a tag. */
function isPage(answer: Answer): boolean {
  const start = new TextDecoder().decode(answer.bytes.subarray(0, 1024));
  return isLabelledHtml(answer) && /^\s*<(!doctype|!--|\?xml|[a-z][a-z1-6]*[\s>])/i.test(start);
}

function versionOf({ headers }: Answer): Pick<Reply, "version" | "isVersionWeak"> {
  const modified = headers.get("Last-Modified");
  // A proxy weakens the ETag of a body that it compresses, and leaves that of a range.
  const version = headers.get("ETag")?.replace(/^W\//, "") ?? modified ?? undefined;
  return { version, isVersionWeak: Date.now() - Date.parse(modified ?? "") < SETTLED_MILLIS };
}

/** What the answer holds of `range`, or of the whole object. Nothing, if that is in doubt. */
function contentOf({ status, headers, bytes }: Answer, range?: ByteRange): Reply | undefined {
  const wanted = !range ? -1 : "offset" in range ? range.length : range.suffixLength;
  const stated = headers.get("Content-Range");
  if (stated === null && status !== 206) {
    // A server may ignore the range and send everything, or send just the range and fail to say so.
    return bytes.length > wanted ? { bytes, size: bytes.length } : undefined;
  }
  const [, first, last, size] = (/^bytes[ =](\d+)-(\d+)\/(\d+|\*)$/i.exec(stated ?? "") ?? []).map(Number);
  if (stated !== null && last + 1 - first !== bytes.length) return undefined;
  if (size >= 0) {
    const [start, end] = range ? boundsOf(range, size) : [0, size];
    const covers = first <= start && Math.min(end, size) <= last + 1;
    return covers ? { bytes: bytes.subarray(start - first, end - first), size } : undefined;
  }
  // Across origins the header is hidden, unless the server exposes it.
  const isElsewhere = range && "offset" in range && stated !== null && first !== range.offset;
  return bytes.length === wanted && !isElsewhere ? { bytes } : undefined;
}

/** An array or a group below a URL. Parts of shards are fetched with `Range` headers. */
export class HttpStore implements Store {
  readonly #base: URL;
  readonly #init: RequestInit;
  readonly #absent: (number | "html")[];
  readonly #client: HttpClient;
  /** Whether to send suffix ranges as they are. It is unknown until the server has answered one. */
  #asksForSuffixes?: boolean;

  /** The query of `url` goes with every request. */
  constructor(url: string | URL, { absent = [], concurrency = 32, retries = 3, ...init }: HttpOptions = {}) {
    this.#base = new URL(url, globalThis.location?.href);
    this.#init = init;
    this.#absent = [404, ...absent];
    this.#client = new HttpClient(integer("concurrency", concurrency, 1), integer("retries", retries, 0));
  }

  async get(key: `/${string}`, options?: RequestOptions): Promise<Uint8Array | undefined> {
    return (await this.request(key, undefined, options))?.bytes;
  }

  async getRange(key: `/${string}`, range: ByteRange, options?: RequestOptions): Promise<Uint8Array | undefined> {
    const reply = await this.request(key, range, options);
    if (!reply || reply.size !== reply.bytes.length) return reply?.bytes;
    return reply.bytes.slice(...boundsOf(range, reply.size));
  }

  /** The reply has the range, or else the whole object. */
  async request(key: `/${string}`, range?: ByteRange, options: RequestOptions = {}): Promise<Reply | undefined> {
    const url = new URL(this.#base);
    url.pathname = url.pathname.replace(/\/$/, "") + key.replaceAll(/[%\\]/g, encodeURIComponent);
    const signals = [this.#init.signal, options.signal].filter((signal) => !!signal);
    const signal = signals.length > 1 ? AbortSignal.any(signals) : signals[0];
    const send: Send = (span, method, isTrial) => {
      const headers = new Headers(this.#init.headers);
      if (span) headers.set("Range", `bytes=${span}`);
      return this.#client.send(url, { ...this.#init, ...(method && { method }), headers, signal }, isTrial);
    };

    const part = range && (await this.#sendRange(send, range));
    const isSettled = part && !RANGE_REFUSED.includes(part.status) && !isSuccess(part);
    let content = part && isSuccess(part) ? contentOf(part, range) : undefined;
    // A part of a page cannot be told from a part of a chunk.
    if (part && isLabelledHtml(part) && content?.size !== part.bytes.length) content = undefined;
    const answer = part && (isSettled || content) ? part : await send();

    const outcome = isSuccess(answer) && isPage(answer) ? "html" : answer.status;
    if (this.#absent.includes(outcome)) return undefined;
    const hint = `. If the server answers so for a key that is not stored, give HttpStore the option absent: `;
    if (outcome === "html") throw new HttpError(url, `the answer is a page of HTML${hint}["html"]`, answer.status);
    if (!isSuccess(answer)) throw new HttpError(url, `HTTP ${outcome}${outcome === 403 ? `${hint}[403]` : ""}`, outcome);
    content ??= contentOf(answer);
    if (!content) throw new HttpError(url, "the answer holds only a part of the object", outcome);
    return { ...content, ...versionOf(answer) };
  }

  /** Gives nothing if the range cannot be asked for. */
  async #sendRange(send: Send, range: ByteRange): Promise<Answer | undefined> {
    if ("offset" in range) return send(`${range.offset}-${range.offset + range.length - 1}`);
    const unanswered = (error: unknown): undefined => {
      if (!(error instanceof HttpError)) throw error;
    };
    if (this.#asksForSuffixes) return send(`-${range.suffixLength}`);
    if (this.#asksForSuffixes === undefined) {
      // Across origins a suffix needs a preflight, which a span does not (Fetch, "CORS-safelisted request-header").
      const answer = await send(`-${range.suffixLength}`, undefined, true).catch(unanswered);
      if (answer?.status === 206) this.#asksForSuffixes = true;
      // This server has ranges, but has sent everything. Later shards are spared that.
      if (answer?.status === 200 && answer.headers.get("Accept-Ranges") === "bytes") this.#asksForSuffixes ??= false;
      if (answer && answer.status < 500 && !RANGE_REFUSED.includes(answer.status)) return answer;
    }
    const head = await send(undefined, "HEAD", true).catch(unanswered);
    if (head?.status === 404) return head;
    const size = head?.status === 200 && Number(head.headers.get("Content-Length"));
    if (!size) return undefined;
    // With an open end, the answer's length shows if the object has just been replaced by a longer one.
    const answer = await send(`${Math.max(0, size - range.suffixLength)}-`);
    // If spans are ignored too, nothing is gained by asking for the size.
    if (isSuccess(answer)) this.#asksForSuffixes = answer.status === 200;
    return answer;
  }
}
