"""Constructors that take Python's buffers, paths and owners, and construction from properties."""

from functools import partial
from typing import Any

from gi.repository import Gio, GObject

from . import _helper
from .arguments import freeze_bytes
from .dtypes import as_dtype
from .extend import CLASSES, MEMORY_CLASSES, Cumem, extends, original
from .owners import as_owner, borrow
from .paths import as_file

Cumem.DeviceMemory.new = _helper.new_device
Cumem.PinnedMemory.new = _helper.new_pinned
Cumem.ManagedMemory.new = _helper.new_managed
Cumem.HostMemory.new = _helper.new_host

_initialise = _helper.Interruptible(Gio.Initable.init)


def _borrow(cls: Any, context: Any, buffer: Any, access: Any) -> Any:
    address, size, read_only, holder = _helper.hold_buffer(buffer, context, False)
    if access is None:
        access = Cumem.Access.READ if read_only else Cumem.Access.READ_WRITE
    if access & Cumem.Access.WRITE:
        address, size, _, holder = _helper.hold_buffer(buffer, context, True)
    return borrow(
        partial(getattr(original, cls.__name__).new_for_address, context, address, size, access), buffer, holder
    )


@extends(*(cls for cls in CLASSES if issubclass(cls, Gio.Initable)))
class Initable:
    def __init__(self: Any, **properties: Any) -> None:
        """Construct the object from its properties and initialise it, which may raise a GLib.Error."""
        GObject.Object.__init__(self, **properties)
        _initialise(self, None)


@extends(*MEMORY_CLASSES)
class BuiltInMemory:
    @classmethod
    def new_for_address(cls, context: Any, address: int, size: int, access: Any, owner: object = None) -> Any:
        """Borrow the bytes at an address, keeping `owner`, which may be any object, alive meanwhile."""
        return borrow(partial(getattr(original, cls.__name__).new_for_address, context, address, size, access), owner)


@extends(Cumem.RegisteredMemory, Cumem.HostMemory)
class BorrowingMemory:
    @classmethod
    def new_for_bytes(cls, context: Any, bytes: Any) -> Any:
        """Borrow a GLib.Bytes or Python bytes, read-only. Any other buffer is copied first."""
        return getattr(original, cls.__name__).new_for_bytes(context, freeze_bytes(bytes, context))


@extends(Cumem.RegisteredMemory)
class RegisteredMemory:
    @classmethod
    def new(cls, context: Any, buffer: Any, access: Any = None) -> Any:
        """Page-lock a C-contiguous buffer in place, and keep it alive. `access` defaults to all that it allows."""
        return _borrow(cls, context, buffer, access)


@extends(Cumem.HostMemory)
class HostMemory:
    @classmethod
    def new_for_buffer(cls, context: Any, buffer: Any, access: Any = None) -> Any:
        """Borrow a C-contiguous buffer without a copy, and keep it alive. `access` defaults to all that it allows."""
        return _borrow(cls, context, buffer, access)


@extends(Cumem.DeviceMemory)
class DeviceMemory:
    @staticmethod
    def new_from_file(context: Any, file: Any, cancellable: Any = None) -> Any:
        """Allocate device memory and load a whole file, given as a path or a Gio.File, into it."""
        return original.DeviceMemory.new_from_file(context, as_file(file), cancellable)


@extends(Cumem.Context)
class Context:
    @staticmethod
    def new_wrapped(cu_context: int, owner: object = None) -> Any:
        """Use another library's CUcontext, keeping `owner`, which may be any object, alive meanwhile."""
        return original.Context.new_wrapped(cu_context, as_owner(owner))


@extends(Cumem.Stream)
class Stream:
    @staticmethod
    def new_wrapped(context: Any, handle: int, owner: object = None) -> Any:
        """Use another library's CUstream, keeping `owner`, which may be any object, alive meanwhile."""
        return original.Stream.new_wrapped(context, handle, as_owner(owner))


@extends(Cumem.Array)
class Array:
    @staticmethod
    def new(
        context: Any,
        dtype: Any,
        channels: int,
        width: int,
        height: int = 0,
        depth: int = 0,
        flags: Any = Cumem.ArrayFlags.NONE,
    ) -> Any:
        """Allocate a CUDA array: 1D without `height` and `depth`, and 2D without `depth`."""
        return original.Array.new(context, as_dtype(dtype), channels, width, height, depth, flags)


@extends(Cumem.Pool)
class Pool:
    def alloc(self: Any, size: int, flags: Any = Cumem.AllocFlags.NONE, stream: Any = None) -> Any:
        """Allocate `size` bytes of the pool's kind, for use on `stream` or, without one, on any stream."""
        return original.Pool.alloc(self, size, flags, stream)
