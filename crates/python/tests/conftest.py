import pytest
import zarr


@pytest.fixture
def pipeline():
    with zarr.config.set({"codec_pipeline.path": "zcodecs.ZcodecsPipeline", "codec_pipeline.strict": True}):
        yield
