from collections.abc import Callable
from typing import Any

def new_device(context: Any, size: int) -> Any: ...
def new_pinned(context: Any, size: int) -> Any: ...
def new_managed(context: Any, size: int) -> Any: ...
def new_host(context: Any, size: int) -> Any: ...
def add_memory_methods(cls: type, /) -> None: ...
def locate(memory: Any, key: Any, /) -> tuple[int, int]: ...
def new_owner(value: object, /) -> Any:
    """Return a GObject that keeps `value` alive."""

def new_claim(user: Any, owner: Any, /) -> object:
    """Return an attribute for a memory or tensor, through which the collector sees what new_owner()'s result holds."""

def on_collection(phase: str, info: object, /) -> None:
    """The entry of gc.callbacks that claims need."""

# `user` is the context that a buffer is for, or an object of that context.
def set_buffer_adapter(adapter: Callable[[Any, Any], object], /) -> object:
    """Set adapter(value, user), which returns a buffer for a value that has none."""

def has_buffer(value: object, /) -> bool: ...
def hold_buffer(buffer: object, user: Any, writable: bool, /) -> tuple[int, int, bool, object]:
    """Return a contiguous buffer's address, its size, whether it is read-only, and an object that keeps it exported."""

def hold_elements(buffer: object, /) -> tuple[int, str | None, int, tuple[int, ...], tuple[int, ...], bool, object]:
    """Return a buffer's address, format, element size, shape and strides, and the last two of hold_buffer()."""

def copy_buffer(buffer: object, user: Any, /) -> bytes: ...
def box_bytes(buffer: object, user: Any, /) -> Any:
    """Return an object whose get_bytes() is a GLib.Bytes that shares the buffer's bytes."""

class Interruptible:
    """Wraps an introspected function, so that a signal's exception cancels it and is raised."""

    def __init__(self, function: Callable[..., Any], /) -> None: ...
    def __call__(self, *arguments: Any, **keywords: Any) -> Any: ...

def post(append: Callable[[Any], object], /, *values: Any, **more_values: Any) -> None:
    """Call `append` with a tuple of all the values."""

def call_or_cancel(
    function: Callable[..., object], errors: list[BaseException], cancellable: Any, /, *arguments: Any
) -> None:
    """Call the function unless there are errors. If it raises, add the exception to them and cancel."""

def forward_cancellation(source: Any, target: Any, /) -> object:
    """Cancel `target` when `source` is cancelled, for as long as the result lives."""

def upload(context: Any, buffer: object, dtype: int, /) -> Any:
    """Return a buffer's elements as a new tensor in device memory, or None if they are not contiguous in C order."""

def get_dlpack_device(tensor: Any, /) -> tuple[int, int]: ...
def export_tensor(tensor: Any, flags: int, device: tuple[int, int], stream: int, foreign: Any, /) -> tuple[int, bool]:
    """Like Tensor.to_dlpack_address(), and return the arguments of new_dlpack_capsule()."""

def new_dlpack_capsule(address: int, legacy: bool, /) -> object: ...
def take_dlpack_capsule(capsule: object, context: Any, stream: Any, /) -> Any: ...
def get_capsule_device(capsule: object, /) -> tuple[int, int]:
    """Return the device type and number of an unused DLPack capsule, or (0, 0)."""

def export_with_table(table: object, value: object, /) -> object:
    """Return a DLPack capsule from a C exchange table, with no stream ordered, or None if the table cannot give one."""

def get_table_stream(table: object, ordinal: int, /) -> int | None:
    """Return the producer's current stream on a GPU, or None if the table cannot tell."""

def new_main_context() -> object: ...
def call_in_main_context(context: object, function: Callable[[], object], /) -> object: ...
def wake_main_context(context: object, /) -> None: ...
def iterate_main_context(context: object, /) -> tuple[int, set[int]]:
    """Dispatch what is ready. Return the poll timeout (milliseconds, or -1) and the file descriptors to watch."""
