"""What all the classes share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from .. import _chains, _native
from .._buffers import Array, Buffer, as_array, flatten


class Codec(ABC):
    """A codec whose settings are its public attributes. Scratch memory is kept by the process, for all of them."""

    codec_id: ClassVar[str]

    @abstractmethod
    def encode(self, buf: Any) -> Any:
        """Encodes a buffer."""

    @abstractmethod
    def decode(self, buf: Buffer, out: Any = None) -> Any:
        """Decodes a buffer, into `out` if there is one."""

    def get_config(self) -> dict[str, Any]:
        """The settings, and the codec's `id`."""
        settings = {name: value for name, value in vars(self).items() if name[0] != "_" and name != "max_buffer_size"}
        return {"id": self.codec_id} | {
            name: value.str if isinstance(value, np.dtype) else value for name, value in settings.items()
        }

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """The codec with these settings, which have no `id`."""
        return cls(**config)

    def __eq__(self, other: object) -> bool:
        return hasattr(other, "get_config") and self.get_config() == other.get_config()

    def _shown(self) -> dict[str, object]:
        """What `repr` lists."""
        return {name: value for name, value in self.get_config().items() if name != "id"}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._shown().items())})"

    def _chain(self, shape: Sequence[int], dtype: np.dtype[Any]) -> _native.Chain:
        return _chains.v2(_chains.zarray(shape, dtype.str, [self.get_config()]), None)


class Verbatim(str):
    """Text that `repr` does not quote."""

    def __repr__(self) -> str:
        return str(self)


def typed(buf: Buffer, dtype: np.dtype[Any]) -> Array:
    """A buffer's memory as one axis of `dtype`. One that is not contiguous is copied."""
    return flatten(as_array(buf).ravel("A")).view(dtype)


def deliver(values: Array, out: Any) -> Any:
    """Gives `values`, or copies them to `out` in the order of its memory."""
    if out is None:
        return values
    target = as_array(out)
    if values.dtype.hasobject != target.dtype.hasobject:
        raise (ValueError if values.dtype.hasobject else TypeError)(f"an `out` of {target.dtype} cannot hold {values.dtype}")
    values = values if values.dtype.hasobject else typed(values, target.dtype)
    target[...] = values.reshape(target.shape, order="F" if target.flags.fnc else "C")
    return target
