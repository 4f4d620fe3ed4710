"""numcodecs' filters on every pair of types, bit for bit in both directions, or refused where numcodecs loses values."""

import itertools
import json
from pathlib import Path

import numcodecs
import numpy as np
import pytest
from build import objects, v2
from peers import raw

INTS = ["|i1", "|u1", "<i2", ">u2", "<i4", "<u4", ">i8", "<u8"]
FLOATS = ["<f2", "<f4", ">f8"]
REALS = INTS + FLOATS

pytestmark = pytest.mark.filterwarnings("ignore")


def values(dtype):
    """A slow walk with ties in it, which every type can hold. C leaves casts out of range undefined."""
    steps = np.random.default_rng(1).integers(0, 3, 700) / 8
    walk = (10 + np.cumsum(steps)).astype(dtype)
    return walk + 1j * walk[::-1].real if walk.dtype.kind == "c" else walk


def is_lost(data, decoded, config):
    """Whether numcodecs gives back something other than what the filter's own rounding explains."""
    if config["id"] not in ("astype", "delta", "fixedscaleoffset"):
        return False
    encoded_type = np.dtype(config.get("astype") or config["encode_dtype"])
    if config["id"] == "delta" and not (data.dtype.kind in "fc" and encoded_type.kind in "fc"):
        return not np.array_equal(data, decoded)
    return not np.allclose(data.astype("c16"), decoded.astype("c16"), rtol=0.01, atol=2)


def agree(zcodecs, data, config, dtype=None):
    codec = numcodecs.get_codec(config)
    encoded = codec.encode(data)
    expected = np.asarray(codec.decode(encoded))
    document = v2(dtype or data.dtype.str, data.shape, data.shape, None, [config], fill_value=None)
    Path("metadata").write_text(json.dumps(document))
    write = ("write", "-", "array", "--metadata", "metadata", "--force", "--store-empty-chunks")
    if is_lost(data, expected, config):
        assert "at element" in zcodecs(*write, stdin=raw(data), status=1), config
        return
    zcodecs(*write, stdin=raw(data))
    assert Path("array/0").read_bytes() == bytes(memoryview(encoded).cast("B")), config
    assert zcodecs("read", "array", "-o", "-") == raw(expected), config


@pytest.mark.parametrize("dtype", [*REALS, "|b1"])
def test_astype_and_delta(zcodecs, dtype):
    for astype in [*REALS, "|b1"]:
        agree(zcodecs, values(dtype), {"id": "astype", "decode_dtype": dtype, "encode_dtype": astype})
        agree(zcodecs, values(dtype), {"id": "delta", "dtype": dtype, "astype": astype})


def test_complex_and_wrapping_delta(zcodecs):
    for dtype, astype in itertools.product(["<c8", "<c16"], repeat=2):
        agree(zcodecs, values(dtype), {"id": "delta", "dtype": dtype, "astype": astype})
    noise = np.random.default_rng(2).integers(-(2**31), 2**31, 999).astype("<i4")
    noise[0] = 1
    agree(zcodecs, noise, {"id": "delta", "dtype": "<i4", "astype": "<i2"})
    agree(zcodecs, noise, {"id": "astype", "decode_dtype": "<i4", "encode_dtype": "<f4"})


@pytest.mark.parametrize("dtype", REALS)
def test_fixedscaleoffset(zcodecs, dtype):
    for astype, (scale, offset) in itertools.product(REALS, [(1, 3), (0.7, 3), (1, 2.3)]):
        config = {"id": "fixedscaleoffset", "dtype": dtype, "astype": astype, "scale": scale, "offset": offset}
        agree(zcodecs, values(dtype), config)


@pytest.mark.parametrize("dtype", FLOATS)
def test_quantize_and_bitround(zcodecs, dtype):
    data = np.append(np.random.default_rng(3).normal(0, 9, 500), [np.inf, -0.0, np.nan]).astype(dtype)
    for astype, digits in itertools.product(FLOATS, [-1, 0, 1, 3]):
        agree(zcodecs, data, {"id": "quantize", "dtype": dtype, "astype": astype, "digits": digits})
    for keepbits in (0, 1, 9):
        agree(zcodecs, data[:-1].astype(dtype.replace(">", "<")), {"id": "bitround", "keepbits": keepbits})


def test_categorize(zcodecs):
    words, labels = ["é", "", "other", "ab", "é"], ["ab", "é", "far too long", "ab"]
    for dtype, astype in itertools.product(["<U5", ">U5", "|O"], ["|u1", ">i2"]):
        config = {"id": "categorize", "labels": labels, "dtype": dtype, "astype": astype}
        agree(zcodecs, np.array(words, dtype), config)


def test_vlen_array(zcodecs):
    for dtype in ("<i2", ">f8", ">c8"):
        ragged = objects([values(dtype)[:n].astype(dtype) for n in (3, 0, 50)], (3,))
        agree(zcodecs, ragged, {"id": "vlen-array", "dtype": dtype})
