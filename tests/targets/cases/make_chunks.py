"""Writes a chunk for each chain of src/chains.rs with other implementations: make_chunks.py FOLDER.

Each sample gets a subfolder, with NAME.values, NAME.encoded and NAME.decoded for each chain.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import imagecodecs
import numcodecs as nc
import numpy as np
import zarr
import zfpy
from zarr import codecs

COLUMNS = 64
# The size of a chunk in bytes, and how much noise it has. The large one spans several blocks and windows.
SAMPLES = {"smooth": (16 << 10, 1.0), "noisy": (16 << 10, 100.0), "large": (288 << 10, 2.0)}

# Gives the encoded chunk, and the values that it decodes to.
Peer = Callable[[np.ndarray], tuple[bytes, np.ndarray]]


def numcodec(codec: Any) -> Peer:
    def run(values: np.ndarray) -> tuple[bytes, np.ndarray]:
        encoded = codec.encode(values.copy())
        return bytes(encoded), nc.compat.ensure_ndarray(codec.decode(encoded))

    return run


def zarr_python(compressors: Any = None, **settings: Any) -> Peer:
    def run(values: np.ndarray) -> tuple[bytes, np.ndarray]:
        store: dict[str, Any] = {}
        array = zarr.create_array(store, data=values, chunks=values.shape, compressors=compressors, **settings)
        return store["c/0/0"].to_bytes(), np.asarray(array[...])

    return run


def lossless(encode: Callable[[np.ndarray], bytes]) -> Peer:
    return lambda values: (bytes(encode(values)), values)


def zfp(**mode: int) -> Peer:
    return lambda values: (
        zfpy.compress_numpy(values, write_header=False, **mode),
        zfpy.decompress_numpy(zfpy.compress_numpy(values, **mode)),
    )


def blosc(cname: str, shuffle: int) -> Peer:
    return numcodec(nc.Blosc(cname, 5, shuffle))


CASES: dict[str, tuple[str, Peer]] = {
    "bytes": ("i2", zarr_python()),
    "bytes_big": ("f8", zarr_python(serializer=codecs.BytesCodec(endian="big"))),
    "zstd_minus_5": ("i2", numcodec(nc.Zstd(-5))),
    "zstd_1": ("i2", numcodec(nc.Zstd(1))),
    "zstd_3": ("i2", numcodec(nc.Zstd(3, checksum=True))),
    "zstd_7": ("i2", numcodec(nc.Zstd(7))),
    "zstd_13": ("i2", numcodec(nc.Zstd(13))),
    "zstd_19": ("i2", numcodec(nc.Zstd(19, checksum=True))),
    "gzip_1": ("i2", numcodec(nc.GZip(1))),
    "gzip_6": ("i2", numcodec(nc.GZip(6))),
    "gzip_9": ("i2", numcodec(nc.GZip(9))),
    "zlib_4": ("i2", numcodec(nc.Zlib(4))),
    "lz4": ("i2", numcodec(nc.LZ4())),
    "blosc_blosclz": ("i2", blosc("blosclz", nc.Blosc.SHUFFLE)),
    "blosc_lz4": ("f4", blosc("lz4", nc.Blosc.BITSHUFFLE)),
    "blosc_lz4hc": ("i4", blosc("lz4hc", nc.Blosc.SHUFFLE)),
    "blosc_snappy": ("i8", lossless(lambda values: imagecodecs.blosc_encode(values, 5, compressor="snappy"))),
    "blosc_zlib": ("i2", blosc("zlib", nc.Blosc.NOSHUFFLE)),
    "blosc_zstd": ("i2", blosc("zstd", nc.Blosc.BITSHUFFLE)),
    "bz2_9": ("i2", numcodec(nc.BZ2(9))),
    "lzma_1": ("i2", numcodec(nc.LZMA(preset=1))),
    "lzma_6": ("i2", numcodec(nc.LZMA(preset=6))),
    "lzw": ("i2", lossless(lambda values: imagecodecs.lzw_encode(values.tobytes()))),
    "tiff_packbits": ("i2", lossless(lambda values: imagecodecs.packbits_encode(values.tobytes()))),
    "lzf": ("i2", lossless(lambda values: imagecodecs.lzf_encode(values.tobytes(), header=True))),
    "lz4h5": ("i2", lossless(lambda values: imagecodecs.lz4h5_encode(values.tobytes()))),
    "aec": ("i2", lossless(lambda values: imagecodecs.aec_encode(values.tobytes(), bitspersample=16, blocksize=32, rsi=128))),
    "szip": ("f4", lossless(lambda values: imagecodecs.szip_encode(values.tobytes(), 169, 8, 32, 64, header=True))),
    "tiff_delta": ("i2", lossless(lambda values: imagecodecs.delta_encode(values).tobytes())),
    "shuffle": ("f4", numcodec(nc.Shuffle(4))),
    # No Python package has `conditional`, `packbits` or `reshape`, so these follow their specifications.
    "conditional": ("i2", lossless(lambda values: b"\1" + bytes(nc.CRC32C(location="end").encode(values)))),
    "packbits": ("?", lossless(lambda values: np.packbits(values, bitorder="little").tobytes())),
    "reshape": ("i2", lossless(lambda values: values.reshape(-1).tobytes())),
    "crc32c": ("i2", zarr_python(compressors=codecs.Crc32cCodec())),
    "numcodecs_crc32c": ("i2", numcodec(nc.CRC32C(location="start"))),
    "crc32": ("i2", numcodec(nc.CRC32())),
    "adler32": ("i2", numcodec(nc.Adler32())),
    "fletcher32": ("i2", numcodec(nc.Fletcher32())),
    "jenkins_lookup3": ("i2", numcodec(nc.JenkinsLookup3())),
    "sharding": ("i2", zarr_python(serializer=codecs.ShardingCodec(chunk_shape=(16, 32)))),
    "pcodec_int": ("i2", numcodec(nc.PCodec(8))),
    "pcodec_float": ("f8", numcodec(nc.PCodec(8))),
    "zfp_reversible": ("i4", zfp()),
    "zfp_rate": ("f4", zfp(rate=10)),
    "zfpy_accuracy": ("f8", numcodec(nc.ZFPY(tolerance=0.01))),
    "vlen_bytes": ("bytes", numcodec(nc.VLenBytes())),
    "vlen_utf8": ("string", numcodec(nc.VLenUTF8())),
    # With one axis, `vlen-ndarray` stores what `vlen-array` does.
    "vlen_ndarray": ("ragged", numcodec(nc.VLenArray("<i2"))),
    "vlen_array": ("ragged", numcodec(nc.VLenArray("<i2"))),
    "categorize": ("string", numcodec(nc.Categorize(["α0", "α1", "α2"], object, "<u2"))),
    "transpose": ("i2", zarr_python(filters=codecs.TransposeCodec(order=(1, 0)))),
    "bitround": ("f4", numcodec(nc.BitRound(7))),
    "scale_offset": ("f4", zarr_python(filters=codecs.ScaleOffset(scale=2.5, offset=10.0))),
    "cast_value": ("f4", zarr_python(filters=codecs.CastValue(data_type="int16"))),
    "astype": ("f8", numcodec(nc.AsType("f4", "f8"))),
    "delta": ("i4", numcodec(nc.Delta("i4"))),
    "fixedscaleoffset": ("f8", numcodec(nc.FixedScaleOffset(100, 10, "f8", "i4"))),
    "quantize": ("f8", numcodec(nc.Quantize(1, "f8", "f4"))),
    "numcodecs_packbits": ("?", numcodec(nc.PackBits())),
}

VARIABLE_ELEMENTS: dict[str, Callable[[int], object]] = {
    "bytes": lambda number: b"\xff%d" % number * (number % 7),
    "string": lambda number: f"α{number % 4}" * (1 + number % 9),
    "ragged": lambda number: np.full(number % 16, number, "<i2"),
}


def signal(kind: str, size: int, noise: float) -> np.ndarray:
    """A wave with noise. Elements of variable length are counted as 16 bytes."""
    count = size // (16 if kind in VARIABLE_ELEMENTS else np.dtype(kind).itemsize)
    wave = 900 * np.sin(np.arange(count) / 80) + np.random.default_rng(1).normal(0, noise, count)
    if kind in VARIABLE_ELEMENTS:
        wave = np.fromiter((VARIABLE_ELEMENTS[kind](int(value)) for value in wave), object)
    else:
        wave = wave > 0 if kind == "?" else wave.astype(kind)
    return wave.reshape(-1, COLUMNS)


def to_bytes(values: np.ndarray) -> bytes:
    if values.dtype != object:
        return values.tobytes()
    elements = (value.encode() if isinstance(value, str) else bytes(value) for value in values.flat)
    return b"".join(bytes([len(element)]) + element for element in elements)


def main() -> None:
    for sample, (size, noise) in SAMPLES.items():
        folder = Path(sys.argv[1], sample)
        folder.mkdir(parents=True, exist_ok=True)
        for name, (kind, peer) in CASES.items():
            values = signal(kind, size, noise)
            encoded, decoded = peer(values)
            (folder / f"{name}.values").write_bytes(to_bytes(values))
            (folder / f"{name}.encoded").write_bytes(encoded)
            (folder / f"{name}.decoded").write_bytes(to_bytes(decoded))


if __name__ == "__main__":
    main()
