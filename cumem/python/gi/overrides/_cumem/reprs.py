"""The __repr__ methods. None of them reads the bytes or waits for the GPU."""

from typing import Any

from .extend import MEMORY_CLASSES, Cumem, extends


def _describe_device(context: Any) -> str:
    device = context.get_device()
    return f"on {device.get_name()}" if device is not None else "that was never initialised"


# GObject.Object comes before the interface among the bases, so its __repr__ would hide one on Cumem.Memory.
@extends(*MEMORY_CLASSES)
class BuiltInMemory:
    def __repr__(self: Any) -> str:
        """Describe the memory."""
        if self.is_closed():
            return f"<Cumem.{type(self).__name__}, closed>"
        read_only = ", read-only" if self.is_read_only() else ""
        place = f"at {self.get_address():#x} {_describe_device(self.get_context())}"
        return f"<Cumem.{type(self).__name__} of {self.get_size()} bytes {place}{read_only}>"


@extends(Cumem.Tensor)
class Tensor:
    def __repr__(self: Any) -> str:
        """Describe the tensor."""
        dtype = Cumem.dtype_get_name(self.dtype)
        return f"<Cumem.Tensor {dtype} {self.shape}, strides {self.strides}, over {self.get_memory()!r}>"


@extends(Cumem.Array)
class Array:
    def __repr__(self: Any) -> str:
        """Describe the array."""
        extents = " x ".join(str(each) for each in (self.get_width(), self.get_height(), self.get_depth()) if each)
        return f"<Cumem.Array of {extents} texels, {self.get_channels()} x {Cumem.dtype_get_name(self.get_dtype())}>"


@extends(Cumem.Buffer)
class Buffer:
    def __repr__(self: Any) -> str:
        """Describe the buffer."""
        return f"<Cumem.Buffer of {self.get_size()} bytes, with room for {self.get_capacity()}>"


@extends(Cumem.Pool)
class Pool:
    def __repr__(self: Any) -> str:
        """Describe the pool."""
        kind = self.get_kind().value_nick
        return f"<Cumem.Pool of {kind} memory, {self.get_used()} bytes used and {self.get_cached()} cached>"


@extends(Cumem.Device)
class Device:
    def __repr__(self: Any) -> str:
        """Describe the device."""
        return f"<Cumem.Device {self.get_ordinal()}: {self.get_name()}, {self.get_total_memory()} bytes>"


@extends(Cumem.Context)
class Context:
    def __repr__(self: Any) -> str:
        """Describe the context."""
        return f"<Cumem.Context {_describe_device(self)}>"
