"""Turns an index, as NumPy takes it, into the places in a file of the elements that it selects."""

import array
import math
import operator
from typing import Any, NamedTuple

from gi.overrides._cumem.extend import _
from gi.overrides._cumem.tensor import _expand_key

from .header import ITEM_SIZES, SafetensorsEntry


class Selection(NamedTuple):
    """A strided view of a file. Strides are in bytes, and may be negative."""

    offset: int
    shape: list[int]
    strides: list[int]
    item_size: int

    def get_size(self) -> int:
        return math.prod(self.shape) * self.item_size

    def get_extent(self) -> range:
        """Return the offsets from the lowest byte to the highest."""
        reaches = [(length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True)]
        below = sum(reach for reach in reaches if reach < 0)
        return range(self.offset + below, self.offset + sum(reaches) - below + self.item_size)

    def narrow(self, axis: int, start: int, stop: int) -> "Selection":
        shape = [*self.shape[:axis], stop - start, *self.shape[axis + 1 :]]
        return self._replace(offset=self.offset + start * self.strides[axis], shape=shape)

    def find_runs(self) -> "Selection":
        """Return the same bytes with the longest items: the last axes, where contiguous, become part of each."""
        rank, size = len(self.shape), self.item_size
        while rank > 0 and (self.strides[rank - 1] == size or self.shape[rank - 1] == 1):
            rank -= 1
            size *= self.shape[rank]
        return Selection(self.offset, self.shape[:rank], self.strides[:rank], size)

    def list_ranges(self) -> "array.array[int]":
        """Return a row of (offset in C order, offset in the file, size) for each item."""
        offsets = array.array("Q", [self.offset])
        for length, stride in zip(self.shape, self.strides, strict=True):
            starts, offsets = offsets, array.array("Q")
            for start in starts:
                offsets.extend(range(start, start + length * stride, stride))
        ranges = array.array("Q", [self.item_size]) * (3 * len(offsets))
        ranges[0::3] = array.array("Q", range(0, self.get_size(), self.item_size))
        ranges[1::3] = offsets
        return ranges


def select(entry: SafetensorsEntry, data_offset: int, key: Any) -> Selection:
    """Apply integers, slices and an ellipsis to a tensor in a file."""
    item_size = ITEM_SIZES[entry.dtype]
    offset, shape, strides = data_offset + entry.begin, [], []
    for axis, (length, item) in enumerate(zip(entry.shape, _expand_key(key, len(entry.shape)), strict=True)):
        stride = math.prod(entry.shape[axis + 1 :]) * item_size
        if isinstance(item, slice):
            indices = range(length)[item]
            offset += indices.start * stride
            shape.append(len(indices))
            strides.append(stride * indices.step if len(indices) > 1 else stride)
        elif isinstance(item, bool) or not hasattr(item, "__index__"):
            raise TypeError(_("A tensor's indices are integers, slices and one ellipsis, not %s") % type(item).__name__)
        elif -length <= (index := operator.index(item)) < length:
            offset += index % length * stride
        else:
            message = _("The index {index} is outside axis {axis}, of length {length}")
            raise IndexError(message.format(index=index, axis=axis, length=length))
    return Selection(offset, shape, strides, item_size)
