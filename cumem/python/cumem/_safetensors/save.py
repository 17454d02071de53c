"""Saves tensors to one file, which replaces the old one whole or not at all."""

import concurrent.futures
import math
import os
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any, Literal, overload

from gi.overrides._cumem.extend import _
from gi.overrides._cumem.paths import as_file

from .._arrays import empty
from .._classes import TENSOR_MAX_RANK, Batch, Context, GLib, HostMemory, Memory
from .._devices import get_context
from .frameworks import check_mapping, describe, get_bytes, import_elements, is_instance
from .header import ITEM_SIZES, PathLike, SafetensorsEntry, format_header
from .progress import ProgressLike, Report, as_report

# The last save to each path. Its thread holds the future until it is done.
_saving: weakref.WeakValueDictionary[str, Future[None]] = weakref.WeakValueDictionary()
os.register_at_fork(after_in_child=_saving.clear)


def _as_plain(array: Any) -> Any:
    """Return an array whose bytes are its values, and that Cumem can describe."""
    if is_instance(array, "torch", "Tensor"):
        array = array.resolve_conj().resolve_neg()
        return array.contiguous() if array.ndim > TENSOR_MAX_RANK else array
    if is_instance(array, "numpy", "generic"):
        return array[...]
    return array


def _get_packed_bytes(array: Any, size: int, context: Context) -> Memory:
    tensor = import_elements(array, context)
    if not tensor.is_contiguous():
        strided, tensor = tensor, empty(tensor.shape, tensor.dtype, kind="host", device=context)
        tensor.copy_from(strided)
    return get_bytes(tensor, size)


def _make_batch(tensors: Mapping[str, Any], path: PathLike, metadata: Mapping[str, str] | None) -> Batch:
    context, described = get_context(), []
    for name, array in tensors.items():
        try:
            array = _as_plain(array)
            dtype, shape = describe(array, context)
            size = math.prod(shape) * ITEM_SIZES[dtype]
            described.append((name, dtype, shape, size, _get_packed_bytes(array, size, context) if size else None))
        except (BufferError, TypeError, ValueError) as error:
            raise ValueError(f"{name!r}: {error}") from None

    entries, offset = {}, 0
    # The widest types come first, so that every tensor is aligned in the file.
    for name, dtype, shape, size, _memory in sorted(described, key=lambda item: -ITEM_SIZES[item[1]]):
        entries[name] = SafetensorsEntry(dtype, shape, offset, offset + size)
        offset += size
    header = format_header({name: entries[name] for name in tensors}, metadata)

    batch, file = Batch(replace=True), as_file(path)
    batch.add_store(file, 0, HostMemory.new_for_bytes(context, header))
    for name, *_layout, memory in described:
        if memory is not None:
            batch.add_store(file, len(header) + entries[name].begin, memory)
    return batch


def _start(batch: Batch, report: Report | None) -> Future[None]:
    future: Future[None] = Future()
    future.set_running_or_notify_cancel()
    context = GLib.MainContext()
    ready: list[Any] = []  # The batch and its result, once it has ended.

    def finish() -> None:
        while not ready:
            context.iteration(True)
        try:
            # Popped, so that the tensors are let go of before anybody hears of the end.
            Batch.run_finish(ready.pop(0), ready.pop(0))
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(None)

    context.push_thread_default()
    try:
        batch.run_async(None, report, lambda *arguments: ready.extend(arguments))
    finally:
        context.pop_thread_default()
    # Not a daemon, so that the process does not exit before the file is whole.
    threading.Thread(target=finish, name="cumem-save", daemon=False).start()
    return future


@overload
def save_safetensors(
    tensors: Mapping[str, Any],
    path: PathLike,
    metadata: Mapping[str, str] | None = None,
    *,
    direct: bool = False,
    progress: ProgressLike = None,
    wait: Literal[True] = True,
) -> None: ...
@overload
def save_safetensors(
    tensors: Mapping[str, Any],
    path: PathLike,
    metadata: Mapping[str, str] | None = None,
    *,
    direct: bool = False,
    progress: ProgressLike = None,
    wait: Literal[False],
) -> Future[None]: ...
def save_safetensors(
    tensors: Mapping[str, Any],
    path: PathLike,
    metadata: Mapping[str, str] | None = None,
    *,
    direct: bool = False,
    progress: ProgressLike = None,
    wait: bool = True,
) -> Future[None] | None:
    """Save arrays of any library, device and strides to a safetensors file, which is replaced whole or not at all.

    With wait=False, return a future at once. The file gets the values that the tensors have at this call, however they
    change afterwards, and `progress` runs on another thread. A save first waits for an unfinished one to the same path.

    `direct` and `progress` are as for load_safetensors().
    """
    check_mapping(tensors)
    report, key = as_report(progress), os.path.realpath(path)
    try:
        batch = _make_batch(tensors, path, metadata)
    except ValueError as error:
        raise ValueError(_("Cannot save “%(path)s”: %(cause)s") % {"path": os.fspath(path), "cause": error}) from None
    batch.set_direct(direct)

    # Otherwise the older values could be the last to arrive.
    if (earlier := _saving.get(key)) is not None:
        concurrent.futures.wait([earlier])
    if wait:
        batch.run(progress=report)
        return None
    future = _saving[key] = _start(batch, report)
    return future
