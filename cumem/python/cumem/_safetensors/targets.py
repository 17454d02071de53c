"""Checks the tensors of `into`, and finds those that share their bytes."""

import bisect
import itertools
import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from gi.overrides._cumem.extend import _

from .._classes import Context, DType
from .frameworks import describe, get_memory, import_elements, is_plain_torch
from .header import ITEM_SIZES
from .selection import Selection


class Target(NamedTuple):
    array: Any
    dtype: DType
    shape: list[int]
    address: int
    size: int
    # In bytes, or None in C order.
    strides: tuple[int, ...] | None

    def get_extent(self) -> range:
        if self.strides is None:
            return range(self.address, self.address + self.size)
        return Selection(self.address, self.shape, list(self.strides), ITEM_SIZES[self.dtype]).get_extent()

    def get_identity(self) -> tuple[object, ...]:
        """Return what tied tensors have in common."""
        return self.address, self.size, self.strides and (*self.strides, *self.shape)


def _overlaps_itself(shape: list[int], strides: tuple[int, ...], item_size: int) -> bool:
    reach = item_size
    for stride, length in sorted(zip(map(abs, strides), shape, strict=True)):
        if length > 1 and stride < reach:
            return True
        reach += (length - 1) * stride
    return False


def open_target(array: Any, context: Context) -> Target:
    """Raise whatever would keep an array from being written."""
    dtype, shape = describe(array, context)
    item_size = ITEM_SIZES[dtype]
    if is_plain_torch(array):
        # Its import can wait until the first bytes are on their way.
        address, strides = array.data_ptr(), None if array.is_contiguous() else [s * item_size for s in array.stride()]
    else:
        array = import_elements(array, context)
        if get_memory(array).is_read_only():
            raise ValueError(_("it is read-only"))
        address, strides = array.get_address(), None if array.is_contiguous() else array.get_strides()

    size = math.prod(shape) * item_size
    target = Target(array, dtype, shape, address, size, tuple(strides) if strides and size else None)
    if size and not address:
        raise ValueError(_("it has no storage"))
    if target.strides is not None and _overlaps_itself(shape, target.strides, item_size):
        raise ValueError(_("its elements overlap each other"))
    return target


def untie(targets: Mapping[str, Target], stored: Collection[str]) -> list[str]:
    """Return the `stored` names to load so that every target is filled: of tied tensors, the last.

    Strided targets may be interleaved, so only contiguous ones are checked for overlaps.
    """
    chosen = {target.get_identity(): name for name, target in targets.items() if name in stored}
    spans = sorted(
        (t.address, t.address + t.size, name) for name in chosen.values() if not (t := targets[name]).strides and t.size
    )
    for (_start, end, name), (start, _end, other) in itertools.pairwise(spans):
        if start < end:
            raise ValueError(_("%(name)r and %(other)r overlap in “into”") % {"name": name, "other": other})

    for name, target in targets.items():
        if name not in stored and (target.get_identity() not in chosen or not target.size):
            extent = target.get_extent()
            index = bisect.bisect(spans, extent.start, key=lambda span: span[0])
            if index == 0 or spans[index - 1][1] < extent.stop or not target.size:
                raise ValueError(_("it lacks %r of “into”. Pass “names” to load only some tensors") % (name,))
    return list(chosen.values())
