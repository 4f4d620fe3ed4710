// The common codecs, as classes with the constructors and methods of numcodecs.js.
import { MAX_BYTES, ZcodecsError, integer } from "./error.js";
import { type Bytes, asBytes } from "./instance.js";
import { owned, run } from "./module.js";

const MIN_INT32 = -(2 ** 31);

/** A codec from bytes to bytes. */
export abstract class BytesCodec {
  readonly kind = "bytes_to_bytes";
  /** The most bytes that `decode` gives. Lower it for data that you do not trust. */
  limit = MAX_BYTES;

  abstract encode(data: Bytes): Promise<Uint8Array>;

  /** Decodes to a new array, or into the start of `out`, which it then returns. */
  abstract decode(data: Bytes, out?: Uint8Array): Promise<Uint8Array>;

  protected limitFor(out?: Uint8Array): number {
    return Math.min(integer("limit", this.limit, 0), out?.byteLength ?? MAX_BYTES);
  }
}

/** Takes a result into `out`, or else into memory of its own. */
export function into(out?: Uint8Array): typeof owned {
  if (!out) return owned;
  return (result) => {
    asBytes(out).set(result);
    return out;
  };
}

/** A codec whose decoder and encoder have small modules. */
abstract class CommonCodec extends BytesCodec {
  protected abstract readonly format: string;
  protected abstract readonly module: "blosc" | "crc32c" | "deflate" | "lz4" | "zstd";

  /** The encoder's arguments, checked. */
  protected abstract settings(): number[];

  async encode(data: Bytes): Promise<Uint8Array> {
    const module = this.module === "crc32c" ? this.module : (`${this.module}-encode` as const);
    return run(module, [`${this.format}_encode`, [asBytes(data)], ...this.settings()], owned);
  }

  async decode(data: Bytes, out?: Uint8Array): Promise<Uint8Array> {
    return run(this.module, [`${this.format}_decode`, [asBytes(data)], this.limitFor(out), 0], into(out));
  }
}

/** Zarr v2 puts an `id` beside the settings. */
type Config<T> = Partial<T> & { id?: string };

export type BloscShuffle = number | "noshuffle" | "shuffle" | "bitshuffle";
const SHUFFLE_NAMES: BloscShuffle[] = ["noshuffle", "shuffle", "bitshuffle"];

export class Blosc extends CommonCodec {
  static readonly codecId = "blosc";
  static readonly COMPRESSORS = ["blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"];
  static readonly NOSHUFFLE = 0;
  static readonly SHUFFLE = 1;
  static readonly BITSHUFFLE = 2;
  static readonly AUTOSHUFFLE = -1;
  protected readonly format = "blosc";
  protected readonly module = "blosc";

  /** The default `typesize` is the one that numcodecs.js always uses. */
  constructor(
    public clevel = 5,
    public cname = "lz4",
    public shuffle: BloscShuffle = Blosc.SHUFFLE,
    public blocksize = 0,
    public typesize = 4,
  ) {
    super();
    this.settings();
  }

  static fromConfig(config: Config<Pick<Blosc, "clevel" | "cname" | "shuffle" | "blocksize" | "typesize">> = {}): Blosc {
    return new Blosc(config.clevel, config.cname, config.shuffle, config.blocksize ?? 0, config.typesize || 4);
  }

  protected settings(): number[] {
    const compressor = Blosc.COMPRESSORS.indexOf(this.cname);
    if (compressor < 0) {
      throw new ZcodecsError("Config", `cname is ${this.cname}, not one of ${Blosc.COMPRESSORS.join(", ")}`);
    }
    const named = SHUFFLE_NAMES.indexOf(this.shuffle);
    const shuffle = named >= 0 ? named : integer("shuffle", this.shuffle as number, -1, 2);
    const automatic = this.typesize === 1 ? Blosc.BITSHUFFLE : Blosc.SHUFFLE;
    return [
      compressor,
      integer("clevel", this.clevel, 0, 9),
      shuffle === Blosc.AUTOSHUFFLE ? automatic : shuffle,
      Math.max(0, integer("blocksize", this.blocksize, MIN_INT32)),
      integer("typesize", this.typesize, 1),
    ];
  }
}

export class Zstd extends CommonCodec {
  static readonly codecId = "zstd";
  static readonly DEFAULT_CLEVEL = 1;
  static readonly MAX_CLEVEL = 22;
  protected readonly format = "zstd";
  protected readonly module = "zstd";

  /** As in Zarr metadata, level 0 means 3, and negative levels are faster than 1. */
  constructor(
    public level: number = Zstd.DEFAULT_CLEVEL,
    public checksum = false,
  ) {
    super();
    this.settings();
  }

  static fromConfig(config: Config<Pick<Zstd, "level" | "checksum">> = {}): Zstd {
    return new Zstd(config.level, config.checksum);
  }

  protected settings(): number[] {
    return [integer("level", this.level, MIN_INT32), this.checksum ? 1 : 0];
  }
}

export class LZ4 extends CommonCodec {
  static readonly codecId = "lz4";
  static readonly DEFAULT_ACCELERATION = 1;
  static readonly max_buffer_size = 0x7e000000;
  readonly max_buffer_size = LZ4.max_buffer_size;
  protected readonly format = "lz4";
  protected readonly module = "lz4";

  constructor(public acceleration: number = LZ4.DEFAULT_ACCELERATION) {
    super();
    this.settings();
  }

  static fromConfig(config: Config<Pick<LZ4, "acceleration">> = {}): LZ4 {
    return new LZ4(config.acceleration);
  }

  protected settings(): number[] {
    return [integer("acceleration", this.acceleration, MIN_INT32)];
  }
}

abstract class Deflate extends CommonCodec {
  /** As in zlib, level -1 means 6. */
  constructor(public level = 1) {
    super();
    this.settings();
  }

  protected settings(): number[] {
    return [this.level === -1 ? 6 : integer("level", this.level, 0, 9)];
  }
}

export class GZip extends Deflate {
  static readonly codecId = "gzip";
  protected readonly format = "gzip";
  protected readonly module = "deflate";

  static fromConfig(config: Config<Pick<GZip, "level">> = {}): GZip {
    return new GZip(config.level);
  }
}

export class Zlib extends Deflate {
  static readonly codecId = "zlib";
  protected readonly format = "zlib";
  protected readonly module = "deflate";

  static fromConfig(config: Config<Pick<Zlib, "level">> = {}): Zlib {
    return new Zlib(config.level);
  }
}

/** Zarr v3's `crc32c`. Decoding verifies it. */
export class Crc32c extends CommonCodec {
  static readonly codecId = "crc32c";
  protected readonly format = "crc32c";
  protected readonly module = "crc32c";

  static fromConfig(): Crc32c {
    return new Crc32c();
  }

  computeEncodedSize(decodedSize: number): number {
    return decodedSize + 4;
  }

  protected settings(): number[] {
    return [];
  }
}
