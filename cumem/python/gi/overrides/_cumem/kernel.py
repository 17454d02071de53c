"""Cumem.Kernel and Cumem.Arguments, which take any buffer for bytes."""

from typing import Any

from .arguments import copy_bytes
from .extend import Cumem, extends, original


@extends(Cumem.Kernel)
class Kernel:
    @staticmethod
    def new(context: Any, ptx_or_cubin: Any, name: str) -> Any:
        """Load one function of a module, which is PTX text or any buffer."""
        image = ptx_or_cubin.encode() if isinstance(ptx_or_cubin, str) else ptx_or_cubin
        return original.Kernel.new(context, copy_bytes(image, context), name)


@extends(Cumem.Arguments)
class Arguments:
    def add_bytes(self: Any, value: Any) -> None:
        """Add a copy of a buffer, such as a packed structure or a NumPy scalar, as one argument."""
        original.Arguments.add_bytes(self, copy_bytes(value, None))
