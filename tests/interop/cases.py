"""The cases, by group. Each group is a function of a random generator."""

import gzip
import io
import itertools
import json
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import blosc2
import google_crc32c
import imagecodecs
import ml_dtypes
import numpy as np
import zfpy
from build import (
    BIG,
    CRC32C,
    LITTLE,
    Case,
    Damaged,
    Foreign,
    Invalid,
    Json,
    blosc,
    codec,
    numcodec,
    objects,
    shard,
    v2,
    v3,
    wave,
    zstd,
)  # fmt: skip
from numcodecs import Blosc, Fletcher32, Shuffle, get_codec
from peers import TENSORSTORE, ZARRS

Cases = Iterator[Case | Foreign | Damaged | Invalid]
Rng = np.random.Generator

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
CORE_TYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]
SHAPE, CHUNKS = (70, 45), (32, 24)
ROUNDINGS = ["nearest-even", "towards-zero", "towards-positive", "towards-negative", "nearest-away"]
WORDS = ["", "a", "Zürich", "東京", "naïve café", "🙂" * 9, "x" * 300]


def zero(data_type: str) -> Json:
    return False if data_type == "bool" else [0, 0] if data_type.startswith("complex") else 0


def flip(position: int) -> Callable[[bytes], bytes]:
    def damage(chunk: bytes) -> bytes:
        damaged = bytearray(chunk)
        damaged[position] ^= 0x10
        return bytes(damaged)

    return damage


def constant(chunk: bytes) -> Callable[[bytes], bytes]:
    return lambda _: chunk


