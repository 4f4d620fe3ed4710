"""Writes tests/fixtures with c-blosc (through imagecodecs) and c-blosc2 (through python-blosc2).

The data is `ramp` in common/mod.rs. Run: pip install blosc2 imagecodecs && python make_fixtures.py
"""

import struct
from pathlib import Path
from typing import Any

import blosc2
import imagecodecs
import numpy as np
from blosc2 import Codec, Filter, SplitMode

FOLDER = Path(__file__).parent / "fixtures"


def ramp(length: int) -> bytes:
    """Little-endian words whose bytes are noisy, slow, 7 and 0."""
    words = (0x70000 | i // 64 % 256 << 8 | i * i // 7 % 4 for i in range(length // 4 + 1))
    return b"".join(struct.pack("<I", word) for word in words)[:length]


def save(name: str, frame: bytes) -> None:
    (FOLDER / name).write_bytes(frame)


def blosc1(name: str, length: int, cname: str, shuffle: int, typesize: int, blocksize: int = 0) -> None:
    options: dict[str, Any] = {"shuffle": shuffle, "typesize": typesize, "blocksize": blocksize}
    save(f"ramp/c-blosc-{name}", imagecodecs.blosc_encode(ramp(length), 5, compressor=cname, **options))


def chunk(data: bytes, *filters: Filter, **options: Any) -> bytes:
    defaults = {"codec": Codec.ZSTD, "typesize": 4, "blocksize": 2048, "filters_meta": [0] * len(filters)}
    return bytes(blosc2.compress2(data, filters=list(filters), nthreads=1, **defaults | options))


def special(value: Any, kind: blosc2.SpecialValue, typesize: int) -> bytes:
    container = blosc2.SChunk(chunksize=240, cparams={"typesize": typesize})
    container.fill_special(240 // typesize, kind, value)
    return bytes(container.get_chunk(0))


def main() -> None:
    for folder in ("ramp", "special", "refused"):
        (FOLDER / folder).mkdir(parents=True, exist_ok=True)

    for cname in ("blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"):
        blosc1(f"{cname}-shuffle", 4003, cname, 1, 4)
    blosc1("bitshuffle-and-a-last-block-left-alone", 5003, "zstd", 2, 4, 2048)
    blosc1("bitshuffle-with-a-tail", 4099, "lz4", 2, 4)
    blosc1("typesize-20", 4003, "lz4", 1, 20, 1000)
    blosc1("unshuffled", 4003, "zlib", 0, 4)
    blosc1("stored", 100, "lz4", 1, 4)

    data = ramp(5003)
    split = {"splitmode": SplitMode.ALWAYS_SPLIT}
    readable = {
        "runs": chunk(data, Filter.SHUFFLE, codec=Codec.LZ4, **split),
        "blosclz": chunk(data, Filter.SHUFFLE, codec=Codec.BLOSCLZ),
        "zlib": chunk(data, Filter.SHUFFLE, codec=Codec.ZLIB),
        "bitshuffle": chunk(data, Filter.BITSHUFFLE),
        "split-20-ways": chunk(data, Filter.SHUFFLE, typesize=20, **split),
        "shuffle-of-another-size": chunk(data, Filter.SHUFFLE, filters_meta=[12]),
        "both-shuffles": chunk(data, Filter.SHUFFLE, Filter.BITSHUFFLE),
        "delta": chunk(data[:5000], Filter.DELTA),
        "delta-shuffle": chunk(data[:5000], Filter.DELTA, Filter.SHUFFLE),
        "delta-of-3": chunk(data[:4998], Filter.DELTA, Filter.SHUFFLE, typesize=3),
        "delta-of-16": chunk(data[:4992], Filter.DELTA, Filter.BITSHUFFLE, typesize=16),
        "delta-long": chunk(ramp(270000), Filter.DELTA, Filter.SHUFFLE, blocksize=65536),
        "stored": chunk(data[:100], Filter.SHUFFLE, clevel=0),
        "dictionary": chunk(ramp(60000), Filter.SHUFFLE, use_dict=True, blocksize=16384),
    }
    for name, frame in readable.items():
        assert blosc2.decompress2(frame) == ramp(struct.unpack_from("<I", frame, 4)[0]), name
        save(f"ramp/c-blosc2-{name}", frame)

    save("special/zeros", chunk(bytes(240), Filter.SHUFFLE))
    save("special/nan32", special(None, blosc2.SpecialValue.NAN, 4))
    save("special/nan64", special(None, blosc2.SpecialValue.NAN, 8))
    save("special/value", special(b"abc", blosc2.SpecialValue.VALUE, 3))
    save("special/uninitialised", special(None, blosc2.SpecialValue.UNINIT, 4))
    floats = np.full(600, 1 + 2**-2 + 2**-20, "<f4").tobytes()
    save("special/truncated-floats", chunk(floats, Filter.TRUNC_PREC, Filter.SHUFFLE, filters_meta=[10, 0]))
    integers = np.full(600, 0x12345678, "<i4").tobytes()
    save(
        "special/truncated-integers", chunk(integers, Filter.INT_TRUNC, Filter.SHUFFLE, filters_meta=[16, 0])
    )

    save("refused/bytedelta", chunk(data, Filter.SHUFFLE, Filter.BYTEDELTA, filters_meta=[0, 4]))
    save("refused/cframe", blosc2.SChunk(chunksize=100, data=data[:100]).to_cframe())
    grid = blosc2.asarray(
        np.ones((32, 32), "<f4").cumsum(0), cparams={"codec": Codec.ZFP_RATE, "codec_meta": 25}
    )
    save("refused/zfp_rate", grid.schunk.get_chunk(0))


if __name__ == "__main__":
    main()
