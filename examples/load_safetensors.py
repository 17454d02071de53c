"""Loads a safetensors checkpoint into PyTorch tensors on the GPU.

    python3 load_safetensors.py FILE

One load_file() moves all the data into one device memory, and each tensor is a DLPack view of it. So that memory is
freed when the last of the tensors is.
"""

import json
import math
import os
import sys
from typing import Any, NamedTuple, TypeGuard

import gi

gi.require_version("Cumem", "1.0")
from gi.repository import Cumem, GLib

# The file holds the header's length in 8 bytes, the header in JSON, and then the data.
LENGTH_SIZE = 8
MAX_HEADER_SIZE = 100_000_000

DTYPES = {
    "BOOL": Cumem.DType.BOOL,
    "I8": Cumem.DType.INT8,
    "U8": Cumem.DType.UINT8,
    "I16": Cumem.DType.INT16,
    "U16": Cumem.DType.UINT16,
    "I32": Cumem.DType.INT32,
    "U32": Cumem.DType.UINT32,
    "I64": Cumem.DType.INT64,
    "U64": Cumem.DType.UINT64,
    "F8_E4M3": Cumem.DType.FLOAT8_E4M3FN,
    "F8_E5M2": Cumem.DType.FLOAT8_E5M2,
    "F16": Cumem.DType.FLOAT16,
    "BF16": Cumem.DType.BFLOAT16,
    "F32": Cumem.DType.FLOAT32,
    "F64": Cumem.DType.FLOAT64,
    "C64": Cumem.DType.COMPLEX64,
}


class MalformedCheckpoint(ValueError):
    """The file is not a safetensors checkpoint that can be loaded."""


class Entry(NamedTuple):
    dtype: Any
    shape: list[int]
    begin: int
    end: int


class Header(NamedTuple):
    entries: dict[str, Entry]
    data_offset: int
    data_size: int


def _refuse_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} appears twice")
        members[key] = value
    return members


def _are_sizes(values: Any) -> TypeGuard[list[int]]:
    return isinstance(values, list) and all(type(value) is int and 0 <= value < 2**63 for value in values)


def _parse_entry(name: str, fields: Any) -> Entry:
    if not isinstance(fields, dict):
        raise MalformedCheckpoint(f"The entry of {name!r} is not a JSON object")
    dtype, shape, offsets = fields.get("dtype"), fields.get("shape"), fields.get("data_offsets")
    if not isinstance(dtype, str) or dtype not in DTYPES:
        raise MalformedCheckpoint(f"The dtype of {name!r} is {dtype!r:.40}, which is none of {', '.join(DTYPES)}")
    if not _are_sizes(shape) or len(shape) > Cumem.TENSOR_MAX_RANK:
        raise MalformedCheckpoint(f"The shape of {name!r} is not a list of at most {Cumem.TENSOR_MAX_RANK} sizes")
    if not _are_sizes(offsets) or len(offsets) != 2:
        raise MalformedCheckpoint(f"The data_offsets of {name!r} are not two offsets")

    size = math.prod(shape) * Cumem.dtype_get_size(DTYPES[dtype])
    if offsets[1] - offsets[0] != size:
        raise MalformedCheckpoint(
            f"{name!r} needs {size} bytes for {dtype} {shape}, but its data_offsets are {offsets}"
        )
    return Entry(DTYPES[dtype], shape, *offsets)


def _check_coverage(entries: dict[str, Entry], data_size: int) -> None:
    """Check that each byte of the data belongs to exactly one tensor, as the format requires."""
    end = 0
    for name, entry in sorted(entries.items(), key=lambda item: (item[1].begin, item[1].end)):
        if entry.begin != end:
            raise MalformedCheckpoint(f"{name!r} begins at byte {entry.begin}, but the data before it ends at {end}")
        end = entry.end
    if end != data_size:
        raise MalformedCheckpoint(f"The tensors take {end} bytes, but the file has {data_size} bytes of data")


def read_header(path: str | os.PathLike[str]) -> Header:
    """Read and check the header, or raise MalformedCheckpoint."""
    with open(path, "rb") as file:
        rest = os.fstat(file.fileno()).st_size - LENGTH_SIZE
        if rest < 0:
            raise MalformedCheckpoint("The file is too short to hold the length of a header")
        length = int.from_bytes(file.read(LENGTH_SIZE), "little")
        if length > (limit := min(rest, MAX_HEADER_SIZE)):
            raise MalformedCheckpoint(f"The header's length is {length} bytes, but it can be at most {limit}")
        text = file.read(length)

    try:
        members = json.loads(text.decode(), object_pairs_hook=_refuse_duplicates)
    except (ValueError, RecursionError) as error:
        raise MalformedCheckpoint(f"The header is not valid JSON: {error}") from error
    if not isinstance(members, dict):
        raise MalformedCheckpoint("The header is not a JSON object")

    entries = {name: _parse_entry(name, fields) for name, fields in members.items() if name != "__metadata__"}
    _check_coverage(entries, rest - length)
    return Header(entries, LENGTH_SIZE + length, rest - length)


def load_tensors(path: str | os.PathLike[str], context: Any = None) -> dict[str, Any]:
    """Return the checkpoint as Cumem tensors in device memory."""
    header = read_header(path)
    context = context or Cumem.Context.get_default()
    data = Cumem.DeviceMemory.new(context, header.data_size)
    data.load_file(path, header.data_offset)

    tensors = {}
    for name, entry in header.entries.items():
        memory = data[entry.begin : entry.end]
        # The format packs its tensors, but a kernel faults on an element that is not aligned.
        if entry.begin % Cumem.dtype_get_size(entry.dtype):
            packed, memory = memory, Cumem.DeviceMemory.new(context, len(memory))
            memory.copy_from(packed)
        tensors[name] = Cumem.Tensor.new(memory, entry.dtype, entry.shape)
    return tensors


def load_checkpoint(path: str | os.PathLike[str], context: Any = None) -> dict[str, Any]:
    """Return the checkpoint as PyTorch tensors: on the context's GPU, or on the CPU if that is emulated."""
    import torch

    return {name: torch.from_dlpack(tensor) for name, tensor in load_tensors(path, context).items()}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        checkpoint = load_checkpoint(sys.argv[1])
    except (OSError, ImportError, MalformedCheckpoint, GLib.Error) as error:
        sys.exit(f"Cannot load {sys.argv[1]}: {getattr(error, 'message', error)}")
    for name, tensor in checkpoint.items():
        print(name, tensor.dtype, list(tensor.shape), tensor.device)


if __name__ == "__main__":
    main()
