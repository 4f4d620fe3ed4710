// The package's errors.

/** In the order of `ErrorKind` in Rust, up to the last. */
export const KINDS = [
  "Truncated",
  "Corrupt",
  "Checksum",
  "OutputTooSmall",
  "Value",
  "Config",
  "Deviation",
  "Unsupported",
  "Limit",
  "OutOfMemory",
  "Usage",
  "Changed",
  "Internal",
] as const;

/** What sort of thing went wrong. `Internal` is a trap in WebAssembly, such as memory running out. */
export type ErrorKind = (typeof KINDS)[number];

/** Bad data, bad metadata or a bad argument. The message names the cause and the place. */
export class ZcodecsError extends Error {
  override readonly name = "ZcodecsError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The most bytes that fit one buffer in WebAssembly. */
export const MAX_BYTES = 2 ** 31 - 1;

/** Gives back `value` if it is an integer in the range. WebAssembly would silently wrap any other. */
export function integer(name: string, value: number, min: number, max = MAX_BYTES): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new ZcodecsError("Config", `${name} is ${String(value)}, not an integer from ${min} to ${max}`);
}

/** Gives a `catch` handler that puts a place, such as `chunk c/0`, in front of a `ZcodecsError`'s message. */
export function within(place: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ZcodecsError)) throw error;
    // As in Rust, a comma parts one place from the next.
    const mark = /^(inner chunk|index|block \d)/.test(error.message) ? "," : ":";
    throw new ZcodecsError(error.kind, `${place}${mark} ${error.message}`, "cause" in error ? { cause: error.cause } : {});
  };
}
