// One stored object while it is read in parts. It sees to it that all of them are of one version, as `ChunkRead` does in
// Rust: docs/arrays.md has the rules.
import { ZcodecsError } from "../error.js";
import { asBytes } from "../instance.js";
import { type ByteRange, type Reply, boundsOf } from "../stores.js";

/** `Coalescing::REMOTE`, which derives them. */
export const MAX_GAP = 1 << 20;
const MAX_LENGTH = 16 << 20;

/** Thrown when a reply is of another version than the earlier ones, so that the read starts again. */
export class Replaced extends Error {}

/** What tells one version of an object from another. */
export type Identity = Pick<Reply, "size" | "version">;

/** Bytes that are wanted, and what to do with them. */
export interface Piece {
  offset: number;
  length: number;
  use(bytes: Uint8Array): Promise<void>;
}

/** Joins pieces that lie close together into requests. */
export function coalesce(pieces: Piece[]): { offset: number; length: number; pieces: Piece[] }[] {
  const requests: ReturnType<typeof coalesce> = [];
  for (const piece of pieces.sort((a, b) => a.offset - b.offset)) {
    const [last, { offset, length }] = [requests.at(-1), piece];
    if (last && offset <= last.offset + last.length + MAX_GAP && offset + length - last.offset <= MAX_LENGTH) {
      last.length = Math.max(last.length, offset + length - last.offset);
      last.pieces.push(piece);
    } else {
      requests.push({ offset, length, pieces: [piece] });
    }
  }
  return requests;
}

export class Stored {
  identity: Identity = {};
  /** It is `assumed` while a kept index is in use that no reply has confirmed. */
  state: "unknown" | "assumed" | "stored" | "replaced" = "unknown";
  /** Whether the store's versions would show that a kept index is stale. */
  isVersioned = true;
  /** All of the object, once a reply has brought that. */
  whole?: Uint8Array;

  constructor(readonly fetch: (range?: ByteRange) => Promise<Reply | undefined>) {}

  /** Work that was under way when the object was found replaced must go no further. */
  checkCurrent(): void {
    if (this.state === "replaced") throw new Replaced();
  }

  /** Gives nothing if there is no such object. The bytes are fewer than `range` only if the object ends sooner. */
  async get(range?: ByteRange): Promise<Uint8Array | undefined> {
    this.checkCurrent();
    if (!this.whole) {
      const reply = await this.fetch(range);
      if (!reply && this.state === "unknown") return undefined;
      if (!reply && this.state === "stored") throw new ZcodecsError("Changed", "was deleted between two requests");
      const differs = (fact: keyof Identity): boolean =>
        (reply?.[fact] ?? this.identity[fact]) !== (this.identity[fact] ?? reply?.[fact]);
      if (!reply || differs("size") || differs("version")) this.state = "replaced";
      this.checkCurrent();
      const part = this.#accept(reply as Reply, range);
      if (part) return part;
    }
    const whole = this.whole as Uint8Array;
    return range ? whole.subarray(...boundsOf(range, whole.length)) : whole;
  }

  /** Gives the bytes, unless they are the whole object. */
  #accept({ bytes, size, version, isVersionWeak }: Reply, range?: ByteRange): Uint8Array | undefined {
    this.state = "stored";
    this.identity = { size: size ?? this.identity.size, version: version ?? this.identity.version };
    this.isVersioned &&= typeof version === "string" && !isVersionWeak;
    if (bytes.length === size || (!range && size === undefined)) return void (this.whole = asBytes(bytes));
    const [start, end] = range ? boundsOf(range, size ?? Number.MAX_SAFE_INTEGER) : [0, size as number];
    const expected = Math.max(0, Math.min(end, size ?? end) - start);
    if (bytes.length === expected || (bytes.length < expected && size === undefined)) return asBytes(bytes);
    const kind = bytes.length < expected ? "Truncated" : "Usage";
    throw new ZcodecsError(
      kind,
      `the reply for ${JSON.stringify(range ?? "all")} has ${bytes.length} bytes instead of ${expected}`,
    );
  }
}