def core(rng: Rng) -> Cases:
    """bytes, transpose, crc32c, zstd, sharding_indexed; fill values and chunk keys."""
    for name, endian in itertools.product(CORE_TYPES, (LITTLE, BIG)):
        label = f"bytes-{name}-{endian['configuration']['endian']}"
        yield Case(label, v3(name, SHAPE, CHUNKS, [endian], zero(name)), wave(rng, name, SHAPE))
    yield Case("bare-names", v3("uint8", SHAPE, CHUNKS, ["bytes", "crc32c"]), wave(rng, "u1", SHAPE), ZARRS)
    yield Case("scalar", v3("float64", (), (), [LITTLE, zstd()]), np.array(2.5))
    yield Case("no-elements", v3("int32", (0, 4), (2, 2), [LITTLE, zstd()]), np.zeros((0, 4), "i4"))
    for keys in (codec("default", separator="."), codec("v2", separator="."), codec("v2", separator="/")):
        label = f"keys-{keys['name']}-{'dot' if keys['configuration']['separator'] == '.' else 'slash'}"
        yield Case(label, v3("int16", SHAPE, CHUNKS, [LITTLE], chunk_key_encoding=keys), wave(rng, "i2", SHAPE))
    for fill, bits in (("NaN", 0x7FC00000), ("-Infinity", 0xFF800000), ("0x7fc00123", 0x7FC00123), (-0.0, 1 << 31)):
        data = wave(rng, "f4", SHAPE)
        data.view("u4")[:64] = bits
        yield Case(f"fill-{fill}", v3("float32", SHAPE, CHUNKS, [LITTLE, zstd()], fill), data, TENSORSTORE)
    data = wave(rng, "u8", SHAPE)
    data[:32] = 2**64 - 1
    yield Case("fill-uint64-max", v3("uint64", SHAPE, CHUNKS, [LITTLE], 2**64 - 1), data)

    cube, part = (13, 21, 34), (8, 16, 20)
    for order, name in zip(itertools.permutations(range(3)), itertools.cycle(["uint8", "int16", "complex128"])):
        chain = [codec("transpose", order=order), BIG, CRC32C]
        yield Case(f"transpose-{''.join(map(str, order))}", v3(name, cube, part, chain, zero(name)), wave(rng, name, cube))

    long = (300_000,)
    for level in (-131072, -8, -1, 0, 1, 2, 3, 4, 9, 19, 22):
        yield Case(f"zstd-{level}", v3("uint16", long, long, [LITTLE, zstd(level, level % 2 == 1)]), wave(rng, "u2", long, 900))
    yield Case("zstd-no-checksum-key", v3("int32", SHAPE, CHUNKS, [LITTLE, codec("zstd", level=3)]), wave(rng, "i4", SHAPE))
    yield Case("zstd-noise", v3("uint8", long, long, [LITTLE, zstd(3)]), rng.integers(0, 256, long, "u1"))
    yield Case("zstd-constant", v3("uint8", long, long, [LITTLE, zstd(3)]), np.full(long, 7, "u1"))
    yield Case("zstd-twice", v3("int32", SHAPE, CHUNKS, [LITTLE, zstd(1), CRC32C, zstd(1)]), wave(rng, "i4", SHAPE))

    one, data = v3("int32", (1000,), (1000,), [LITTLE, zstd()]), wave(rng, "i4", (1000,))
    frame, skippable = imagecodecs.zstd_encode, struct.pack("<II", 0x184D2A53, 3) + b"abc"
    yield Foreign("zstd-two-frames", one, data, lambda b: frame(b[:1001]) + frame(b[1001:]))
    yield Foreign("zstd-skippable", one, data, lambda b: skippable + frame(b) + skippable)
    unsized_header = bytes.fromhex("28b52ffd0058")
    yield Foreign("zstd-no-size", one, data, lambda b: unsized_header + (len(b) << 3 | 1).to_bytes(3, "little") + b)
    yield Damaged("zstd-cut-short", one, data, lambda chunk: chunk[:-5])
    yield Damaged("zstd-too-few-bytes", one, data, lambda _: frame(bytes(3996)))
    yield Damaged("zstd-too-many-bytes", one, data, lambda _: frame(bytes(1 << 24)))
    yield Damaged("zstd-checksum", v3("int32", (1000,), (1000,), [LITTLE, zstd(1, True)]), data, flip(-1))
    yield Damaged("crc32c-payload", v3("int32", (1000,), (1000,), [LITTLE, CRC32C]), data, flip(9))
    yield Damaged("empty-file", one, data, lambda _: b"")

    sparse = wave(rng, "f4", SHAPE)
    sparse[8:40] = 0
    shards = {
        "end": [shard((8, 12), [LITTLE, zstd()])],
        "start": [shard((8, 12), [LITTLE, zstd()], index_location="start")],
        "plain-index": [shard((8, 12), [LITTLE], [LITTLE])],
        "big-index": [shard((8, 12), [BIG, CRC32C], [BIG, CRC32C])],
        "transposed-index": [shard((8, 12), [LITTLE], [codec("transpose", order=(2, 0, 1)), LITTLE])],
        "nested": [shard((16, 12), [shard((4, 6), [LITTLE, zstd(1)], index_location="start")])],
        "transpose-inside": [shard((8, 12), [codec("transpose", order=(1, 0)), LITTLE, zstd()])],
        "transpose-outside": [codec("transpose", order=(1, 0)), shard((12, 8), [LITTLE, zstd()])],
    }
    for label, chain in shards.items():
        yield Case(f"shard-{label}", v3("float32", SHAPE, CHUNKS, chain), sparse, TENSORSTORE)
    yield Case("shard-compressed", v3("float32", SHAPE, CHUNKS, [shard((8, 12), [LITTLE]), zstd()]), sparse)

    def indexed(body: bytes, *entries: int) -> bytes:
        index = struct.pack(f"<{len(entries)}Q", *entries)
        return body + index + struct.pack("<I", google_crc32c.value(index))

    halves, data = v3("uint8", (8,), (8,), [shard((4,), [LITTLE])]), np.arange(1, 9, dtype="u1")
    yield Foreign("shard-reordered-with-gaps", halves, data, lambda b: indexed(b"??" + b[4:] + b"?" + b[:4], 7, 4, 2, 4))
    yield Foreign("shard-shared-bytes", halves, np.tile(data[:4], 2), lambda b: indexed(b[:4], 0, 4, 0, 4))
    yield Damaged("shard-range-past-end", halves, data, lambda _: indexed(bytes(8), 0, 4, 400, 4))
    yield Damaged("shard-range-wraps", halves, data, lambda _: indexed(bytes(8), 0, 4, 2**64 - 2, 4))
    yield Damaged("shard-index-checksum", halves, data, flip(-2))


