// Workers that run WebAssembly for this thread. They are made from a string and are handed compiled modules, so no
// bundler has to know of them, and they download nothing.
import { ZcodecsError, integer } from "./error.js";
import type { Module } from "./instance.js";
import { DEFAULTS, type Session, type Workers } from "./module.js";
import source from "./worker-source.js";
import type { Answer, Order } from "./worker.js";

/** The default's bound. Each worker keeps its own buffers, and past this the copies on the page's thread set the speed. */
const MOST_BY_DEFAULT = 8;

interface Thread {
  postMessage(order: Order, transfer: ArrayBuffer[]): void;
  terminate(): unknown;
  /** In Node these say whether the worker keeps the process alive. */
  ref?(): void;
  unref?(): void;
}

let sourceUrl: string | undefined;

function start(answered: (answer: Answer) => void, failed: (cause: unknown) => void): Thread {
  if (!globalThis.Worker) {
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    return new Worker(source, { eval: true }).on("message", answered).on("error", failed);
  }
  sourceUrl ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(sourceUrl, { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Answer>) => answered(data);
  worker.onerror = failed;
  return worker;
}

class Helper {
  sessions = 0;
  failure?: ZcodecsError;
  readonly #modules: Module[] = [];
  readonly #waiting: ((answer: Answer) => void)[] = [];
  readonly #thread = start(
    (answer) => this.#waiting.shift()?.(answer),
    (cause) => {
      const message = "a worker has failed. A Content-Security-Policy must allow `worker-src blob:`";
      const failure = (this.failure = new ZcodecsError("Internal", message, { cause }));
      for (const settle of this.#waiting.splice(0)) settle(failure);
    },
  );

  open(module: Module, session: number, ended: () => void): Session {
    const isNew = !this.#modules.includes(module);
    const order = { session, module: isNew ? this.#modules.push(module) - 1 : this.#modules.indexOf(module) };
    if (isNew) this.#thread.postMessage({ ...order, compiled: module.compiled }, []);
    this.sessions++;
    this.#thread.ref?.();
    return {
      call: async (operation, parts, ...numbers) => {
        if (this.failure) throw this.failure;
        // Copies, since a message would take all of the buffer that a view lies in.
        const copies = parts.map((part) => new Uint8Array(part));
        this.#thread.postMessage(
          { ...order, call: [operation, copies, ...numbers] },
          copies.map(({ buffer }) => buffer),
        );
        const answer = await new Promise<Answer>((resolve) => this.#waiting.push(resolve));
        if (ArrayBuffer.isView(answer)) return answer;
        throw this.failure ?? new ZcodecsError(answer.kind, answer.message);
      },
      end: () => {
        this.#thread.postMessage(order, []);
        if (--this.sessions === 0) this.#thread.unref?.();
        ended();
      },
    };
  }

  stopIfIdle(): void {
    if (this.sessions === 0) this.#thread.terminate();
  }
}

class Pool implements Workers {
  #helpers: Helper[] = [];
  #sessions = 0;
  #isClosed = false;

  constructor(readonly count: number) {}

  session(module: Module): Session {
    this.#helpers = this.#helpers.filter(({ failure }) => !failure).sort((a, b) => a.sessions - b.sessions);
    if (this.#helpers[0]?.sessions !== 0 && this.#helpers.length < this.count) this.#helpers.unshift(new Helper());
    const [helper] = this.#helpers;
    return helper.open(module, this.#sessions++, () => (this.#isClosed || helper.failure) && helper.stopIfIdle());
  }

  close(): void {
    this.#isClosed = true;
    for (const helper of this.#helpers) helper.stopIfIdle();
  }
}

/**
 * From now on, reads and the codecs' async methods run in up to `count` workers, which start when they are needed.
 * The default leaves one core to this thread. A count of 0 stops the workers, once their work is done.
 */
export function useWorkers(count?: number): void {
  const cores = globalThis.navigator?.hardwareConcurrency ?? process.getBuiltinModule("node:os").availableParallelism();
  const wanted = integer("count", count ?? Math.max(1, Math.min(cores - 1, MOST_BY_DEFAULT)), 0);
  DEFAULTS.workers?.close();
  DEFAULTS.workers = wanted > 0 ? new Pool(wanted) : undefined;
}
