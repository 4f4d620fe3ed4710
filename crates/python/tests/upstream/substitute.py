"""The pytest plugin that puts zcodecs in the place of what the tests were written for, and applies the exceptions."""

import os
import sys
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

import zcodecs

PACKAGE = os.environ["UPSTREAM"]
EXCEPTIONS = tomllib.loads(Path(__file__).with_name("exceptions.toml").read_text())[PACKAGE]


def pytest_configure():
    if PACKAGE == "zarr":
        import zarr

        # The tests reset the configuration, which reads the environment again.
        os.environ["ZARR_CODEC_PIPELINE__PATH"] = "zcodecs.ZcodecsPipeline"
        zarr.config.reset()
        assert type(zarr.zeros(1).async_array.codec_pipeline) is zcodecs.ZcodecsPipeline
        return
    zcodecs.numcodecs.register()
    ours = {name: getattr(zcodecs.numcodecs, name) for name in zcodecs.numcodecs.__all__ if name[0].isupper() and name != "Codec"}
    for module in [module for name, module in sys.modules.items() if name.split(".")[0] == "numcodecs"]:
        vars(module).update({name: ours[name] for name in ours.keys() & vars(module).keys()})


def pytest_collection_modifyitems(items):
    for item in items:
        for exception in EXCEPTIONS:
            if not any(fnmatchcase(item.nodeid.split("[")[0], f"tests/{pattern}") for pattern in exception["tests"]):
                continue
            if exception.get("where", "") not in item.nodeid:
                continue
            item.add_marker(
                {
                    "fails": pytest.mark.xfail(reason=exception["reason"], strict=True),
                    "skipped": pytest.mark.skip(reason=exception["reason"]),
                    "falls back": pytest.mark.filterwarnings("ignore::zcodecs.FallbackWarning"),
                }[exception["outcome"]]
            )
