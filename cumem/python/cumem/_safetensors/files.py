"""Finds a checkpoint's files, and which of them holds each tensor."""

import json
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from gi.overrides._cumem.extend import _
from gi.overrides._cumem.paths import as_file

from .header import (
    MAX_HEADER_SIZE,
    PathLike,
    SafetensorsEntry,
    is_text_map,
    read_safetensors_header,
    refuse,
    refuse_other_format,
    stat_file,
)

Source: TypeAlias = PathLike | Iterable[PathLike]

_SHARD_NAME = re.compile(r"(.*-)([0-9]{5})(-of-([0-9]{5}).*\.safetensors)")


class Shard:
    """One safetensors file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._version = self._get_version()
        self.header, self.file = read_safetensors_header(path), as_file(path)

    def _get_version(self) -> tuple[int, ...]:
        status = stat_file(self.path)
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns

    def check_unchanged(self) -> None:
        """Each batch opens the file again, and may have found another one than the header is from."""
        if self._get_version() != self._version:
            raise refuse(self.path, _("the file changed while it was loaded"))


class Stored(NamedTuple):
    shard: Shard
    entry: SafetensorsEntry


def _find_in_folder(folder: Path) -> list[Path]:
    # The Hugging Face cache has a folder for each revision of a model.
    if (revision := folder / "refs" / "main").is_file():
        folder = folder / "snapshots" / revision.read_text().strip()
    names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    for usual in "model.safetensors", "model.safetensors.index.json":
        if usual in names:
            return [folder / usual]

    indices = [name for name in names if name.endswith(".safetensors.index.json")]
    if len(indices) > 1:
        raise refuse(folder, _("the folder has several indices. Pass one of %s") % ", ".join(indices))
    names = indices or [name for name in names if name.endswith(".safetensors")]
    if not names:
        raise refuse(folder, _("the folder has no safetensors file"))
    # Without an index, only the numbers in the names tell that a shard is missing. They may start at 0 or 1.
    series = {(match[1], match[3], int(match[4])) for name in names if (match := _SHARD_NAME.fullmatch(name))}
    for prefix, suffix, count in series:
        for number in range(1, count + (f"{prefix}00000{suffix}" not in names)):
            stat_file(folder / f"{prefix}{number:05}{suffix}")
    return [folder / name for name in names]


def _read_index(path: Path) -> dict[str, str]:
    if stat_file(path).st_size > MAX_HEADER_SIZE:
        raise refuse(path, _("an index can be at most %d bytes long") % MAX_HEADER_SIZE)
    text = path.read_bytes()
    try:
        refuse_other_format(text[:8])
        index: Any = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise refuse(path, _("the index is not valid JSON: %s") % error) from None
    if not isinstance(index, dict) or not is_text_map(index.get("weight_map")):
        raise refuse(path, _("the index has no weight_map from tensors to files"))

    # By name alone: the symbolic links of a model hub's cache lead out of the folder.
    for name in set(index["weight_map"].values()):
        if Path(name).is_absolute() or ".." in Path(name).parts or not name.isprintable():
            raise refuse(path, _("the index names %.200r, which is outside its folder") % name)
    return dict(index["weight_map"])


def _list_indexed(path: Path, names: Collection[str] | None) -> Iterable[tuple[str, Stored]]:
    shards: dict[str, Shard] = {}
    for name, file in _read_index(path).items():
        if names is None or name in names:
            shard = shards[file] = shards.get(file) or Shard(path.parent / file)
            if name not in shard.header.entries:
                raise refuse(shard.path, _("the file lacks %.200r, which the index says is there") % name)
            yield name, Stored(shard, shard.header.entries[name])


def _list_file(path: Path, names: Collection[str] | None) -> Iterable[tuple[str, Stored]]:
    shard = Shard(path)
    return ((name, Stored(shard, e)) for name, e in shard.header.entries.items() if names is None or name in names)


def list_paths(source: Source) -> list[Path]:
    paths = [source] if isinstance(source, str | bytes | os.PathLike) else list(source)
    if not paths:
        raise ValueError(_("Cannot load a checkpoint from an empty list of files"))
    if not all(map(os.fspath, paths)):
        stat_file("")  # Path would take it for the current folder.
    return [Path(os.fsdecode(path)) for path in paths]


def find_tensors(paths: list[Path], names: Collection[str] | None) -> dict[str, Stored]:
    """Return those of the `names` that the checkpoint has. Of an index's shards, only theirs are looked at."""
    found: dict[str, Stored] = {}
    for given in paths:
        for path in _find_in_folder(given) if given.is_dir() else [given]:
            for name, stored in (_list_indexed if path.suffix == ".json" else _list_file)(path, names):
                if found.setdefault(name, stored) is not stored:
                    cause = _("%(name).200r is also in “%(other)s”") % {"name": name, "other": found[name].shard.path}
                    raise refuse(stored.shard.path, cause)
    return found
