"""Converts Python arguments to the types that the C functions take."""

import array
import os
import sys
from collections.abc import Callable
from typing import Any

from gi.repository import Gio, GLib, GObject

from . import _helper
from .extend import Cumem, _

Progress = Callable[..., object] | None

# The struct module's codes, by the kind of element in NumPy's type strings.
_CODES_BY_KIND = {"b": ["?"], "i": list("bhilqn"), "u": list("BHILQNc"), "f": list("efd"), "c": ["Zf", "Zd"]}
_KINDS = {code: kind for kind, codes in _CODES_BY_KIND.items() for code in codes}
_NATIVE_ORDER = "<" if sys.byteorder == "little" else ">"


def as_file(file: Any) -> Any:
    """Return a Gio.File for a path or a Gio.File."""
    if isinstance(file, Gio.File):
        return file
    path = os.fsencode(file)
    if b"\0" in path:
        raise ValueError(_("The path %r holds a null byte") % (file,))
    return Gio.File.new_for_path(path)


def share_bytes(data: Any) -> Any:
    """Return a GLib.Bytes that shares a buffer's bytes, which must not change while it is in use."""
    return data if isinstance(data, GLib.Bytes) else _helper.box_bytes(data).get_bytes()


def copy_bytes(data: Any) -> Any:
    """Return a GLib.Bytes with a copy of a buffer's contents."""
    if isinstance(data, GLib.Bytes):
        return data
    # PyGObject converts any other type element by element.
    return GLib.Bytes.new(data if type(data) is bytes else memoryview(data).tobytes())


def freeze_bytes(data: Any) -> Any:
    """Like copy_bytes(), for large data: a `bytes` object is immutable, so it is shared and not copied."""
    return share_bytes(data if isinstance(data, GLib.Bytes | bytes) else memoryview(data).tobytes())


def find_dtype(view: memoryview) -> Any:
    """Return the Cumem.DType of a buffer's elements, or None."""
    kind = _KINDS.get(view.format.lstrip("@=" + _NATIVE_ORDER))
    if kind is None:
        return None
    return Cumem.dtype_from_typestr(f"{_NATIVE_ORDER if view.itemsize > 1 else '|'}{kind}{view.itemsize}")[-1]


def copy_elements(data: Any, dtype: Any) -> Any:
    """Like copy_bytes(), but check that the elements are of type `dtype`. Untyped bytes always pass."""
    if not isinstance(data, GLib.Bytes | bytes | bytearray):
        view = memoryview(data)
        is_untyped = isinstance(data, memoryview) and view.format == "B"
        if not is_untyped and find_dtype(view) != dtype:
            raise TypeError(
                _("Expected elements of the type %(type)s, but their format is %(format)r. Convert them, or pass bytes")
                % {"type": Cumem.dtype_get_name(dtype), "format": view.format}
            )
    return copy_bytes(data)


def as_owner(owner: object) -> Any:
    """Return a GObject that keeps any Python object alive."""
    return owner if owner is None or isinstance(owner, GObject.Object) else _helper.new_owner(owner)


def as_ranges(ranges: Any) -> Any:
    """Return the packed Cumem.Range structures for rows of (offset, source_offset, size)."""
    if isinstance(ranges, GLib.Bytes):
        return ranges
    try:
        view = memoryview(ranges)
    except TypeError:
        return share_bytes(_pack_ranges(ranges))

    if view.nbytes == 0:
        return GLib.Bytes.new(b"")
    flat = view.ndim == 1 and len(view) % 3 == 0
    if not flat and not (view.ndim == 2 and view.shape is not None and view.shape[1] == 3):
        raise ValueError(_("Ranges are rows of (offset, source_offset, size), but the shape is %s") % (view.shape,))
    # A negative number turns into one of 2**63 or more, which is out of range for every memory.
    if view.itemsize == 8 and view.format.lstrip("@=") in ("Q", "L", "q", "l"):
        return share_bytes(view if view.c_contiguous else view.tobytes())
    if flat:
        raise TypeError(_("Ranges in one dimension must be 64-bit integers, but their format is %r") % view.format)
    return share_bytes(_pack_ranges(ranges.tolist()))


def _pack_ranges(rows: Any) -> "array.array[int]":
    packed = array.array("Q")
    for row in rows:
        values = [row.offset, row.source_offset, row.size] if isinstance(row, Cumem.Range) else list(row)
        if len(values) != 3:
            raise ValueError(_("A range is (offset, source_offset, size), not %r") % (row,))
        packed.fromlist(values)
    return packed