def compressors(rng: Rng) -> Cases:
    """blosc with its six compressors, gzip, zlib and lz4."""
    odd = (100_003,)
    cnames = ("blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd")
    for cname, shuffle, name in itertools.product(cnames, ("noshuffle", "shuffle", "bitshuffle"), ("uint16", "float64")):
        chain = [LITTLE, blosc(cname, shuffle, np.dtype(name).itemsize)]
        yield Case(f"blosc-{cname}-{shuffle}-{name}", v3(name, odd, odd, chain), wave(rng, name, odd, 900), TENSORSTORE)
    for typesize, shuffle in itertools.product((1, 3, 7, 12, 16, 17, 255), ("shuffle", "bitshuffle")):
        chain = [LITTLE, blosc("lz4", shuffle, typesize)]
        yield Case(f"blosc-typesize-{typesize}-{shuffle}", v3("uint8", odd, odd, chain), wave(rng, "u1", odd), TENSORSTORE)
    for clevel, blocksize in ((0, 0), (1, 0), (9, 0), (5, 128), (5, 1001), (5, 1 << 24)):
        chain = [LITTLE, blosc("zstd", "bitshuffle", 4, clevel, blocksize)]
        yield Case(f"blosc-clevel-{clevel}-block-{blocksize}", v3("int32", odd, odd, chain), wave(rng, "i4", odd))
    yield Case("blosc-tiny", v3("int32", (3,), (3,), [LITTLE, blosc()]), wave(rng, "i4", (3,)))
    yield Case("blosc-noise", v3("uint32", odd, odd, [LITTLE, blosc()]), rng.integers(0, 2**32, odd, "u4"))
    yield Case("blosc-in-shard", v3("float32", SHAPE, CHUNKS, [shard((16, 12), [LITTLE, blosc()])]), wave(rng, "f4", SHAPE))

    one, data = v3("int32", odd, odd, [LITTLE, blosc()]), wave(rng, "i4", odd)
    for cname, kind in itertools.product(("BLOSCLZ", "LZ4", "ZSTD"), ("SHUFFLE", "BITSHUFFLE")):
        options = {"typesize": 4, "codec": blosc2.Codec[cname], "filters": [blosc2.Filter[kind]], "filters_meta": [0]}
        yield Foreign(f"blosc2-{cname}-{kind}".lower(), one, data, lambda b, o=options: blosc2.compress2(b, **o))
    yield Foreign("blosc2-zeros", one, np.zeros(odd, "i4"), lambda b: blosc2.compress2(b, typesize=4))
    yield Damaged("blosc-cut-short", one, data, lambda chunk: chunk[:-20])
    yield Damaged("blosc-claims-2-gib", one, data, lambda chunk: chunk[:4] + struct.pack("<I", 2**31 - 64) + chunk[8:])
    yield Damaged("blosc-block-size-0", one, data, lambda chunk: chunk[:8] + bytes(4) + chunk[12:])

    for level in range(10):
        yield Case(f"gzip-{level}", v3("uint16", odd, odd, [LITTLE, codec("gzip", level=level)]), wave(rng, "u2", odd, 900))
    one = v3("int32", odd, odd, [LITTLE, codec("gzip", level=5)])

    def named(raw: bytes) -> bytes:
        buffer = io.BytesIO()
        with gzip.GzipFile("chunk.bin", "wb", fileobj=buffer) as file:
            file.write(raw)
        return buffer.getvalue()

    yield Foreign("gzip-file-name", one, data, named)
    yield Foreign("gzip-two-members", one, data, lambda b: gzip.compress(b[:777]) + gzip.compress(b[777:]))
    yield Foreign("gzip-libdeflate-12", one, data, lambda b: imagecodecs.gzip_encode(b, level=12))
    yield Damaged("gzip-checksum", one, data, flip(-6))
    yield Damaged("gzip-cut-short", one, data, lambda chunk: chunk[:-3])
    for name, config in (("zlib", {"level": 1}), ("zlib", {"level": 9}), ("lz4", {}), ("lz4", {"acceleration": 20})):
        label = "-".join(map(str, (name, *config.values())))
        yield Case(label, v3("int32", odd, odd, [LITTLE, numcodec(name, **config)]), data)


