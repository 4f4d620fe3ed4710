"""The limits on untrusted input, which hold for the whole process."""

from . import _chains, _native


def limits() -> dict[str, int]:
    """Each limit's name and value."""
    return _native.limits()


def set_limits(**changes: int) -> None:
    """Changes the limits that are named, as in `set_limits(decoded_bytes=16 << 30)`."""
    _native.set_limits(changes)
    _chains.forget()
