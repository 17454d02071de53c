"""Takes the element types of NumPy, ml_dtypes and PyTorch, and their names, wherever a Cumem.DType is taken."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from .extend import Cumem, _, extends, original

_BY_NAME = {original.DType.get_name(dtype): dtype for name, dtype in vars(Cumem.DType).items() if name.isupper()}
# NumPy and PyTorch agree on these.
_PYTHON_TYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def _get_name(value: Any) -> str | None:
    """Return the name of another library's type. A library that is not imported cannot have made it."""
    if isinstance(value, str):
        return value.removeprefix("torch.")
    if isinstance(value, type) and value in _PYTHON_TYPES:
        return _PYTHON_TYPES[value]
    if isinstance(value, getattr(sys.modules.get("torch"), "dtype", ())):
        return str(value).removeprefix("torch.")
    if (numpy := sys.modules.get("numpy")) is not None and isinstance(value, type | numpy.dtype):
        with contextlib.suppress(TypeError):
            dtype = numpy.dtype(value)
            # NumPy 1 picks a type for an abstract one, such as numpy.floating.
            is_abstract = isinstance(value, type) and issubclass(value, numpy.generic) and value is not dtype.type
            return str(dtype.name) if dtype.isnative and not is_abstract else None
    return None


def as_dtype(value: Any) -> Any:
    """Like DType.from_object(), but leave the checking of a number to PyGObject."""
    if type(value) is Cumem.DType or type(value) is int:
        return value
    name = _get_name(value)
    if name in _BY_NAME:
        return _BY_NAME[name]
    if isinstance(value, str) and value.isprintable():
        with contextlib.suppress(GLib.Error):
            return Cumem.dtype_from_typestr("=" + value if value.isidentifier() else value)[-1]
    raise TypeError(
        _(
            "%(value)r is not an element type. Pass a Cumem.DType, a dtype of NumPy or PyTorch in this machine's byte "
            "order, or one of these names: %(names)s"
        )
        % {"value": value, "names": ", ".join(_BY_NAME)}
    )


def _taking_any_dtype(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def call(dtype: Any) -> Any:
        return function(as_dtype(dtype))

    call.__doc__ = function.__doc__
    return call


for _name in "get_name", "get_size", "get_typestr":
    _function = _taking_any_dtype(getattr(Cumem.DType, _name))
    setattr(Cumem.DType, _name, staticmethod(_function))
    setattr(Cumem, f"dtype_{_name}", _function)


@extends(Cumem.DType)
class DType:
    @staticmethod
    def from_object(value: Any) -> Any:
        """Return the Cumem.DType for a type of NumPy, ml_dtypes, PyTorch or Python, or for a name such as "float32"."""
        return Cumem.DType(as_dtype(value))
