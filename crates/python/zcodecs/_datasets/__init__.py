"""Whole datasets in any of zarr's stores."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .. import _native
from ..exceptions import CodecError
from .folder import Folder
from .workplace import Progress, Workplace

Shape = str | Sequence[int | str] | Mapping[str, int | str]
Rules = Mapping[str, Mapping[str, Any]]

_SERIALIZERS = ("bytes", "numcodecs.pcodec")
_MEANING = ("dtype", "units", "calendar", "scale_factor", "add_offset", "_Unsigned", "_FillValue", "missing_value", "fill_value")


def _shape(shape: Shape | None) -> str | None:
    if isinstance(shape, Mapping):
        return ",".join(f"{name}={length}" for name, length in shape.items())
    return shape if shape is None or isinstance(shape, str) else ",".join(map(str, shape))


def _rule(
    arrays: str | None,
    /,
    chunks: Shape | None = None,
    shards: Shape | None = None,
    codecs: str | Sequence[Any] | None = None,
    max_error: float | str | None = None,
) -> dict[str, str | None]:
    if codecs is not None and not isinstance(codecs, str):
        codecs = json.dumps(list(codecs), default=lambda codec: codec.to_dict())
    bound = None if max_error is None else str(max_error)
    return {"arrays": arrays, "chunks": _shape(chunks), "shards": _shape(shards), "codecs": codecs, "max_error": bound}


def _options(for_all: Mapping[str, Any], rules: Rules | None, **others: Any) -> str:
    named = [_rule(arrays, **settings) for arrays, settings in (rules or {}).items()]
    return json.dumps({"rules": [_rule(None, **for_all), *named], **others})


def recode(
    source: Any,
    destination: Any,
    *,
    chunks: Shape | None = None,
    shards: Shape | None = None,
    codecs: str | Sequence[Any] | None = None,
    max_error: float | str | None = None,
    rules: Rules | None = None,
    readers: str = "all",
    prefer: str = "balance",
    zarr_format: int = 3,
    dry_run: bool = False,
    verify: bool = False,
    client: Any = None,
    progress: bool | Progress | None = None,
) -> list[dict[str, Any]]:
    """Copies an array or a group to an empty place, as the command does, and returns what each array has become.

    `rules` gives other `chunks`, `shards`, `codecs` or `max_error` to the arrays that match each of its keys. With a Dask
    `client`, its workers do the copying. After a failure the destination is empty again.
    """
    if zarr_format not in (2, 3):
        raise ValueError(f"zarr_format is 2 or 3, not {zarr_format!r}")
    for_all = {"chunks": chunks, "shards": shards, "codecs": codecs, "max_error": max_error}
    options = _options(for_all, rules, readers=readers, prefer=prefer, zarr_format=zarr_format, verify=bool(verify))
    old = Folder(source)
    if dry_run:
        return list(Workplace([old], progress=progress).run(_native.recode, old, None, options)["arrays"])
    new = Folder(destination, writing=True)
    new.check_is_new()
    try:
        outcome = Workplace([old, new], client, progress).run(_native.recode, old, new, options)
        if outcome["differences"]:
            raise CodecError(f"the copy differs from the source: {'; '.join(one['message'] for one in outcome['differences'])}")
    except BaseException:
        new.clear()
        raise
    return list(outcome["arrays"])


def diff(
    a: Any,
    b: Any,
    *,
    max_error: float | str | None = None,
    rules: Rules | None = None,
    client: Any = None,
    progress: bool | Progress | None = None,
) -> list[dict[str, Any]]:
    """The ways in which two arrays or groups differ in values, masks or attributes. It is empty if they are the same."""
    first, second = Folder(a), Folder(b)
    options = _options({"max_error": max_error}, rules)
    return list(Workplace([first, second], client, progress).run(_native.diff, first, second, options))


def suggest(
    source: Any,
    *,
    chunks: Shape | None = None,
    shards: Shape | None = None,
    rules: Rules | None = None,
    readers: str = "all",
    prefer: str = "balance",
    progress: bool | Progress | None = None,
) -> dict[str, dict[str, Any]]:
    """Chooses lossless codecs from a sample of a stored dataset, as the `encoding=` of xarray's `to_zarr` for Zarr v3.

    They hold any other values of the same types too.
    """
    import xarray

    if any("max_error" in settings for settings in (rules or {}).values()):
        raise ValueError("only recode can hold the values to a max_error")
    folder = Folder(source)
    for_all = {"chunks": chunks, "shards": shards, "codecs": "auto"}
    options = _options(for_all, rules, readers=readers, prefer=prefer, holds_any_values=True)
    arrays = Workplace([folder], progress=progress).run(_native.recode, folder, None, options)["arrays"]
    place = getattr(source, "store_path", source)
    variables = xarray.open_dataset(place, engine="zarr", chunks=None, create_default_indexes=False).variables
    return {array["path"]: _encoding(array, variables[array["path"]].encoding) for array in arrays if array["path"] in variables}


def _encoding(array: Mapping[str, Any], old: Mapping[str, Any]) -> dict[str, Any]:
    # `encoding=` replaces a variable's own, whose packing, mask and units say what the codecs are handed.
    encoding = {key: old[key] for key in _MEANING if key in old}
    codecs = array["codecs"]
    middle = next(index for index, codec in enumerate(codecs) if codec["name"] in _SERIALIZERS or "vlen" in codec["name"])
    encoding |= {"chunks": tuple(array["chunks"]), "filters": codecs[:middle], "compressors": codecs[middle + 1 :]}
    if codecs[middle]["name"] != "bytes" and codecs[middle]["name"] in _SERIALIZERS:
        encoding["serializer"] = codecs[middle]
    return encoding | ({"shards": tuple(array["shards"])} if array["shards"] else {})
