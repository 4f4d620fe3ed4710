"""Our pipeline and zarr's own, for the tests that compare them."""

import pytest
import zarr


def zarrs_own():
    return zarr.config.set({"codec_pipeline.path": "zarr.core.codec_pipeline.BatchedCodecPipeline"})


@pytest.fixture
def pipeline():
    with zarr.config.set({"codec_pipeline.path": "zcodecs.ZcodecsPipeline", "codec_pipeline.strict": True}):
        yield
