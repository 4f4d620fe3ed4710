"""The pipeline against NumPy, on seeded random grids, chains, stores and selections."""

import numcodecs
import numpy as np
import pytest
import zarr
from conftest import zarrs_own
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, TransposeCodec, ZstdCodec
from zarr.storage import LocalStore, MemoryStore, WrapperStore

from zcodecs._pipeline import storage, transfer

pytestmark = [
    pytest.mark.usefixtures("pipeline"),
    pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning", "ignore::zarr.errors.UnstableSpecificationWarning"),
]


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def layout(random, shape, dtype):
    inner = [int(random.integers(1, length // 2 + 3)) for length in shape]
    kind = pick(random, "v2", "regular", "shards", "shards", "rectilinear", "rectilinear shards") if shape else "regular"
    if kind == "v2":
        compressor = pick(random, None, numcodecs.Blosc(), numcodecs.Zlib())
        return {"zarr_format": 2, "chunks": inner, "order": pick(random, "C", "F"), "compressors": compressor}

    def edges(length, unit):
        """zarr wants them to end with the array."""
        ends = np.unique([0, *random.integers(length // unit, size=3), length // unit])
        return (unit * np.diff(ends)).tolist()

    settings = {
        "chunks": inner,
        "compressors": pick(random, None, None, ZstdCodec(), BloscCodec(), [GzipCodec(), Crc32cCodec()]),
        "filters": pick(random, None, TransposeCodec(order=random.permutation(len(shape)).tolist())) if shape else None,
        "config": {"order": pick(random, "C", "F"), "sharding_coalesce_max_gap_bytes": pick(random, 0, 1 << 20)},
    }
    if dtype != "T":
        settings["serializer"] = BytesCodec(endian=pick(random, "little", "big"))
    if kind == "shards":
        if dtype != "T" and random.random() < 0.3:
            settings["serializer"] = ShardingCodec(chunk_shape=[pick(random, 1, length) for length in inner])
            settings["filters"] = None
        outer = tuple(length * int(random.integers(1, 4)) for length in inner)
        settings["shards"] = {"shape": outer, "index_location": pick(random, "start", "end")}
    elif kind == "rectilinear":
        settings["chunks"] = [edges(length, 1) for length in shape]
    elif kind == "rectilinear shards":
        settings["chunks"] = [pick(random, *(n for n in (1, 2, 3, 5) if length % n == 0)) for length in shape]
        settings["shards"] = list(map(edges, shape, settings["chunks"]))
    return settings


def selection(random, shape):
    """zarr's accessor, its selection, and the flat positions of the selected elements."""
    positions = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    kind = pick(random, "basic", "basic", "orthogonal", "orthogonal", "points", "mask") if shape else "basic"
    if kind == "mask":
        return "vindex", (mask := random.random(shape) < 0.3), positions[mask]
    if kind == "points":
        points = np.unravel_index(random.permutation(positions.size)[: random.integers(1, 30)], shape)
        return "vindex", points, positions[points]

    def along(length):
        start, stop = sorted(random.integers(length + 1, size=2).tolist())
        basic = slice(None), slice(start, stop + 1), slice(start, None, int(random.integers(2, 6))), int(random.integers(length))
        lists = random.permutation(length)[: random.integers(1, 6)], np.arange(length)[::-1], random.random(length) < 0.5
        return pick(random, *basic, *(lists if kind == "orthogonal" else ()))

    index = tuple(map(along, shape))
    for axis in reversed(range(len(shape))):
        positions = positions[(slice(None),) * axis + (index[axis],)]
    return "oindex", index, positions


@pytest.mark.parametrize("seed", range(120))
def test_reads_and_writes_agree_with_numpy(seed, tmp_path, monkeypatch):
    random = np.random.default_rng(seed)
    if seed % 2:
        monkeypatch.setattr(transfer, "_BAND_BYTES", 1)
        monkeypatch.setattr(storage, "_GROUP_BYTES", 1)
    shape = tuple(random.integers(1, 14, pick(random, 0, 1, 2, 2, 3, 3)).tolist())
    dtype = pick(random, "u1", "<i4", ">u2", "<f8", "T", "U3")
    store = pick(random, LocalStore(tmp_path), MemoryStore(), WrapperStore(MemoryStore()))
    model = np.full(shape, 7).astype(dtype)
    with zarr.config.set({"array.rectilinear_chunks": True}):
        array = zarr.create_array(store, shape=shape, dtype=dtype, fill_value=model.flat[0], **layout(random, shape, dtype))
        flat = model.reshape(-1)
        for _ in range(8):
            accessor, index, positions = selection(random, shape)
            spaced = random.integers(99, size=(*np.shape(positions), 2)).astype(dtype)
            values = pick(random, spaced[..., 0], spaced[..., 0].copy("C"), spaced[..., 0].copy("F"), *np.array([7, 8]).astype(dtype))
            getattr(array, accessor)[index] = values
            flat[np.ravel(positions)] = np.ravel(values)
            accessor, index, positions = selection(random, shape)
            got = getattr(array, accessor)[index]
            assert (np.shape(got), np.ravel(got).tolist()) == (np.shape(positions), flat[np.ravel(positions)].tolist())
        with zarrs_own():
            assert np.ravel(zarr.open_array(store)[...]).tolist() == flat.tolist()
