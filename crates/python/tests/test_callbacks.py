"""Codecs that are written in Python, inside our chain, both ways against zarr's own pipeline."""

import asyncio
import base64
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numcodecs
import numpy as np
import pytest
import zarr
from conftest import zarrs_own
from zarr.abc.codec import ArrayArrayCodec, ArrayBytesCodec, BytesBytesCodec
from zarr.codecs import BytesCodec, GzipCodec, ShardingCodec, TransposeCodec, ZstdCodec
from zarr.codecs.numcodecs import Delta, Zlib
from zarr.registry import register_codec

from zcodecs import CodecError, FallbackWarning

pytestmark = [pytest.mark.usefixtures("pipeline"), pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")]
NUMBERS = np.random.default_rng(0).integers(1, 999, (14, 12), "i4")


@dataclass(frozen=True)
class Mine:
    def __init_subclass__(cls):
        register_codec(cls.__name__, cls)

    def to_dict(self):
        return {"name": type(self).__name__}

    @classmethod
    def from_dict(cls, _):
        return cls()

    def compute_encoded_size(self, length, spec):
        raise NotImplementedError


class Flattened(Mine, ArrayArrayCodec):
    """Changes the shape, the type and the fill value."""

    def resolve_metadata(self, spec):
        return replace(spec, shape=(int(np.prod(spec.shape)),), dtype=zarr.dtype.Float64(), fill_value=spec.fill_value / 2)

    async def _encode_single(self, chunk, spec):
        return spec.prototype.nd_buffer.from_numpy_array(chunk.as_numpy_array().ravel("F") / 2)

    async def _decode_single(self, chunk, spec):
        return spec.prototype.nd_buffer.from_numpy_array((chunk.as_numpy_array() * 2).astype("i4").reshape(spec.shape, order="F"))


class Mirrored(Mine, ArrayArrayCodec):
    async def _encode_single(self, chunk, spec):
        # zarr 3.4 hands on the result of numcodecs' filters with one axis.
        return chunk.reshape(spec.shape)[::-1]

    _decode_single = _encode_single


class Text(Mine, ArrayBytesCodec):
    async def _encode_single(self, chunk, spec):
        return spec.prototype.buffer.from_bytes("\n".join(map(str, chunk.as_numpy_array().ravel().tolist())).encode())

    async def _decode_single(self, data, spec):
        words = np.array(data.to_bytes().decode().split("\n"))
        return spec.prototype.nd_buffer.from_numpy_array(words.astype(spec.dtype.to_native_dtype()).reshape(spec.shape))


class Hex(Mine, BytesBytesCodec):
    is_fixed_size = True

    def compute_encoded_size(self, length, spec):
        return 2 * length

    async def _encode_single(self, data, spec):
        return spec.prototype.buffer.from_bytes(await asyncio.to_thread(base64.b16encode, data.to_bytes()))

    async def _decode_single(self, data, spec):
        return spec.prototype.buffer.from_bytes(await asyncio.to_thread(base64.b16decode, data.to_bytes()))


class Backwards(ZstdCodec):
    """Its metadata is zstd's own."""

    async def _encode_single(self, data, spec):
        return await super()._encode_single(spec.prototype.buffer.from_bytes(data.to_bytes()[::-1]), spec)

    async def _decode_single(self, data, spec):
        return spec.prototype.buffer.from_bytes((await super()._decode_single(data, spec)).to_bytes()[::-1])


class MyShards(ShardingCodec):
    pass


class Inverted(numcodecs.Zlib):
    def encode(self, buf):
        return super().encode(~np.frombuffer(numcodecs.compat.ensure_bytes(buf), "u1"))

    def decode(self, buf, out=None):
        return ~np.frombuffer(super().decode(buf), "u1")


def shard(*codecs, kind=ShardingCodec, **more):
    return {"serializer": kind(chunk_shape=(4, 3), codecs=codecs, **more), "compressors": None}


LAYOUTS = {
    "filter": {"filters": [TransposeCodec(order=(1, 0)), Flattened()]},
    "filter after ours": {"filters": [Delta(dtype="i4", astype="i2"), Mirrored()]},
    "serializer": {"serializer": Text()},
    "compressor": {"compressors": [Hex(), GzipCodec(), Hex()]},
    "subclass": {"compressors": Backwards()},
    "in a shard": shard(Flattened(), Text(), Hex(), Backwards()),
    "in an index": shard(BytesCodec(), index_codecs=[BytesCodec(), Hex()]),
    "before a shard": {"filters": Mirrored(), **shard(BytesCodec())},
    "subclassed shard": shard(BytesCodec(), Hex(), kind=MyShards),
    "v2": {"zarr_format": 2, "order": "F", "filters": [numcodecs.Delta("i4"), Inverted()], "compressors": numcodecs.Blosc()},
    "v2 subclass": {"zarr_format": 2, "compressors": Inverted()},
}


def both_ways(values, **layout):
    ours = zarr.create_array({}, shape=values.shape, dtype=values.dtype, **layout)
    with zarrs_own():
        theirs = zarr.Array(zarr.AsyncArray(ours.metadata, ours.store_path))
    expected = np.full_like(values, ours.fill_value)
    for turn, where in enumerate([np.s_[:9], np.s_[3:, 2:7], np.s_[::3, 1::2], np.s_[:]]):
        ours[where] = expected[where] = np.roll(values, turn)[where]
        with zarrs_own():
            np.testing.assert_array_equal(theirs[...], expected)
            theirs[1:6, 4:] = expected[1:6, 4:] = values[1:6, 4:]
        np.testing.assert_array_equal(ours[...], expected)
        np.testing.assert_array_equal(ours[5:11, 4], expected[5:11, 4])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_numbers(layout):
    both_ways(NUMBERS, chunks=(8, 6), fill_value=6, **LAYOUTS[layout])


@pytest.mark.parametrize("layout", [{"filters": Mirrored()}, {"compressors": Hex()}, {"zarr_format": 2, "compressors": Inverted()}])
def test_strings(layout):
    both_ways(NUMBERS.astype("T"), chunks=(8, 6), fill_value="-", **layout)


def test_any_objects_are_left_to_zarr():
    values = np.fromiter(["a", {"b": [1]}], object)
    array = zarr.create_array({}, shape=[2], dtype=zarr.dtype.VariableLengthBytes(), filters=numcodecs.JSON(), zarr_format=2)
    with zarr.config.set({"codec_pipeline.strict": False}), pytest.warns(FallbackWarning, match="any Python objects"):
        array[:] = values
    with zarr.config.set({"codec_pipeline.strict": False}), pytest.warns(FallbackWarning):
        assert array[:].tolist() == values.tolist()


def test_a_class_that_replaces_one_of_numcodecs(monkeypatch):
    monkeypatch.setitem(numcodecs.registry.codec_registry, "zlib", Inverted)
    both_ways(NUMBERS, chunks=(8, 6), compressors=Zlib())


def test_more_callers_than_threads_and_shards_that_call_back_into_the_pipeline():
    values = np.arange(1 << 17, dtype="i4").reshape(256, 512)
    serializer = MyShards(chunk_shape=(64, 512), codecs=[BytesCodec(), Hex()])
    array = zarr.create_array({}, data=values, chunks=(128, 512), serializer=serializer, compressors=None)
    with ThreadPoolExecutor(40) as threads:
        assert all(threads.map(lambda _: np.array_equal(array[...], values), range(40), timeout=100))


def test_an_exception_arrives_as_it_was_raised():
    chunks = {}
    array = zarr.create_array(chunks, data=NUMBERS, chunks=(8, 6), compressors=Hex())
    chunks["c/1/0"] = zarr.buffer.cpu.Buffer.from_bytes(b"no hex")
    with pytest.raises(base64.binascii.Error) as caught:
        array[...]
    assert caught.value.__notes__ == ["in the chunk c/1/0"]
    chunks["c/1/0"] = zarr.buffer.cpu.Buffer.from_bytes(b"00")
    with pytest.raises(CodecError, match="c/1/0.*1 bytes instead of 192"):
        array[...]
