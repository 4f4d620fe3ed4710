// Sends requests a few at a time, and again if they fail for a passing reason.

/** A request that has failed for good. */
export class HttpError extends Error {
  override readonly name = "HttpError";

  /** There is no `status` if no response could be read, as without a network or without CORS. */
  constructor(
    url: URL,
    why: string,
    readonly status?: number,
    options?: ErrorOptions,
  ) {
    // The query may hold a token.
    super(`cannot fetch ${url.origin}${url.pathname}: ${why}`, options);
  }
}

/** A response, with all of its body. */
export interface Answer {
  status: number;
  headers: Headers;
  bytes: Uint8Array;
}

/** A timeout, too many requests, and a server's or a gateway's passing trouble (RFC 9110, 15.5.9 and 15.6; RFC 6585). */
const TRANSIENT = [408, 429, 500, 502, 503, 504];
/** The first wait, in milliseconds, which then doubles. Three waits outlast a dropped connection within two seconds. */
const FIRST_WAIT = 250;
/** Longer than this, a wait looks like a hang, whatever `Retry-After` asks for. */
const LONGEST_WAIT = 30_000;

function sleep(millis: number, signal?: AbortSignal | null): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, millis);
    signal?.addEventListener("abort", wake);
  });
}

export class HttpClient {
  readonly #retries: number;
  readonly #waiting: (() => void)[] = [];
  #free: number;

  constructor(concurrency: number, retries: number) {
    this.#free = concurrency;
    this.#retries = retries;
  }

  /** A trial is not repeated if no response comes, since that is how a browser shows a refusal. */
  async send(url: URL, init: RequestInit, isTrial = false): Promise<Answer> {
    for (let attempt = 0; ; attempt++) {
      const isLast = attempt === this.#retries;
      const answer = await this.#sendOnce(url, init).catch((cause: unknown) => {
        init.signal?.throwIfAborted();
        if (isLast || isTrial) throw new HttpError(url, String(cause), undefined, { cause });
      });
      if (answer && (isLast || !TRANSIENT.includes(answer.status))) return answer;
      // Chance keeps the requests that failed together from coming back together.
      const backoff = FIRST_WAIT * 2 ** attempt * (1 - Math.random() / 2);
      const asked = 1000 * Number(answer?.headers.get("Retry-After"));
      await sleep(Math.min(asked || backoff, LONGEST_WAIT), init.signal);
    }
  }

  async #sendOnce(url: URL, init: RequestInit): Promise<Answer> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const response = await fetch(url, init);
      return { status: response.status, headers: response.headers, bytes: new Uint8Array(await response.arrayBuffer()) };
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}
