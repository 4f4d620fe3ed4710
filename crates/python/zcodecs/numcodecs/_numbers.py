"""The compressors whose streams state the type of their numbers."""

from typing import Any, Literal

import numpy as np

from .. import _chains, _native
from .._buffers import Array, Buffer, as_bytes, flatten, little_endian, readable
from ._base import Codec, deliver


def _array(numbers: Array, number_type: str) -> Array:
    """`number_type` is a kind and a number of bits, such as `F32`."""
    return numbers.view(f"<{number_type[0].lower()}{int(number_type[1:]) // 8}")


class _NumberCodec(Codec):
    def _encode(self, values: Array) -> bytes:
        dtype = little_endian(values.dtype)
        # Binding would take a default for an invalid setting.
        _native.Codec(_chains.to_json(self.get_config()), True)
        return _native.encode(self._chain(values.shape, dtype), readable(values, dtype))


class PCodec(_NumberCodec):
    """Pco, a lossless compressor for numbers."""

    codec_id = "pcodec"

    def __init__(
        self,
        level: int = 8,
        *,
        mode_spec: Literal["auto", "classic"] = "auto",
        delta_spec: Literal["auto", "no_op", "none", "try_consecutive", "try_lookback"] = "auto",
        paging_spec: Literal["equal_pages_up_to"] = "equal_pages_up_to",
        delta_encoding_order: int | None = None,
        equal_pages_up_to: int = 1 << 18,
    ) -> None:
        self.level, self.mode_spec, self.delta_spec, self.paging_spec = level, mode_spec, delta_spec, paging_spec
        self.delta_encoding_order, self.equal_pages_up_to = delta_encoding_order, equal_pages_up_to

    def _shown(self) -> dict[str, object]:
        return dict(sorted(super()._shown().items()))

    def encode(self, buf: Buffer) -> bytes:
        values = flatten(buf)
        return self._encode(values.view(f"{values.dtype.byteorder}i8") if values.dtype.kind in "Mm" else values)

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        return deliver(_array(*_native.decode_pcodec(as_bytes(buf))), out)


class ZFPY(_NumberCodec):
    """zfp, with its header. `mode` is 2 for a fixed rate, 3 for precision and 4 for accuracy. A negative value is lossless."""

    codec_id = "zfpy"

    def __init__(
        self, mode: int = 4, tolerance: float = -1, rate: float = -1, precision: int = -1, compression_kwargs: object = None
    ) -> None:
        self.mode, self.tolerance, self.rate, self.precision = mode, tolerance, rate, precision

    def get_config(self) -> dict[str, Any]:
        # numcodecs repeats the mode's own setting, and ignores that when it reads a configuration.
        config, name = super().get_config(), {2: "rate", 3: "precision"}.get(self.mode, "tolerance")
        return config | {"compression_kwargs": {name: config[name]}}

    def _shown(self) -> dict[str, object]:
        return {name: value for name, value in super()._shown().items() if name != "compression_kwargs"}

    def encode(self, buf: Array) -> bytes:
        if not isinstance(buf, np.ndarray) or buf.dtype.hasobject:
            raise TypeError("zfpy needs a NumPy array of numbers")
        if not buf.flags.c_contiguous:
            raise ValueError("zfpy needs an array in C order, since the stream does not record another")
        return self._encode(buf)

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        numbers, number_type, shape = _native.decode_zfp(as_bytes(buf))
        return deliver(_array(numbers, number_type).reshape(shape), out)
