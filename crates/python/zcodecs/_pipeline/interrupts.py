"""Stopping a read or a write whose caller has stopped waiting for it.

zarr's blocking functions run a coroutine on a thread of zarr's, and wait. Ctrl-C ends only the wait, and nothing tells the
coroutine. So once the pipeline is chosen, we wrap the two names that `zarr.core.sync.sync` starts and waits with.
"""

import asyncio
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from types import FrameType
from typing import Any, TypeVar

import zarr.core.sync

_Result = TypeVar("_Result")
_sync: Any = zarr.core.sync
# Well below what a person notices, and too rare to cost anything.
_POLL_SECONDS = 0.02
# The IDs of `sys.monitoring` that no debugger, profiler or optimizer is assigned.
_TOOLS = (3, 4)


class _Call:
    """One blocking call into zarr, and the reads and writes that are under way for it."""

    def __init__(self) -> None:
        self.lock, self.is_abandoned, self.jobs = threading.Lock(), False, dict[threading.Event, asyncio.Task[Any]]()

    def abandon(self) -> list[threading.Event]:
        """Cancels the jobs, and gives the events that are set as they end."""
        with self.lock:
            self.is_abandoned = True
            for task in self.jobs.values():
                task.get_loop().call_soon_threadsafe(task.cancel)
            return list(self.jobs)


_current = ContextVar[_Call | None]("call", default=None)
_started = threading.local()


@cache
def install() -> None:
    runner, wait = _sync._runner, _sync.wait

    async def run_as(call: _Call, coroutine: Coroutine[Any, Any, Any]) -> Any:
        _current.set(call)
        return await runner(coroutine)

    def start(coroutine: Coroutine[Any, Any, Any]) -> Coroutine[Any, Any, Any]:
        _started.call = _Call()
        return run_as(_started.call, coroutine)

    def wait_or_abandon(*arguments: Any, **keywords: Any) -> Any:
        call, outcome = vars(_started).pop("call", None), None
        try:
            return (outcome := wait(*arguments, **keywords))
        finally:
            # An exception, or zarr's timeout.
            if call is not None and (outcome is None or outcome.not_done):
                for ended in call.abandon():
                    ended.wait()

    _sync._runner, _sync.wait = start, wait_or_abandon
    if threading.current_thread() is _sync.iothread[0] and (frame := _waiting_frame()):
        _adopt(frame)


def _waiting_frame() -> FrameType | None:
    """The blocking call that the main thread is in. No other thread gets signals."""
    top = sys._current_frames().get(threading.main_thread().ident or 0)
    return top and next((frame for frame, _ in traceback.walk_stack(top) if frame.f_code is _sync.sync.__code__), None)


def _adopt(frame: FrameType) -> None:
    """zarr loads the pipeline in the middle of a call, such as `create_array(data=...)`, whose wait it is too late to wrap."""
    _current.set(call := _Call())
    for task in asyncio.all_tasks() - {asyncio.current_task()}:
        task.get_context().run(_current.set, call)
    monitor: Any = vars(sys)["monitoring"]
    tool = next((tool for tool in _TOOLS if monitor.get_tool(tool) is None), None)

    def hold(code: object, *_: object) -> None:
        """An exception that leaves the call waits here for the jobs."""
        if code is frame.f_code and threading.current_thread() is threading.main_thread():
            for ended in call.abandon():
                ended.wait()

    def watch() -> None:
        if _waiting_frame() is frame:
            asyncio.get_running_loop().call_later(_POLL_SECONDS, watch)
            return
        if (future := frame.f_locals.get("future")) is not None and not future.done():
            call.abandon()
        if tool is not None:
            monitor.set_events(tool, 0)
            monitor.register_callback(tool, monitor.events.PY_UNWIND, None)
            monitor.free_tool_id(tool)

    if tool is not None:
        monitor.use_tool_id(tool, "zcodecs")
        monitor.register_callback(tool, monitor.events.PY_UNWIND, hold)
        monitor.set_events(tool, monitor.events.PY_UNWIND)
    watch()


@contextmanager
def job() -> Iterator[None]:
    """Has the current task cancelled if its caller stops waiting, and holds that caller until the block has ended."""
    install()
    call, task, ended = _current.get(), asyncio.current_task(), threading.Event()
    if call is None or task is None:
        yield
        return
    with call.lock:
        if call.is_abandoned:
            raise asyncio.CancelledError
        call.jobs[ended] = task
    try:
        yield
    finally:
        with call.lock:
            del call.jobs[ended]
        ended.set()


async def to_the_end(work: Awaitable[_Result], stop: Callable[[], None] = lambda: None) -> _Result:
    """Awaits work that a thread may be doing. If cancelled, it calls `stop`, and still waits, so that nothing writes later."""
    future = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        stop()
        while not future.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([future])
        if not future.cancelled():
            future.exception()
        raise
