"""Write the two samples with the defaults of zarr-python and xarray.

pip install iris-sample-data==2.5.2 netCDF4 xarray zarr && python make_sample.py
"""

from pathlib import Path

import iris_sample_data
import xarray
import zarr

YEARS, LEVELS = 48, 8
LICENCE = "British Crown copyright, 2018. Contains public sector information licensed under the Open Government Licence."
HERE = Path(__file__).parent


def load(name: str) -> tuple[xarray.Dataset, dict[str, str]]:
    credit = {"source": f"Met Office, {name} in iris-sample-data 2.5.2", "licence": LICENCE}
    return xarray.load_dataset(Path(iris_sample_data.path, name), decode_cf=False).drop_encoding(), credit


def main() -> None:
    dataset, credit = load("A1B_north_america.nc")
    zarr.create_array(
        HERE / "air_temperature.zarr",
        data=dataset.air_temperature[:YEARS].to_numpy(),
        dimension_names=["time", "latitude", "longitude"],
        attributes={"long_name": "Annual mean air temperature over North America, scenario A1B", "units": "K", **credit},
        overwrite=True,
    )
    dataset, credit = load("hybrid_height.nc")
    dataset = dataset.isel(model_level_number=slice(LEVELS)).assign_attrs(credit)
    dataset.to_zarr(HERE / "mountain_air.zarr", mode="w", zarr_format=3, consolidated=False)


if __name__ == "__main__":
    main()