def arrays(rng: Rng) -> Cases:
    """Array filters, variable-length elements and the extension data types."""
    for name, keepbits in (("float16", 3), ("float32", 1), ("float32", 10), ("float32", 23), ("float64", 20), ("uint16", 3)):
        chain = [codec("bitround", keepbits=keepbits), LITTLE]
        yield Case(f"bitround-{name}-{keepbits}", v3(name, SHAPE, CHUNKS, chain), wave(rng, name, SHAPE, 900), ZARRS)

    ties = np.round((wave(rng, "f8", SHAPE, 200) - 200) * 4) / 4
    for rounding, rule in itertools.product(ROUNDINGS, ("clamp", "wrap")):
        chain = [codec("cast_value", data_type="int8", rounding=rounding, out_of_range=rule), LITTLE]
        yield Case(f"cast-int8-{rounding}-{rule}", v3("float64", SHAPE, CHUNKS, chain), ties)
    for rounding in ROUNDINGS:
        chain = [codec("cast_value", data_type="float32", rounding=rounding), LITTLE]
        yield Case(f"cast-float32-{rounding}", v3("float64", SHAPE, CHUNKS, chain), wave(rng, "f8", SHAPE) - 50)
        yield Case(f"cast-int64-{rounding}", v3("int64", SHAPE, CHUNKS, chain), rng.integers(-(2**60), 2**60, SHAPE))
    holes = wave(rng, "f8", SHAPE, 1200)
    holes[::7] = np.nan
    to_byte = codec("cast_value", data_type="uint8", scalar_map={"encode": [["NaN", 0]], "decode": [[0, "NaN"]]})
    packed = [codec("scale_offset", offset=-10, scale=0.1), to_byte, LITTLE]
    yield Case("scale-cast-nan", v3("float64", SHAPE, CHUNKS, packed, "NaN"), holes)
    yield Case("scale-cast-nan-in-shard", v3("float64", SHAPE, CHUNKS, [shard((8, 12), packed)], "NaN"), holes)
    chain = [codec("scale_offset", offset=5, scale=0.1), LITTLE]
    yield Case("scale-float32", v3("float32", SHAPE, CHUNKS, chain), wave(rng, "f4", SHAPE))
    chain = [codec("scale_offset", offset=1000), codec("cast_value", data_type="uint8"), LITTLE]
    yield Case("offset-uint16", v3("uint16", SHAPE, CHUNKS, chain, 1000), wave(rng, "u2", SHAPE) + 1000)

    for label, shape in (("flat", [-1]), ("by-axes", [[0], 4, -1])):
        chain = [codec("reshape", shape=shape), codec("transpose", order=list(range(len(shape)))[::-1]), LITTLE]
        yield Case(f"reshape-{label}", v3("int16", SHAPE, CHUNKS, chain), wave(rng, "i2", SHAPE), ZARRS)
    for padding in ("none", "first_byte", "last_byte"):
        chain = [codec("packbits", padding_encoding=padding)]
        yield Case(f"packbits-{padding}", v3("bool", SHAPE, (13, 7), chain, False), rng.random(SHAPE) < 0.5, ZARRS)
    chain = [codec("packbits", first_bit=0, last_bit=11)]
    yield Case("packbits-12-bit", v3("uint16", SHAPE, (13, 7), chain), wave(rng, "u2", SHAPE, 1900), ZARRS)

    words = [WORDS[i] for i in rng.integers(len(WORDS), size=120)]
    strings, blobs = objects(words, (12, 10)), objects([w.encode("utf-16") for w in words], (12, 10))
    utf8, vlen = {"name": "vlen-utf8", "configuration": {}}, codec("vlen-bytes")
    yield Case("strings", v3("string", (12, 10), (8, 4), [utf8, zstd()], ""), strings)
    yield Case("strings-transposed", v3("string", (12, 10), (8, 4), [codec("transpose", order=(1, 0)), utf8], "a"), strings)
    yield Case("strings-in-shard", v3("string", (12, 10), (8, 4), [shard((2, 2), [utf8, zstd()])], ""), strings)
    yield Case("bytes", v3("bytes", (12, 10), (8, 4), [vlen], ""), blobs)
    yield Case("bytes-zarr-python-name", v3("variable_length_bytes", (12, 10), (8, 4), [vlen], ""), blobs)
    one = v3("string", (12, 10), (12, 10), [utf8], "")
    yield Damaged("strings-count", one, strings, lambda chunk: struct.pack("<I", 2**32 - 1) + chunk[4:])
    yield Damaged("strings-not-utf8", one, strings, lambda chunk: chunk.replace("ü".encode(), b"\xff\xff"))
    ragged = objects([wave(rng, "f4", (n, 2)) for n in rng.integers(0, 6, 24)], (24,))
    digest, ragged_codec = codec("ndarray", dtype="float32", shape=[None, 2]), codec("vlen-ndarray")
    yield Case("ndarray", v3(digest, (24,), (10,), [ragged_codec, zstd()], ""), ragged)
    yield Case("ndarray-in-shard", v3(digest, (24,), (12,), [shard((4,), [ragged_codec])], ""), ragged)

    for name in ("bfloat16", "float8_e5m2", "float8_e4m3fnuz", "float8_e3m4", "int4"):
        data = (wave(rng, "f4", SHAPE, 3) - 3).astype(getattr(ml_dtypes, name))
        yield Case(name, v3(name, SHAPE, CHUNKS, [BIG]), data, TENSORSTORE)
    for name, dtype in (("numpy.datetime64", "M8[10us]"), ("numpy.timedelta64", "m8[10us]")):
        data_type = codec(name, unit="us", scale_factor=10)
        yield Case(name, v3(data_type, SHAPE, CHUNKS, [BIG], "NaT"), wave(rng, "i8", SHAPE).view(dtype))
    yield Case("utf32", v3(codec("fixed_length_utf32", length_bytes=16), (12, 10), (8, 4), [BIG], ""), strings.astype("U4"))
    fields = [{"name": "id", "data_type": "uint8"}, {"name": "x", "data_type": "float64"}]
    records = np.rec.fromarrays([wave(rng, "u1", (50,)), wave(rng, "f8", (50,))], names="id,x").view(np.ndarray)
    yield Case("struct", v3(codec("struct", fields=fields), (50,), (16,), [LITTLE], {"id": 0, "x": 0.0}), records)


