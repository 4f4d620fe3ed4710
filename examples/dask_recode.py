"""Recode an xarray dataset to Zarr v3 with blosc and zstd, on Dask.

    python dask_recode.py SOURCE DESTINATION [--scheduler tcp://HOST:8786]

Without a scheduler, it starts a cluster on this machine.
"""

import argparse

import xarray
import zarr
from distributed import Client
from zarr.codecs import BloscCodec

# Dask runs a task on each core, so a task needs no threads of its own.
SETTINGS = {"codec_pipeline.path": "zcodecs.ZcodecsPipeline", "codec_pipeline.max_workers": 1}
# The rest of a variable's encoding, such as its packing and its chunks, stays as it is.
OLD_CODECS = ("compressor", "compressors", "filters", "serializer")


def configure() -> None:
    zarr.config.set(SETTINGS)


def recode(client: Client, source: str, destination: str) -> None:
    # This also reaches the workers that join later.
    client.register_worker_callbacks(configure)
    with zarr.config.set(SETTINGS):
        dataset = xarray.open_zarr(source)
        for variable in dataset.variables.values():
            variable.encoding = {key: value for key, value in variable.encoding.items() if key not in OLD_CODECS}
            variable.encoding["compressors"] = [BloscCodec(cname="zstd", clevel=3, shuffle="bitshuffle")]
            if shards := variable.encoding.get("shards"):
                # Two tasks must not write one shard.
                variable.data = variable.chunk(dict(zip(variable.dims, shards, strict=True))).data
        dataset.to_zarr(destination, mode="w-", zarr_format=3, consolidated=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source")
    parser.add_argument("destination")
    parser.add_argument("--scheduler")
    arguments = parser.parse_args()
    with Client(arguments.scheduler) as client:
        recode(client, arguments.source, arguments.destination)


if __name__ == "__main__":
    main()
