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

def hold_buffer(buffer: object, writable: bool, /) -> tuple[int, int, bool, object]:
    """Return a contiguous buffer's address, its size, whether it is read-only, and an object that keeps it exported."""

def get_address(view: memoryview, /) -> int:
    """Return the address of the element whose indices are all 0."""

def box_bytes(buffer: object, /) -> Any:
    """Return an object whose get_bytes() is a GLib.Bytes that shares the buffer's bytes."""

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
def iterate_main_context(context: object, /) -> tuple[int, set[int]]:
    """Dispatch what is ready. Return the poll timeout (milliseconds, or -1) and the file descriptors to watch."""
