"""Reads and writes the header. A file holds the header's length in 8 bytes, the header in JSON, and then the data."""

import json
import math
import os
import stat
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from gi.overrides._cumem.extend import _

from .._classes import DType

PathLike: TypeAlias = str | os.PathLike[str]

MAX_HEADER_SIZE = 100_000_000
_LENGTH_SIZE = 8
_MAX_RANK = 64
_METADATA = "__metadata__"

_DTYPES = {
    "BOOL": DType.BOOL,
    "I8": DType.INT8,
    "U8": DType.UINT8,
    "I16": DType.INT16,
    "U16": DType.UINT16,
    "I32": DType.INT32,
    "U32": DType.UINT32,
    "I64": DType.INT64,
    "U64": DType.UINT64,
    "F4": DType.FLOAT4_E2M1FN_X2,
    "F8_E4M3": DType.FLOAT8_E4M3FN,
    "F8_E4M3FNUZ": DType.FLOAT8_E4M3FNUZ,
    "F8_E5M2": DType.FLOAT8_E5M2,
    "F8_E5M2FNUZ": DType.FLOAT8_E5M2FNUZ,
    "F8_E8M0": DType.FLOAT8_E8M0FNU,
    "F16": DType.FLOAT16,
    "BF16": DType.BFLOAT16,
    "F32": DType.FLOAT32,
    "F64": DType.FLOAT64,
    "C64": DType.COMPLEX64,
}
DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
# No framework has these, so they load as their packed bytes.
_DTYPES |= {"F6_E2M3": DType.UINT8, "F6_E3M2": DType.UINT8}

ITEM_SIZES = {dtype: DType.get_size(dtype) for dtype in DTYPE_NAMES}
_BITS = {name: 8 * ITEM_SIZES[dtype] for name, dtype in _DTYPES.items()} | {"F4": 4, "F6_E2M3": 6, "F6_E3M2": 6}


class SafetensorsEntry(NamedTuple):
    """A tensor's type and shape once it is loaded, and where its bytes are in the data."""

    dtype: DType
    shape: list[int]
    begin: int
    end: int


class SafetensorsHeader(NamedTuple):
    entries: dict[str, SafetensorsEntry]
    data_offset: int
    data_size: int
    metadata: dict[str, str]


class _MissingFileError(FileNotFoundError, ValueError):
    """A checkpoint that lacks a file is also a malformed one."""


def refuse(path: PathLike, cause: object, cls: type[ValueError] = ValueError) -> ValueError:
    return cls(_("Cannot load “%(path)s”: %(cause)s") % {"path": os.fspath(path), "cause": cause})


