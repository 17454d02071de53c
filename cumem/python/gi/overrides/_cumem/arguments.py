"""Converts Python arguments to the types that the C functions take."""

import array
from typing import Any

from gi.repository import GLib

from . import _helper
from .extend import Cumem, _


def share_bytes(data: Any, user: Any) -> Any:
    """Return a GLib.Bytes that shares a buffer's bytes, which must not change while it is in use.

    Here and below, `user` is the context that the bytes are for, or an object of that context.
    """
    return data if isinstance(data, GLib.Bytes) else _helper.box_bytes(data, user).get_bytes()


def copy_bytes(data: Any, user: Any) -> Any:
    """Return a GLib.Bytes with a copy of a buffer's contents."""
    if isinstance(data, GLib.Bytes):
        return data
    # PyGObject converts any other type element by element.
    return GLib.Bytes.new(data if type(data) is bytes else _helper.copy_buffer(data, user))


def freeze_bytes(data: Any, user: Any) -> Any:
    """Like copy_bytes(), for large data: a `bytes` object is immutable, so it is shared and not copied."""
    return share_bytes(data if isinstance(data, GLib.Bytes | bytes) else _helper.copy_buffer(data, user), user)


def as_ranges(ranges: Any) -> Any:
    """Return the packed Cumem.Range structures for rows of (offset, source_offset, size)."""
    if isinstance(ranges, GLib.Bytes):
        return ranges
    if not _helper.has_buffer(ranges):
        return share_bytes(_pack_ranges(ranges.tolist() if hasattr(ranges, "tolist") else ranges), None)
    if _helper.hold_elements(ranges)[1] is None:
        raise TypeError(_("A range is (offset, source_offset, size), not %r") % (ranges,))

    view = memoryview(ranges)
    if view.nbytes == 0:
        return GLib.Bytes.new(b"")
    flat = view.ndim == 1 and len(view) % 3 == 0
    if not flat and not (view.ndim == 2 and view.shape is not None and view.shape[1] == 3):
        raise ValueError(_("Ranges are rows of (offset, source_offset, size), but the shape is %s") % (view.shape,))
    # A negative number turns into one of 2**63 or more, which is out of range for every memory.
    if view.itemsize == 8 and view.format.lstrip("@=") in ("Q", "L", "q", "l"):
        return share_bytes(view if view.c_contiguous else view.tobytes(), None)
    if flat:
        raise TypeError(_("Ranges in one dimension must be 64-bit integers, but their format is %r") % view.format)
    return share_bytes(_pack_ranges(ranges.tolist()), None)


def _pack_ranges(rows: Any) -> "array.array[int]":
    packed = array.array("Q")
    for row in rows:
        values = [row.offset, row.source_offset, row.size] if isinstance(row, Cumem.Range) else list(row)
        if len(values) != 3:
            raise ValueError(_("A range is (offset, source_offset, size), not %r") % (row,))
        packed.fromlist(values)
    return packed