def both_formats(label: str, dtype: str, data: np.ndarray, name: str, config: Json, stage: str) -> Cases:
    """One numcodecs codec in a v2 array, and under its `numcodecs.` name in a v3 array."""
    old, new = {"id": name, **config}, numcodec(name, **config)
    filters, compressor = ([old], None) if stage == "filter" else (None, old)
    chain = {"filter": [new, LITTLE], "serializer": [new], "compressor": [LITTLE, new]}[stage]
    fill = zero(np.dtype(dtype).name)
    yield Case(f"{label}-v2", v2(dtype, data.shape, CHUNKS, compressor, filters, fill_value=fill), data)
    yield Case(f"{label}-v3", v3(np.dtype(dtype).name, data.shape, CHUNKS, chain, fill), data)


def numcodecs(rng: Rng) -> Cases:
    """The light numcodecs codecs, in Zarr v2 and under their v3 names."""
    table = [
        ("blosc", "<f4", {"cname": "lz4", "clevel": 5, "shuffle": 1, "blocksize": 0}, "compressor"),
        ("blosc", "|u1", {"cname": "zstd", "clevel": 3, "shuffle": -1, "blocksize": 0}, "compressor"),
        ("blosc", "<i8", {"cname": "zlib", "clevel": 9, "shuffle": 2}, "compressor"),
        ("zstd", "<i4", {"level": 13, "checksum": True}, "compressor"),
        ("zstd", "<i4", {}, "compressor"),
        ("gzip", "<i4", {"level": 1}, "compressor"),
        ("zlib", "<i4", {"level": -1}, "compressor"),
        ("lz4", "<i4", {"acceleration": 1}, "compressor"),
        ("shuffle", "<f8", {"elementsize": 8}, "compressor"),
        *[(n, "<i2", c, "compressor") for n in ("crc32", "crc32c", "adler32") for c in ({}, {"location": "start"}, {"location": "end"})],
        ("fletcher32", "|u1", {}, "compressor"),
        ("jenkins_lookup3", "<i2", {}, "compressor"),
        ("jenkins_lookup3", "<i2", {"initval": 1230}, "compressor"),
        ("delta", "<i4", {"dtype": "<i4"}, "filter"),
        ("delta", "<i8", {"dtype": "<i8", "astype": "<i2"}, "filter"),
        ("delta", "<f4", {"dtype": "<f4"}, "filter"),
        ("fixedscaleoffset", "<f8", {"offset": 0, "scale": 100, "dtype": "<f8", "astype": "<u2"}, "filter"),
        ("fixedscaleoffset", "<f4", {"offset": -0.5, "scale": 10, "dtype": "<f4", "astype": "<i2"}, "filter"),
        ("quantize", "<f8", {"digits": 2, "dtype": "<f8"}, "filter"),
        ("bitround", "<f4", {"keepbits": 7}, "filter"),
        ("astype", "<f8", {"encode_dtype": "<f4", "decode_dtype": "<f8"}, "filter"),
        ("packbits", "|b1", {}, "filter"),
    ]
    for number, (name, dtype, config, stage) in enumerate(table):
        yield from both_formats(f"{number:02}-{name}", dtype, wave(rng, dtype, SHAPE), name, config, stage)

    lz4 = {"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1, "blocksize": 0}
    yield Case("v2-fortran-big-endian", v2(">f8", SHAPE, CHUNKS, lz4, order="F", fill_value="NaN"), wave(rng, ">f8", SHAPE))
    yield Case("v2-nested-keys", v2("<u2", SHAPE, CHUNKS, lz4, dimension_separator="/"), wave(rng, "u2", SHAPE))
    yield Case("v2-null-fill", v2("<i4", SHAPE, CHUNKS, None, fill_value=None), wave(rng, "i4", SHAPE))
    yield Case("v2-datetime", v2("<M8[ns]", SHAPE, CHUNKS, lz4), wave(rng, "i8", SHAPE).view("M8[ns]"))
    hdf5 = [{"id": "shuffle", "elementsize": 4}, {"id": "zlib", "level": 4}, {"id": "fletcher32"}]
    yield Case("v2-netcdf4-filters", v2("<f4", SHAPE, CHUNKS, None, hdf5), wave(rng, "f4", SHAPE))
    strings = objects([WORDS[i] for i in rng.integers(len(WORDS), size=40)], (40,))
    yield Case("v2-strings", v2("|O", (40,), (16,), lz4, [{"id": "vlen-utf8"}], fill_value=""), strings)
    yield Case("v2-fixed-unicode", v2("<U5", (40,), (16,), lz4, fill_value=""), strings.astype("U5"))
    yield Case("v2-fixed-bytes", v2("|S5", (40,), (16,), lz4, fill_value=""), np.char.encode(strings.astype("U1")).astype("S5"))
    yield Invalid("v2-pickle", v2("|O", (4,), (4,), None, [{"id": "pickle", "protocol": 5}], fill_value=None), "pickle")


def archival(rng: Rng) -> Cases:
    """bz2, lzma, pcodec and zfp."""
    delta, lzma2 = {"id": 3, "dist": 4}, {"id": 33, "preset": 1}
    table = [
        ("bz2", "<i4", {"level": 1}, "compressor"),
        ("bz2", "<f8", {"level": 9}, "compressor"),
        *[("lzma", "<i4", {"format": 1, "check": check, "preset": 6}, "compressor") for check in (-1, 0, 1, 10)],
        ("lzma", "<i4", {"format": 2}, "compressor"),
        ("lzma", "<i4", {"format": 3, "filters": [delta, lzma2]}, "compressor"),
        *[("pcodec", dtype, {"level": 8}, "serializer") for dtype in ("<i2", "<u4", "<i8", "<f2", "<f4", "<f8")],
        ("pcodec", "<f8", {"mode_spec": "classic", "delta_spec": "try_lookback", "equal_pages_up_to": 300}, "serializer"),
        *[("zfpy", dtype, {}, "serializer") for dtype in ("<i4", "<i8", "<f4", "<f8")],
        ("zfpy", "<f4", {"mode": 4, "tolerance": 0.01}, "serializer"),
        ("zfpy", "<f8", {"mode": 2, "rate": 12}, "serializer"),
        ("zfpy", "<f8", {"mode": 3, "precision": 18}, "serializer"),
    ]
    for number, (name, dtype, config, stage) in enumerate(table):
        yield from both_formats(f"{number:02}-{name}", dtype, wave(rng, dtype, SHAPE), name, config, stage)
    # None of the three peers' wheels has the `zfp` codec, so the C library writes its headerless streams.
    modes = [
        ("reversible", {}, (999,)),
        ("fixed_accuracy", {"tolerance": 0.05}, (30, 33)),
        ("fixed_rate", {"rate": 10.5}, (9, 10, 11)),
        ("fixed_precision", {"precision": 19}, (5, 6, 7, 5)),
    ]
    for mode, options, shape in modes:
        data = wave(rng, "f4", shape)
        stream = zfpy.compress_numpy(data, write_header=False, **options)
        decoded = zfpy.decompress_numpy(zfpy.compress_numpy(data, **options))
        document = v3("float32", shape, shape, [codec("zfp", mode=mode, **options)])
        yield Foreign(f"zfp-{mode}", document, decoded, constant(stream))


def wild(rng: Rng) -> Cases:
    """Arrays as other writers have really stored them, against the letter of a specification."""
    n, data = (1024,), wave(rng, "u2", (1024,), 900)
    lz4 = {"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1, "blocksize": 0}
    packed, frame = Blosc(typesize=2).encode, imagecodecs.zstd_encode

    def old(name: str, compressor: Json, encode: Callable[[bytes], bytes], filters: Json = None) -> Foreign:
        return Foreign(name, v2("<u2", n, n, compressor, filters), data, encode)

    def new(name: str, chain: Json, encode: Callable[[bytes], bytes]) -> Foreign:
        return Foreign(name, v3("uint16", n, n, chain), data, encode)

    yield old("blosc-bytes-after-frame", lz4, lambda b: packed(b) + bytes(16))
    yield old("blosc-v2-with-typesize", {**lz4, "typesize": 2}, packed)
    yield new("blosc-header-disagrees", [LITTLE, blosc("zstd", "bitshuffle", 8)], packed)
    yield new("blosc-typesize-400", [LITTLE, blosc(typesize=400)], Blosc(typesize=400).encode)
    yield new("gzip-level-minus-1", [LITTLE, codec("gzip", level=-1)], gzip.compress)
    yield new("endian-codec-name", [codec("endian", endian="little")], bytes)
    yield old("imagecodecs-id", {"id": "imagecodecs_zstd", "level": None}, frame)
    shuffled = [{"id": "shuffle", "elementsize": "2"}]
    yield old("numbers-as-strings", {"id": "zlib", "level": "4"}, lambda b: zlib.compress(Shuffle(2).encode(b)), shuffled)

    def checked_then_shuffled(raw: bytes) -> bytes:
        checked = bytes(Fletcher32().encode(raw))
        return bytes(Shuffle(8).encode(checked[:-4])) + checked[-4:]

    yield old("shuffle-leaves-a-tail", None, checked_then_shuffled, [{"id": "fletcher32"}, {"id": "shuffle", "elementsize": 8}])
    cube = wave(rng, "u2", (2, 3, 4))
    fortran = v3("uint16", cube.shape, cube.shape, [codec("transpose", order="F"), LITTLE])
    yield Foreign("transpose-order-F", fortran, cube, constant(cube.T.tobytes()))
    yield Foreign("fill-0.0-for-integers", v2("<u2", n, n, None, [], fill_value=0.0), data, bytes)
    yield Damaged("blosc-stored-cut-short", v2("<u2", n, n, {**lz4, "clevel": 0}), data, lambda chunk: chunk[:-64])
    # netCDF-C means the item size by 0 and numcodecs means no shuffle; nothing in the array says which.
    yield Invalid("shuffle-elementsize-0", v2("<f4", n, n, None, [{"id": "shuffle", "elementsize": 0}]), "elementsize")


def vectors(_: Rng) -> Cases:
    """The formats' own public test files, each wrapped as the one chunk of an array."""
    root = Path(os.environ["ZCODECS_VECTORS"])
    if root == Path("none"):
        return

    def files(pattern: str) -> list[Path]:
        if not (found := sorted(root.glob(pattern))):
            raise SystemExit(f"ZCODECS_VECTORS has no {pattern} in {root}")
        return found

    def wrapped(file: Path, document: Json, decoded: np.ndarray) -> Foreign:
        return Foreign("-".join(file.relative_to(root).parts), document, decoded, constant(file.read_bytes()))

    streams = [
        ("c-blosc/*.cdata", blosc(), imagecodecs.blosc_decode),
        ("c-blosc2/*.cdata", blosc(), blosc2.decompress2),
        ("zstd/*.zst", zstd(), imagecodecs.zstd_decode),
    ]
    for pattern, config, decode in streams:
        for file in files(pattern):
            if decoded := decode(file.read_bytes()):
                shape = (len(decoded),)
                yield wrapped(file, v3("uint8", shape, shape, [LITTLE, config]), np.frombuffer(decoded, "u1"))
    filters = ("astype", "delta", "fixedscaleoffset", "packbits", "quantize")
    for file in files("numcodecs/**/encoded.*.dat"):
        config = json.loads(file.with_name("config.json").read_text())
        # numcodecs' wheel is built without snappy, which some of its own blosc files use.
        decode = imagecodecs.blosc_decode if config["id"] == "blosc" else get_codec(config).decode
        decoded = decode(file.read_bytes())
        if config["id"] not in (*filters, "pcodec", "zfpy"):
            decoded = np.frombuffer(decoded, "u1")
        stages = (None, [config]) if config["id"] in filters else (config, None)
        yield wrapped(file, v2(decoded.dtype.str, decoded.shape, decoded.shape, *stages, fill_value=None), decoded)


def metadata(_: Rng) -> Cases:
    """Documents that the specifications forbid, or that name a codec nobody has."""

    def cast(data_type: str, **more: Json) -> Json:
        return codec("cast_value", data_type=data_type, **more)

    table = [
        ("no-serializer", "int32", [zstd()], "codecs"),
        ("two-serializers", "int32", [LITTLE, LITTLE], "codecs"),
        ("compressor-first", "int32", [zstd(), LITTLE], "codecs"),
        ("filter-last", "int32", [LITTLE, codec("transpose", order=(1, 0))], "codecs"),
        ("unknown-codec", "int32", [LITTLE, codec("brotli9000")], "brotli9000"),
        ("endian-missing", "int32", ["bytes"], "endian"),
        ("endian-native", "int32", [codec("bytes", endian="native")], "endian"),
        ("unknown-key", "int32", [LITTLE, codec("gzip", level=1, speed=2)], "speed"),
        ("gzip-level-10", "int32", [LITTLE, codec("gzip", level=10)], "level"),
        ("gzip-level-true", "int32", [LITTLE, codec("gzip", level=True)], "level"),
        ("gzip-bare", "int32", [LITTLE, "gzip"], "level"),
        ("zstd-level-23", "int32", [LITTLE, zstd(23)], "level"),
        ("blosc-cname", "int32", [LITTLE, blosc("lzma")], "cname"),
        ("blosc-clevel", "int32", [LITTLE, blosc(clevel=10)], "clevel"),
        ("blosc-typesize-0", "int32", [LITTLE, blosc(typesize=0)], "typesize"),
        ("blosc-blocksize", "int32", [LITTLE, blosc(blocksize=-1)], "blocksize"),
        ("transpose-repeats", "int32", [codec("transpose", order=(0, 0)), LITTLE], "order"),
        ("transpose-rank", "int32", [codec("transpose", order=(0, 1, 2)), LITTLE], "order"),
        ("shard-does-not-divide", "int32", [shard((5, 12), [LITTLE])], "chunk_shape"),
        ("shard-rank", "int32", [shard((8,), [LITTLE])], "chunk_shape"),
        ("shard-compressed-index", "int32", [shard((8, 12), [LITTLE], [LITTLE, zstd()])], "index_codecs"),
        ("shard-location", "int32", [shard((8, 12), [LITTLE], index_location="middle")], "index_location"),
        ("shard-inner-level", "int32", [shard((8, 12), [LITTLE, codec("gzip", level=-1)])], "level"),
        ("cast-to-bool", "int32", [cast("bool"), LITTLE], "data_type"),
        ("cast-wrap-float", "int32", [cast("float32", out_of_range="wrap"), LITTLE], "out_of_range"),
        ("cast-rounding", "int32", [cast("int8", rounding="up"), LITTLE], "rounding"),
        ("cast-map-range", "int32", [cast("int8", scalar_map={"encode": [[1, 300]]}), LITTLE], "scalar_map"),
        ("scale-fraction-of-int", "int32", [codec("scale_offset", scale=0.5), LITTLE], "scale"),
        ("vlen-utf8-of-int", "int32", [codec("vlen-utf8")], "vlen-utf8"),
    ]
    for name, data_type, chain, mentions in table:
        yield Invalid(name, v3(data_type, SHAPE, CHUNKS, chain), mentions)
    yield Invalid("fill-out-of-range", v3("int8", SHAPE, CHUNKS, [LITTLE], 300), "fill_value")
    yield Invalid("bytes-of-string", v3("string", SHAPE, CHUNKS, [LITTLE], ""), "bytes")
    yield Invalid("chunk-rank", v3("int8", SHAPE, (4,), [LITTLE]), "chunk_shape")
    trailing = codec("ndarray", dtype="float32", shape=[2, None])
    yield Invalid("ndarray-trailing", v3(trailing, SHAPE, CHUNKS, [codec("vlen-ndarray")], ""), "shape")


GROUPS = {group.__name__: group for group in (core, compressors, arrays, metadata, numcodecs, wild, archival, vectors)}
