"""What a copy or a comparison works with: a temporary file, a report of progress, and perhaps a Dask cluster."""

import json
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import IO, Any

from .. import _native
from .folder import Folder

Progress = Callable[[str, float], None]


class Workplace(ExitStack):
    def __init__(self, folders: list[Folder], cluster: Any = None, progress: bool | Progress | None = False) -> None:
        super().__init__()
        self.cluster, self._folders, self.path = cluster, folders, ""
        self.threads = max(folder.threads for folder in folders)
        self._report = progress if callable(progress) else None
        if progress is True or (progress is None and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
            self._report = _show
            self.callback(print, file=sys.stderr)

    @cached_property
    def _file(self) -> IO[bytes]:
        return self.enter_context(tempfile.TemporaryFile())

    def write(self, offset: int, data: bytes) -> None:
        self._file.seek(offset)
        self._file.write(data)

    def read(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(length)

    def progress(self, share: float) -> None:
        if self._report:
            self._report(self.path, share)

    def run(self, work: Callable[..., str], *arguments: Any) -> Any:
        """Runs `work` on another thread, so that this one sees Ctrl-C. Nothing is written after an exception."""
        with self, ThreadPoolExecutor(1) as thread:
            try:
                return json.loads(thread.submit(work, *arguments, self).result())
            except BaseException:
                for folder in self._folders:
                    folder.stopped = True
                raise

    def distribute(self, tasks: list[str]) -> list[str]:
        from distributed import as_completed

        first, second = self._folders[0], self._folders[-1]
        # Few are handed over at a time: a task cannot be stopped, so after a failure all must be waited for.
        ahead = 2 * max(sum(self.cluster.nthreads().values()), 1)
        waiting, running, results = tasks[::-1], as_completed(loop=self.cluster.loop), list[str]()
        try:
            while waiting or not running.is_empty():
                while waiting and running.count() < ahead:
                    running.add(self.cluster.submit(_on_a_worker, waiting.pop(), first, second, pure=False))
                result, last_put = next(running).result()
                if first.stopped:
                    raise InterruptedError("the work was stopped")
                if last_put is not None and not second.has(last_put):
                    raise OSError(f"what the workers write does not reach {second}; give a store that all of them share")
                results.append(result)
                self.progress(len(results) / len(tasks))
                if result.startswith('{"refusal"'):
                    break
        finally:
            for _ in running:
                pass
        return results


def _show(path: str, share: float) -> None:
    print(f"\r{share:4.0%} {path!r:<60.60}", end="", file=sys.stderr, flush=True)


def _on_a_worker(task: str, first: Folder, second: Folder) -> tuple[str, str | None]:
    described = json.loads(task)
    # Else every chunk would be absent, and read as the fill value.
    for folder in (first, second) if described["kind"] == "compare" else (first,):
        if not folder.has_node(described["path"]):
            raise FileNotFoundError(f"a worker does not see {folder}; give a store that all of them share")
    second.last_put = None
    with Workplace([first, second]) as workplace:
        # Dask runs a task on each core.
        workplace.threads = 1
        return _native.run_task(task, first, second, workplace), second.last_put
