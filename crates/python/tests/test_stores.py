"""What the pipeline asks of a store, and stores that do less than they are asked."""

import errno

import numpy as np
import pytest
import zarr
from conftest import zarrs_own
from zarr.codecs import ZstdCodec
from zarr.storage import MemoryStore, StorePath

from zcodecs import CodecError

pytestmark = pytest.mark.usefixtures("pipeline")
CUBE = np.random.default_rng(0).integers(999, size=(80, 64, 64), dtype="u2")


class Counting(MemoryStore):
    """Notes the length of each reply."""

    async def get(self, key, prototype=None, byte_range=None):
        data = await super().get(key, prototype, byte_range)
        self.lengths.append(len(data))
        return data


def through(kind, chunks, array, **config):
    store = kind(chunks)
    store.lengths = []
    return zarr.Array(zarr.AsyncArray(array.metadata, StorePath(store), config))


@pytest.mark.parametrize("compressor", [None, ZstdCodec()])
@pytest.mark.parametrize("gap", [0, 4000, 1 << 20])
@pytest.mark.parametrize("selection", [np.s_[:, 9, 40], np.s_[3:70:9, 9, 40], np.s_[11], np.s_[:, 5:20, :], np.s_[...]])
def test_no_more_requests_or_bytes_than_zarr(compressor, gap, selection):
    array = zarr.create_array(chunks := {}, data=CUBE, chunks=(1, 16, 16), shards=(8, 64, 64), compressors=compressor)
    ours = through(Counting, chunks, array, sharding_coalesce_max_gap_bytes=gap)
    np.testing.assert_array_equal(ours[selection], CUBE[selection])
    with zarrs_own():
        (theirs := through(Counting, chunks, array, sharding_coalesce_max_gap_bytes=gap))[selection]
    # Told to fetch no gap at all, we also pass over those inside an uncompressed inner chunk.
    assert len(ours.store.lengths) <= len(theirs.store.lengths) or (compressor, gap) == (None, 0)
    assert 0 < sum(ours.store.lengths) <= sum(theirs.store.lengths)


@pytest.mark.parametrize(
    ("accessor", "selection", "lengths"),
    [
        ("oindex", np.s_[8:16, 8:16], [64]),
        ("oindex", np.s_[8:16, 0:16], [128]),
        ("oindex", ([0, 63], np.s_[0:8]), [8, 8]),
        ("oindex", np.s_[::56, 0], [1, 1]),
        ("vindex", ([0, 63], [0, 63]), [1, 1]),
    ],
)
def test_only_the_needed_ranges_of_a_shard_are_read(accessor, selection, lengths):
    values = CUBE[0].astype("u1")
    array = zarr.create_array(chunks := {}, data=values, chunks=(8, 8), shards=(64, 64), compressors=None)
    counted = through(Counting, chunks, array, sharding_coalesce_max_gap_bytes=0)
    np.testing.assert_array_equal(getattr(counted, accessor)[selection], values[selection])
    assert counted.store.lengths == [64 * 16 + 4, *lengths]


class IgnoresRanges(MemoryStore):
    async def get(self, key, prototype=None, byte_range=None):
        return await super().get(key, prototype)


class LacksRanges(MemoryStore):
    """As tifffile's."""

    async def get(self, key, prototype=None, byte_range=None):
        if byte_range is not None:
            raise NotImplementedError
        return await super().get(key, prototype)


@pytest.mark.parametrize("kind", [IgnoresRanges, LacksRanges])
@pytest.mark.parametrize("location", [None, "start", "end"])
def test_a_store_without_ranges(kind, location):
    shards = location and {"shape": (80, 64, 32), "index_location": location}
    array = zarr.create_array(chunks := {}, data=CUBE, chunks=(8, 64, 32), shards=shards, compressors=None)
    for selection in np.s_[:, 9, 40], np.s_[0, 0, :2], np.s_[10:12, 3:5], np.s_[...]:
        np.testing.assert_array_equal(through(kind, chunks, array, sharding_coalesce_max_gap_bytes=0)[selection], CUBE[selection])


def test_a_shard_that_vanishes_is_not_absent():
    class Vanishing(MemoryStore):
        async def get(self, key, prototype=None, byte_range=None):
            data = await super().get(key, prototype, byte_range)
            await self.delete(key)
            return data

    array = zarr.create_array(chunks := {}, data=CUBE, chunks=(8, 8, 8), shards=CUBE.shape)
    with pytest.raises(CodecError, match="deleted") as caught:
        through(Vanishing, chunks, array)[0, 0, 0]
    assert caught.value.chunk == "c/0/0/0"


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    array = zarr.create_array(tmp_path, data=np.arange(4), chunks=[2])
    assert (tmp_path / "c/0").stat().st_mode == (tmp_path / "zarr.json").stat().st_mode
    (tmp_path / "c/0").chmod(0o600)
    array[:] = 9
    assert (tmp_path / "c/0").stat().st_mode & 0o777 == 0o600


def test_a_file_that_cannot_be_read_is_not_a_missing_chunk(tmp_path):
    array = zarr.create_array(tmp_path, data=np.arange(4), chunks=[2])
    (tmp_path / "c/1").unlink()
    (tmp_path / "c/1").symlink_to("1")
    with pytest.raises(OSError, match="c/1") as caught:
        array[:]
    assert caught.value.errno == errno.ELOOP
    with pytest.raises(ValueError, match="read-only"):
        zarr.open_array(tmp_path, mode="r")[0] = 9
    assert array[0] == 0
