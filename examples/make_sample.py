"""Write examples/air_temperature.zarr with zarr-python's defaults, from the benchmark corpus.

make_sample.py CORPUS
"""

import sys
from pathlib import Path

import numpy as np
import zarr

YEARS = 48
ATTRIBUTES = {
    "long_name": "Annual mean air temperature over North America, scenario A1B",
    "units": "K",
    "source": "Met Office, A1B_north_america.nc in iris-sample-data 2.5.2",
    "licence": "British Crown copyright, 2018. Contains public sector information licensed under the "
    "Open Government Licence.",
}


def main(corpus: str) -> None:
    data = np.fromfile(Path(corpus, "air_temperature.bin"), "<f4").reshape(-1, 37, 49)[:YEARS]
    folder = Path(__file__).with_name("air_temperature.zarr")
    names = ["time", "latitude", "longitude"]
    zarr.create_array(folder, data=data, dimension_names=names, attributes=dict(ATTRIBUTES), overwrite=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
