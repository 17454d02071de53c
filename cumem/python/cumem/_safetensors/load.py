"""Loads a checkpoint. All that can be refused is, before the first byte is written."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gi.overrides._cumem.extend import _

from .._classes import TENSOR_MAX_RANK, Context, DType, GLib
from .._devices import DeviceLike
from .files import Shard, Source, Stored, find_tensors, list_paths
from .frameworks import Framework, FrameworkName, Importer, check_mapping, import_elements, open_framework
from .header import SafetensorsEntry, refuse
from .jobs import Jobs, is_one_batch
from .progress import ProgressLike, as_report
from .selection import Selection, select
from .targets import open_target, untie


class _Part(NamedTuple):
    """What is wanted of a stored tensor."""

    shard: Shard
    entry: SafetensorsEntry
    shape: list[int]
    size: int
    # None for all of it.
    selection: Selection | None


def _refuse_tensor(path: Path, name: str, cause: object) -> ValueError:
    return refuse(path, f"{name!r}: {getattr(cause, 'message', cause)}")


def _find_part(name: str, stored: Stored, slices: Mapping[str, Any]) -> _Part:
    shard, entry = stored
    if name not in slices:
        return _Part(shard, entry, entry.shape, entry.end - entry.begin, None)
    try:
        selection = select(entry, shard.header.data_offset, slices[name])
    except (IndexError, TypeError, ValueError) as error:
        raise _refuse_tensor(shard.path, name, error) from None
    part = _Part(shard, entry, selection.shape, selection.get_size(), selection)
    if not is_one_batch(selection):
        _check_rank(name, part, TENSOR_MAX_RANK)
    return part


def _check_rank(name: str, part: _Part, limit: int) -> None:
    if len(part.shape) > limit:
        raise _refuse_tensor(part.shard.path, name, _("it has more than %d axes") % limit)


def _find_dtypes(parts: dict[str, _Part], framework: Framework) -> dict[DType, Any]:
    dtypes: dict[DType, Any] = {}
    limit = framework.get_max_rank()
    for name, part in parts.items():
        _check_rank(name, part, limit)
        if part.entry.dtype not in dtypes:
            dtypes[part.entry.dtype] = framework.find_dtype(part.entry.dtype)
        if dtypes[part.entry.dtype] is None:
            cause = _("the framework has no type %s. NumPy and CuPy get more types from the package ml_dtypes")
            raise _refuse_tensor(part.shard.path, name, cause % DType.get_name(part.entry.dtype))
    return dtypes


def _find_targets(path: Path, parts: dict[str, _Part], into: Mapping[str, Any], context: Context) -> dict[str, Any]:
    """Return the arrays to write, of which no two are tied."""
    targets = {}
    for name, array in into.items():
        part = parts.get(name)
        try:
            target = targets[name] = open_target(array, context)
        except (BufferError, RuntimeError, TypeError, ValueError, GLib.Error) as error:
            cause = _("cannot write the tensor of “into”: %s") % getattr(error, "message", error)
            raise _refuse_tensor(path, name, cause) from None
        if part is not None and (part.entry.dtype, part.shape) != (target.dtype, target.shape):
            stored = f"{DType.get_name(part.entry.dtype)} {part.shape}"
            given = f"{DType.get_name(target.dtype)} {target.shape}"
            cause = _("its dtype and shape are %(stored)s, but “into” has %(given)s")
            raise _refuse_tensor(part.shard.path, name, cause % {"stored": stored, "given": given})
    try:
        return {name: targets[name].array for name in untie(targets, parts)}
    except ValueError as error:
        raise refuse(path, error) from None


def _add_part(jobs: Jobs, part: _Part, array: Any, importer: Importer) -> None:
    shard, entry, _shape, size, selection = part
    if size and selection is None and (memory := importer.import_bytes(array, size)) is not None:
        jobs.add_bytes(memory, shard.file, shard.header.data_offset + entry.begin)
    elif size:
        selection = selection or select(entry, shard.header.data_offset, ...)
        jobs.add(import_elements(array, importer.context), shard.file, selection)


def load_safetensors(
    source: Source,
    *,
    framework: FrameworkName = "torch",
    device: DeviceLike = None,
    direct: bool = False,
    progress: ProgressLike = None,
    names: Iterable[str] | None = None,
    slices: Mapping[str, Any] | None = None,
    into: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Return the tensors of a safetensors file, a list of files, an index of shards, or a model's folder.

    They are new arrays of the `framework` on `device`, which is "cpu" or as for get_context(). `names` chooses some
    tensors, and `slices` a part of each that it names, with integers, slices and an ellipsis as in NumPy.

    With `into`, such as a model's state_dict(), its tensors are filled and returned instead. The checkpoint must have
    each of them, or one that is tied to it, with the same dtype and shape.

    `direct` bypasses the page cache. `progress` is a tqdm bar, or a function of the bytes done and their total, which
    runs on this thread and may raise to cancel. Bad input is a ValueError, raised before anything is written.
    """
    if isinstance(names, str):
        raise TypeError(_("“names” must be a list of names, not one string"))
    if into is not None:
        check_mapping(into)
    paths, slices, report = list_paths(source), slices or {}, as_report(progress)
    wanted = into if names is None else dict.fromkeys(names)
    found = find_tensors(paths, wanted)
    # With `into`, a name may be tied to one that is stored.
    required = [*(wanted or () if into is None else ()), *slices]
    # The slices may be of more tensors than are loaded.
    others = slices.keys() - found.keys()
    known = found.keys() | (find_tensors(paths, others).keys() if others else set())
    if missing := [name for name in required if name not in known]:
        raise refuse(paths[0], _("it has no tensor %r") % (missing[0],))
    parts = {name: _find_part(name, stored, slices) for name, stored in found.items()}

    library = open_framework(framework if into is None else "cumem", device)
    if into is None:
        arrays, dtypes = dict.fromkeys(parts), _find_dtypes(parts, library)
    else:
        if missing := [name for name in wanted or () if name not in into]:
            raise refuse(paths[0], _("“into” has no tensor %r") % (missing[0],))
        into = {name: into[name] for name in wanted or ()}
        arrays, dtypes = _find_targets(paths[0], parts, into, library.context), {}

    shards = {shard: index for index, shard in enumerate(dict.fromkeys(part.shard for part in parts.values()))}
    importer = Importer(library.context)
    with Jobs(sum(parts[name].size for name in arrays), direct, report) as jobs:
        for name in sorted(arrays, key=lambda name: (shards[parts[name].shard], parts[name].entry.begin)):
            part = parts[name]
            if into is None:
                arrays[name] = library.allocate(dtypes[part.entry.dtype], part.shape)
            _add_part(jobs, part, arrays[name], importer)
    for shard in shards:
        shard.check_unchanged()
    return {name: library.finish(array) for name, array in arrays.items()} if into is None else dict(into)
