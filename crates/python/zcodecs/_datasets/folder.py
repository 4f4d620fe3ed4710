"""A place in one of zarr's stores, with blocking calls for the extension's threads."""

import json
import os
from typing import Any

from zarr.abc.store import RangeByteRequest, SuffixByteRequest
from zarr.core.buffer import default_buffer_prototype
from zarr.core.sync import sync
from zarr.storage import LocalStore, MemoryStore
from zarr.storage._common import make_store_path

_DOCUMENTS = ("zarr.json", ".zarray", ".zgroup")
# Requests in flight to a store that may be far away. It is zarr's own default.
_REQUESTS = 10


class Folder:
    def __init__(self, place: Any, *, writing: bool = False) -> None:
        place = getattr(place, "store_path", place)
        is_name = isinstance(place, (str, os.PathLike))
        location = sync(make_store_path(place, mode=("a" if writing else "r") if is_name else None))
        self._store, self._prefix = location.store, f"{location.path}/" if location.path else ""
        self._name = str(location)
        self.stopped = False
        self.last_put: str | None = None

    @property
    def threads(self) -> int:
        cores = os.cpu_count() or 1
        return cores if isinstance(self._store, (LocalStore, MemoryStore)) else max(cores, _REQUESTS)

    def __str__(self) -> str:
        return self._name

    def _key(self, key: str) -> str:
        if self.stopped:
            raise InterruptedError("the work was stopped")
        return self._prefix + key

    def _list(self, path: str = "") -> list[str]:
        async def collect() -> list[str]:
            return [key async for key in self._store.list_prefix(self._prefix + path)]

        return [key.removeprefix(self._prefix) for key in sync(collect()) if key.startswith(self._prefix + path)]

    async def _documents_below(self, path: str) -> list[str]:
        """The keys of the documents of a Zarr v3 node and of all below it."""
        found = await self._store.get(f"{self._prefix}{path}zarr.json", default_buffer_prototype())
        keys = [] if found is None else [f"{path}zarr.json"]
        if found is not None and json.loads(found.to_bytes()).get("node_type") == "group":
            async for name in self._store.list_dir((self._prefix + path).rstrip("/")):
                keys += [] if name == "zarr.json" else await self._documents_below(f"{path}{name}/")
        return keys

    def get(self, key: str, start: int | None = None, length: int | None = None) -> bytes | None:
        part = None if length is None else SuffixByteRequest(length) if start is None else RangeByteRequest(start, start + length)
        found = sync(self._store.get(self._key(key), default_buffer_prototype(), part))
        return None if found is None else found.to_bytes()

    def put(self, key: str, data: bytes) -> None:
        sync(self._store.set(self._key(key), default_buffer_prototype().buffer.from_bytes(data)))
        self.last_put = key

    def delete(self, key: str) -> None:
        sync(self._store.delete(self._prefix + key))

    def has(self, key: str) -> bool:
        return bool(sync(self._store.exists(self._prefix + key)))

    def has_node(self, path: str) -> bool:
        return any(self.has(f"{path}/{name}".lstrip("/")) for name in _DOCUMENTS)

    def keys(self) -> tuple[list[str], bool]:
        """All the keys and true, or where those cannot be had, the keys of the nodes' documents and false."""
        root = next((name for name in _DOCUMENTS if self.get(name) is not None), None)
        if root is None:
            raise FileNotFoundError(f"{self} is not a Zarr array or group")
        # Over HTTP a listing is whatever links the server's page happens to have.
        if self._store.supports_listing and not self._name.startswith(("http://", "https://", "<FsspecStore(HTTPFileSystem")):
            try:
                keys = self._list()
            except NotImplementedError:
                # VirtualiZarr's store lists only one folder at a time.
                return sync(self._documents_below("")), False
            if root in keys:
                return keys, True
        document = json.loads(self.get(".zmetadata" if root == ".zgroup" else root) or "{}")
        if root == ".zarray" or document.get("node_type") == "array":
            return [root], False
        members = (document.get("consolidated_metadata") or {} if root == "zarr.json" else document).get("metadata")
        if members is None:
            raise ValueError(f"{self} cannot be listed and has no consolidated metadata, so its arrays cannot be found")
        return [root, *(f"{path}/zarr.json" if root == "zarr.json" else path for path in members)], False

    def check_is_new(self) -> None:
        if self._store.read_only:
            raise ValueError(f"{self} is read-only")
        if self._list():
            raise FileExistsError(f"{self} is not empty, and a store cannot replace its contents in one step")

    def begin(self, path: str, attempt: int, documents: list[tuple[str, str]]) -> None:
        prefix = f"{path}/" if path else ""
        if attempt:
            self.clear(prefix)
        # A store that keeps the metadata itself, as Icechunk does, takes no chunk of an unknown array. It shows nothing
        # to others before a commit.
        if not self._store.supports_consolidated_metadata:
            for name, text in documents:
                self.put(prefix + name, text.encode())

    def clear(self, prefix: str = "") -> None:
        # The metadata goes first, so that nobody opens what is left.
        for key in sorted(self._list(prefix), key=lambda key: not key.endswith(_DOCUMENTS)):
            self.delete(key)
