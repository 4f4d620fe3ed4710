"""Ctrl-C and cancelled tasks. A codec says when the work is under way, so no test depends on speed."""

import asyncio
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import zarr
from zarr.codecs import ZstdCodec
from zarr.storage import LocalStore, WrapperStore

pytestmark = pytest.mark.usefixtures("pipeline")
VALUES = np.arange(1, 401, dtype="u2").repeat(1 << 10).reshape(400, -1)


@dataclass(frozen=True)
class Watched(ZstdCodec):
    """Runs `event` at the fifth chunk, and is slow from there on."""

    calls, event = [], None

    async def _note(self):
        self.calls.append(None)
        if Watched.event and len(self.calls) >= 5:
            if len(self.calls) == 5:
                Watched.event()
            await asyncio.sleep(0.05)

    async def _encode_single(self, data, spec):
        await self._note()
        return await super()._encode_single(data, spec)

    async def _decode_single(self, data, spec):
        await self._note()
        return await super()._decode_single(data, spec)


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.fixture(autouse=True)
def watching():
    Watched.calls.clear()
    Watched.event, handler = None, signal.signal(signal.SIGINT, signal.default_int_handler)
    with zarr.config.set({"codec_pipeline.max_workers": 2}):
        yield
    signal.signal(signal.SIGINT, handler)


def assert_stopped(folder):
    """Nothing happens in the time that several more chunks would take."""
    state = lambda: (len(Watched.calls), sorted(folder.rglob("*")))
    before = state()
    threading.Event().wait(0.2)
    assert state() == before and before[0] < len(VALUES) / 2 and not list(folder.rglob("*.partial"))


@pytest.mark.parametrize("wrap", [lambda store: store, WrapperStore], ids=["files", "other"])
@pytest.mark.parametrize("shards", [None, VALUES.shape])
@pytest.mark.parametrize("job", ["read", "write"])
def test_ctrl_c(tmp_path, wrap, shards, job):
    layout = {"chunks": (1, 1 << 10), "shards": shards, "compressors": Watched()}
    array = zarr.create_array(wrap(LocalStore(tmp_path)), shape=VALUES.shape, dtype="u2", **layout)
    if job == "read":
        array[:] = VALUES
    Watched.calls.clear()
    Watched.event = press_ctrl_c
    with pytest.raises(KeyboardInterrupt):
        array[:] if job == "read" else array.__setitem__(..., VALUES)
    assert_stopped(tmp_path)
    Watched.event = None
    after = array[:]
    assert ((after == VALUES).all(1) | (after == 0).all(1)).all()


def test_a_cancelled_task(tmp_path):
    array = zarr.create_array(tmp_path, shape=VALUES.shape, dtype="u2", chunks=(1, 1 << 10), compressors=Watched())

    async def write():
        Watched.event = asyncio.current_task().cancel
        await array.async_array.setitem(..., VALUES)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(write())
    assert_stopped(tmp_path)


def test_ctrl_c_in_the_call_that_loads_the_pipeline(tmp_path):
    script = f"""
import signal, zarr
from test_interrupts import VALUES, Watched, assert_stopped, press_ctrl_c, Path
signal.signal(signal.SIGINT, signal.default_int_handler)
zarr.config.set({{"codec_pipeline.path": "zcodecs.ZcodecsPipeline"}})
Watched.event = press_ctrl_c
try:
    zarr.create_array({str(tmp_path)!r}, data=VALUES, chunks=(1, 1 << 10), compressors=Watched())
except KeyboardInterrupt:
    assert_stopped(Path({str(tmp_path)!r}))
    assert zarr.array([1, 2])[1] == 2
    print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent, timeout=100) == b"stopped\n"
