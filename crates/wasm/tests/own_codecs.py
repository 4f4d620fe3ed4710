"""Codecs that zcodecs lacks, as a user of zarr-python would add them. own-codecs.test.mjs has each in JavaScript."""

import json
from dataclasses import dataclass, replace

import numcodecs
import numpy as np
from zarr.abc.codec import ArrayArrayCodec, ArrayBytesCodec, BytesBytesCodec
from zarr.dtype import Int16
from zarr.registry import register_codec


class Named:
    is_fixed_size = False

    @classmethod
    def from_dict(cls, data):
        return cls(**data["configuration"])

    def to_dict(self):
        return {"name": self.name, "configuration": vars(self)}

    def compute_encoded_size(self, input_byte_length, chunk_spec):
        raise NotImplementedError


@dataclass(frozen=True)
class Xor(Named, BytesBytesCodec):
    name = "example.xor"
    key: int

    async def _encode_single(self, chunk, spec):
        return spec.prototype.buffer.from_bytes((chunk.as_numpy_array() ^ self.key).tobytes())

    _decode_single = _encode_single


@dataclass(frozen=True)
class Scale(Named, ArrayArrayCodec):
    name = "example.scale"
    factor: int

    def resolve_metadata(self, spec):
        return replace(spec, dtype=Int16(), fill_value=0)

    async def _encode_single(self, chunk, spec):
        return spec.prototype.nd_buffer.from_numpy_array((chunk.as_numpy_array() * self.factor).astype("i2"))

    async def _decode_single(self, chunk, spec):
        return spec.prototype.nd_buffer.from_numpy_array(chunk.as_numpy_array() / self.factor)


@dataclass(frozen=True)
class Json(Named, ArrayBytesCodec):
    name = "example.json"

    async def _encode_single(self, chunk, spec):
        return spec.prototype.buffer.from_bytes(json.dumps(chunk.as_numpy_array().ravel().tolist()).encode())

    async def _decode_single(self, chunk, spec):
        values = np.array(json.loads(chunk.to_bytes()), spec.dtype.to_native_dtype())
        return spec.prototype.nd_buffer.from_numpy_array(values.reshape(spec.shape))


class XorV2(numcodecs.abc.Codec):
    codec_id = "example.xor"

    def __init__(self, key):
        self.key = key

    def encode(self, buf):
        return np.frombuffer(numcodecs.compat.ensure_bytes(buf), "u1") ^ self.key

    def decode(self, buf, out=None):
        return self.encode(buf)


for codec in Xor, Scale, Json:
    register_codec(codec.name, codec)
numcodecs.register_codec(XorV2)