def stat_file(path: PathLike) -> os.stat_result:
    """Look at a file before it is opened, which for a pipe would wait."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        raise refuse(path, _("the file is missing"), _MissingFileError) from None
    if not stat.S_ISREG(status.st_mode):
        raise refuse(path, _("it is not a regular file"))
    return status


def _refuse_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        twice = next(key for key, _value in pairs if members.pop(key, members) is members)
        raise ValueError(_("the key %.200r appears twice") % twice)
    return members


def _are_sizes(values: Any) -> TypeGuard[list[int]]:
    if type(values) is not list:
        return False
    for value in values:  # noqa: SIM110  all() would take longer than parsing the JSON.
        if type(value) is not int or not 0 <= value < 2**63:
            return False
    return True


def is_text_map(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(text, str) for pair in value.items() for text in pair)


def _parse_entry(name: str, fields: Any) -> SafetensorsEntry:
    if not isinstance(fields, dict):
        raise ValueError(_("the entry of %.200r is not a JSON object") % name)
    dtype, shape, offsets = fields.get("dtype"), fields.get("shape"), fields.get("data_offsets")
    if not isinstance(dtype, str) or dtype not in _DTYPES:
        raise ValueError(
            _("the dtype of %(name).200r is none of %(known)s") % {"name": name, "known": ", ".join(_DTYPES)}
        )
    if not _are_sizes(shape) or len(shape) > _MAX_RANK:
        raise ValueError(
            _("the shape of %(name).200r is not a list of at most %(rank)d sizes") % {"name": name, "rank": _MAX_RANK}
        )
    if not _are_sizes(offsets) or len(offsets) != 2:
        raise ValueError(_("the data_offsets of %.200r are not two offsets") % name)

    bits = _BITS[dtype]
    size, spare_bits = divmod(math.prod(shape) * bits, 8)
    if spare_bits:
        raise ValueError(_("%.200r does not end at a whole byte") % name)
    if offsets[1] - offsets[0] != size:
        raise ValueError(
            _("%(name).200r needs %(size)d bytes for %(dtype)s %(shape)s, but its data_offsets are %(offsets)s")
            % {"name": name, "size": size, "dtype": dtype, "shape": shape, "offsets": offsets}
        )
    if size == 0 and math.prod(filter(None, shape)) * bits >= 2**63:
        raise ValueError(_("the shape of %.200r is too large") % name)
    if bits < 8:
        shape = [size] if shape[-1] * bits % 8 else [*shape[:-1], shape[-1] * bits // 8]
    return SafetensorsEntry(_DTYPES[dtype], shape, *offsets)


def _check_coverage(entries: dict[str, SafetensorsEntry], data_size: int) -> None:
    """Check that each byte of the data belongs to exactly one tensor, as the format requires."""
    covered = 0
    for begin, end, name in sorted((entry.begin, entry.end, name) for name, entry in entries.items()):
        if begin != covered:
            raise ValueError(
                _("%(name).200r begins at byte %(begin)d, but the data before it ends at %(end)d, an overlap or a gap")
                % {"name": name, "begin": begin, "end": covered}
            )
        covered = end
    if covered != data_size:
        message = (
            _("the tensors take %(needed)d bytes, but the file has %(size)d bytes of data. Was its download cut short?")
            if covered > data_size
            else _("the tensors take %(needed)d bytes, but the file has %(size)d bytes of data")
        )
        raise ValueError(message % {"needed": covered, "size": data_size})


def refuse_other_format(start: bytes) -> None:
    """Name what is often downloaded in a checkpoint's place."""
    if start.startswith(b"version "):
        raise ValueError(_("it is a Git LFS pointer. Fetch the file itself with “git lfs pull”"))
    if start.startswith((b"PK\3\4", b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5")):
        raise ValueError(_("it is a pickle or a ZIP archive, as torch.save() writes, and not safetensors"))
    if start.lower().startswith((b"<!doctyp", b"<html")):
        raise ValueError(_("it is a web page, which a failed download may have left"))


def _read(path: PathLike) -> SafetensorsHeader:
    with open(path, "rb") as file:
        rest = os.fstat(file.fileno()).st_size - _LENGTH_SIZE
        if rest < 0:
            raise ValueError(_("the file is too short to hold the length of a header. Was its download cut short?"))
        start = file.read(_LENGTH_SIZE)
        length = int.from_bytes(start, "little")
        sizes = {"length": length, "most": min(rest, MAX_HEADER_SIZE), "limit": MAX_HEADER_SIZE}
        if length > MAX_HEADER_SIZE:
            refuse_other_format(start)
            cause = _("the header takes %(length)d bytes, of at most %(most)d. The format's limit is %(limit)d")
            raise ValueError(cause % sizes)
        if length > rest:
            cause = _("the header takes %(length)d bytes, of at most %(most)d. Was the download cut short?")
            raise ValueError(cause % sizes)
        text = file.read(length)

    try:
        members = json.loads(text.decode(), object_pairs_hook=_refuse_duplicates)
    except RecursionError:
        raise ValueError(_("the header is not valid JSON: %s") % _("it is nested too deeply")) from None
    except ValueError as error:
        raise ValueError(_("the header is not valid JSON: %s") % error) from None
    if not isinstance(members, dict):
        raise ValueError(_("the header is not a JSON object"))
    if (metadata := members.pop(_METADATA, None)) is not None and not is_text_map(metadata):
        raise ValueError(_("the metadata does not map strings to strings"))

    entries = {name: _parse_entry(name, fields) for name, fields in members.items()}
    _check_coverage(entries, rest - length)
    return SafetensorsHeader(entries, _LENGTH_SIZE + length, rest - length, metadata or {})


def read_safetensors_header(path: PathLike) -> SafetensorsHeader:
    """Return the types, shapes and metadata of one safetensors file, or raise a ValueError that says what is wrong."""
    stat_file(path)
    try:
        return _read(path)
    except ValueError as error:
        raise refuse(path, error) from None


def format_header(entries: Mapping[str, SafetensorsEntry], metadata: Mapping[str, str] | None) -> bytes:
    """Return all that comes before the data, padded so that the data is aligned for every type."""
    if metadata is not None and not is_text_map(metadata):
        raise ValueError(_("the metadata does not map strings to strings"))
    members: dict[str, object] = {} if metadata is None else {_METADATA: dict(metadata)}
    for name, (dtype, shape, begin, end) in entries.items():
        if not isinstance(name, str) or name == _METADATA:
            raise ValueError(_("%r cannot be the name of a tensor") % (name,))
        if dtype == DType.FLOAT4_E2M1FN_X2:
            shape = [*shape[:-1], 2 * math.prod(shape[-1:])]
        members[name] = {"dtype": DTYPE_NAMES[dtype], "shape": shape, "data_offsets": [begin, end]}

    text = json.dumps(members, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % _LENGTH_SIZE)
    if len(text) > MAX_HEADER_SIZE:
        raise ValueError(_("the header would be longer than the format's limit of %d bytes") % MAX_HEADER_SIZE)
    return len(text).to_bytes(_LENGTH_SIZE, "little") + text
