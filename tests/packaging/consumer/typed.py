"""Passes `mypy --strict` only if the package's types are real: an ignore that is not needed is an error."""

from typing import Any, assert_type

import numpy
from numpy.typing import NDArray

import cumem

tensor = cumem.to_device(numpy.zeros(4), device="cuda:0")
assert_type(tensor, cumem.Tensor)
assert_type(tensor[1:].shape, tuple[int, ...])
assert_type(cumem.zeros((2, 2), numpy.int8, kind="pinned").dtype, cumem.DType)
assert_type(cumem.to_host(tensor), NDArray[Any])
assert_type(cumem.to_host(tensor, out=bytearray(32)), bytearray)
memory = cumem.DeviceMemory.new(cumem.get_context(), 4)
memory.load_file(cumem.Gio.File.new_for_path("file"))

tensor.transposed()  # type: ignore[attr-defined]
cumem.to_gpu(tensor)  # type: ignore[attr-defined]
cumem.empty(4, kind="pined")  # type: ignore[arg-type]
cumem.empty(4, device=1.5)  # type: ignore[arg-type]
cumem.Stream.new(tensor)  # type: ignore[arg-type]
memory.load_file(3)  # type: ignore[arg-type]
