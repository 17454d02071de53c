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

from .._arrays import empty
from .._classes import TENSOR_MAX_RANK, Batch, Context, Gio, GLib, HostMemory, Memory
from .._devices import get_context
from .frameworks import describe, get_bytes, import_elements, is_instance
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

    batch = Batch(replace=True)
    batch.add_store(path, 0, HostMemory.new_for_bytes(context, header))
    for name, *_layout, memory in described:
        if memory is not None:
            batch.add_store(path, len(header) + entries[name].begin, memory)
    return batch


class _Run:
    """Carries an exception from the progress function, which cancels the batch, past the library."""

    def __init__(self, batch: Batch, report: Report | None) -> None:
        self._batch, self._report = batch, report
        self._cancellable = Gio.Cancellable()
        self._error: BaseException | None = None

    def _tell(self, done: int, total: int, *user_data: object) -> None:
        try:
            if self._report is not None and self._error is None:
                self._report(done, total)
        except BaseException as error:
            self._error = error
            self._cancellable.cancel()

    def run(self) -> None:
        try:
            self._batch.run(None, self._cancellable, self._report and self._tell)
        finally:
            if self._error is not None:
                raise self._error

    def start(self, future: Future[None]) -> None:
        context = GLib.MainContext()
        results: list[Any] = []

        def finish() -> None:
            while not results:
                context.iteration(True)
            try:
                self._batch.run_finish(results.pop())
            except GLib.Error as error:
                self._error = self._error or error
            del self._batch  # It holds the tensors.
            if self._error is None:
                future.set_result(None)
            else:
                future.set_exception(self._error)

        context.push_thread_default()
        try:
            self._batch.run_async(
                self._cancellable, self._report and self._tell, lambda *ready: results.append(ready[1])
            )
        finally:
            context.pop_thread_default()
        # Not a daemon, so that the process does not exit before the file is whole.
        threading.Thread(target=finish, name="cumem-save", daemon=False).start()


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
        _Run(batch, report).run()
        return None

    future: Future[None] = Future()
    future.set_running_or_notify_cancel()
    _Run(batch, report).start(future)
    _saving[key] = future
    return future
