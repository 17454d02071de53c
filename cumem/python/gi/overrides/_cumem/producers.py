"""Asks an array for what its DLPack capsule does not say: its stream, and whether its bytes are its values."""

import sys
from typing import Any

from . import _helper
from .extend import _
from .streams import NamedStream, find_owner, get_current_stream

_TABLE = "__dlpack_c_exchange_api__"
_ARRAY_TYPES = {"torch": "Tensor", "cupy": "ndarray", "jax": "Array"}


def find_library(value: Any) -> str | None:
    """Return "torch", "cupy" or "jax" for an array of that library."""
    for library, name in _ARRAY_TYPES.items():
        if library in sys.modules and isinstance(value, getattr(sys.modules[library], name, ())):
            return library
    return None


def is_numpy_subclass(value: Any) -> bool:
    """Tell whether it is a NumPy array that can have attributes, and exports as any other does."""
    ndarray = getattr(sys.modules.get("numpy"), "ndarray", None)
    if ndarray is None or type(value) is ndarray or not isinstance(value, ndarray):
        return False
    return getattr(type(value), "__dlpack__", None) is getattr(ndarray, "__dlpack__", None)


def refuse_lazy_view(value: Any) -> None:
    """PyTorch negates and conjugates a view by setting a flag, which no protocol can pass on."""
    if hasattr(value, "is_neg") and (value.is_neg() or value.is_conj()):
        raise BufferError(
            _("Cannot import a view that is negated or conjugated lazily. Call resolve_conj().resolve_neg() on it")
        )


def find_exchange_table(value: Any) -> object:
    """Return DLPack's C exchange table, or None if there is none or a subclass has replaced __dlpack__."""
    if hasattr(type(value), _TABLE):
        for cls in type(value).__mro__:
            if _TABLE in vars(cls) or "__dlpack__" in vars(cls):
                return vars(cls).get(_TABLE)
    return None


def _get_interface(value: Any, name: str) -> dict[str, Any]:
    """Return an array interface, or an empty one: producers raise for the types that only DLPack can describe."""
    try:
        return dict(getattr(value, name, ()))
    except (BufferError, KeyError, RuntimeError, TypeError, ValueError):
        return {}


def _says_read_only(interface: dict[str, Any]) -> bool:
    return isinstance(data := interface.get("data"), tuple) and bool(data[1])


def is_read_only_on_host(value: Any, library: str | None) -> bool:
    if library is not None:
        return library == "jax"
    try:
        with memoryview(value) as view:
            return view.readonly
    except (BufferError, TypeError, ValueError):
        return _says_read_only(_get_interface(value, "__array_interface__"))


def describe_on_gpu(value: Any, library: str | None, table: object, ordinal: int) -> tuple[NamedStream | None, bool]:
    """Return the stream on which the producer works, if it tells, and whether the array is read-only."""
    if library == "jax":
        return None, True
    interface = _get_interface(value, "__cuda_array_interface__") if library is None else {}
    stream = None
    if interface.get("stream"):
        stream = find_owner(interface["stream"], ordinal, value)
    elif table is not None and (handle := _helper.get_table_stream(table, ordinal)) is not None:
        stream = find_owner(handle, ordinal)
    elif library is not None:
        stream = get_current_stream(library, ordinal)
    return stream, _says_read_only(interface)
