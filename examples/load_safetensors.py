"""Loads a safetensors checkpoint into PyTorch tensors on the GPU.

python3 load_safetensors.py FILE
"""

import os
import sys
from typing import Any

import cumem

MalformedCheckpoint = ValueError
read_header = cumem.read_safetensors_header


def load_checkpoint(path: str | os.PathLike[str], context: cumem.Context | None = None) -> dict[str, Any]:
    """Return the checkpoint as PyTorch tensors: on the context's GPU, or on the CPU if that is emulated."""
    return cumem.load_safetensors(path, device=context)


def load_tensors(path: str | os.PathLike[str], context: cumem.Context | None = None) -> dict[str, Any]:
    """Return one file as Cumem tensors that lie in one device memory as they do in the file, by way of `into`.

    They are aligned only to their elements. Kernels are faster on those of framework="cumem".
    """
    header, context = read_header(path), cumem.get_context(context)
    data, tensors = cumem.DeviceMemory.new(context, header.data_size), {}
    for name, (dtype, shape, begin, end) in header.entries.items():
        if len(shape) > cumem.TENSOR_MAX_RANK:
            raise MalformedCheckpoint(f"The shape of {name!r} has more than {cumem.TENSOR_MAX_RANK} axes")
        is_aligned = begin % cumem.DType.get_size(dtype) == 0
        memory = data[begin:end] if is_aligned else cumem.DeviceMemory.new(context, end - begin)
        tensors[name] = cumem.Tensor.new(memory, dtype, shape)
    return cumem.load_safetensors(path, into=tensors)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        checkpoint = load_checkpoint(sys.argv[1])
    except (OSError, ImportError, ValueError, cumem.GLib.Error) as error:
        sys.exit(getattr(error, "message", str(error)))
    for name, tensor in checkpoint.items():
        print(name, tensor.dtype, list(tensor.shape), tensor.device)


if __name__ == "__main__":
    main()
