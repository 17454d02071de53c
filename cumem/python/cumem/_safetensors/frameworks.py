"""Allocates each framework's arrays, and reaches the bytes of any array."""

import importlib
import sys
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from gi.overrides._cumem import _helper, streams
from gi.overrides._cumem.extend import _
from gi.overrides._cumem.importing import import_object
from gi.overrides._cumem.producers import find_exchange_table

from .._arrays import empty
from .._classes import TENSOR_MAX_RANK, Context, DType, Memory, Stream, Tensor
from .._devices import DeviceLike, get_context
from .header import DTYPE_NAMES

FrameworkName: TypeAlias = Literal["torch", "cupy", "jax", "numpy", "cumem"]


class Framework:
    """Cumem itself, and the base of the others. An emulated GPU's tensors are on the CPU for them."""

    def __init__(self, context: Context, on_cpu: bool) -> None:
        self.context, self.on_cpu = context, on_cpu
        self.ordinal = context.get_device().get_ordinal()

    def find_dtype(self, dtype: DType) -> Any:
        """Return the framework's own type, or None if it has none."""
        return dtype

    def get_max_rank(self) -> int:
        return TENSOR_MAX_RANK

    def allocate(self, dtype: Any, shape: Sequence[int]) -> Any:
        return empty(shape, dtype, kind="host" if self.on_cpu else "device", device=self.context)

    def finish(self, array: Any) -> Any:
        """Return what the user gets for an array that is loaded."""
        return array


class _Torch(Framework):
    def __init__(self, context: Context, on_cpu: bool) -> None:
        super().__init__(context, on_cpu)
        self.torch = importlib.import_module("torch")
        self.device = self.torch.device("cpu" if on_cpu or context.is_emulated() else f"cuda:{self.ordinal}")

    def find_dtype(self, dtype: DType) -> Any:
        return getattr(self.torch, str(DType.get_name(dtype)), None)

    def get_max_rank(self) -> int:
        return sys.maxsize

    def allocate(self, dtype: Any, shape: Sequence[int]) -> Any:
        return self.torch.empty(shape, dtype=dtype, device=self.device)


class _NumPy(Framework):
    def find_dtype(self, dtype: DType) -> Any:
        try:
            return DType.get_typestr(dtype) or getattr(importlib.import_module("ml_dtypes"), str(DType.get_name(dtype)))
        except (AttributeError, ImportError):
            return None

    def get_max_rank(self) -> int:
        return 32

    def allocate(self, dtype: Any, shape: Sequence[int]) -> Any:
        return importlib.import_module("numpy").empty(shape, dtype)


class _CuPy(_NumPy):
    def allocate(self, dtype: Any, shape: Sequence[int]) -> Any:
        if self.on_cpu:
            raise ValueError(_("CuPy has no arrays on the CPU"))
        cupy = importlib.import_module("cupy")
        with cupy.cuda.Device(self.ordinal):
            return cupy.empty(shape, dtype)


class _Jax(Framework):
    """Its arrays cannot be written, so it takes Cumem's."""

    def __init__(self, context: Context, on_cpu: bool) -> None:
        super().__init__(context, on_cpu)
        self.numpy = importlib.import_module("jax.numpy")

    def find_dtype(self, dtype: DType) -> Any:
        return dtype if hasattr(self.numpy, str(DType.get_name(dtype))) else None

    def finish(self, array: Any) -> Any:
        return self.numpy.from_dlpack(array)


_FRAMEWORKS = {"torch": _Torch, "cupy": _CuPy, "jax": _Jax, "numpy": _NumPy, "cumem": Framework}


def open_framework(name: str, device: DeviceLike) -> Framework:
    if name not in _FRAMEWORKS:
        raise ValueError(
            _("The framework must be one of %(known)s, not %(name)r") % {"known": ", ".join(_FRAMEWORKS), "name": name}
        )
    on_cpu = str(getattr(device, "platform", device)) in ("cpu", "cpu:0")
    return _FRAMEWORKS[name](get_context(None if on_cpu else device), on_cpu)


def is_instance(value: Any, library: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def is_plain_torch(value: Any) -> bool:
    """Return whether this is a PyTorch tensor whose import cannot be refused."""
    torch = sys.modules.get("torch")
    return (
        torch is not None
        and type(value) in (torch.Tensor, torch.nn.Parameter)
        and (value.is_cuda or value.is_cpu)
        and value.layout is torch.strided
        and not (value.is_neg() or value.is_conj() or value.is_nested)
        and (value.ndim <= TENSOR_MAX_RANK or value.is_contiguous())
    )


def check_mapping(tensors: object) -> None:
    if not hasattr(tensors, "items"):
        message = _("Expected tensors by their names, such as a model's state_dict(), but got %s")
        raise TypeError(message % type(tensors).__name__)


def import_elements(array: Any, context: Context) -> Tensor:
    """Return a tensor of the array's elements. Its type may only have their size, and past Cumem's rank it is flat."""
    if is_instance(array, "torch", "Tensor"):
        array = array.detach() if array.requires_grad else array
        array = array.view(-1) if array.ndim > TENSOR_MAX_RANK and array.is_contiguous() else array
    elif is_instance(array, "numpy", "ndarray") or is_instance(array, "cupy", "ndarray"):
        # They export none of ml_dtypes' types.
        array = array.view(f"u{array.itemsize}")
        array = array.reshape(-1) if array.ndim > TENSOR_MAX_RANK and array.flags.c_contiguous else array
    tensor: Tensor = import_object(array, context, any_gpu=True)
    return tensor


_TORCH_DTYPES: dict[object, DType] = {}


def describe(array: Any, context: Context) -> tuple[DType, list[int]]:
    """Return an array's type, which is one of the format's, and its shape."""
    if is_instance(array, "torch", "Tensor"):
        if array.dtype not in _TORCH_DTYPES:
            _TORCH_DTYPES[array.dtype] = DType.from_object(array.dtype)
        dtype = _TORCH_DTYPES[array.dtype]
    else:
        if not is_instance(array, "numpy", "ndarray") and not is_instance(array, "cupy", "ndarray"):
            array = import_object(array, context, any_gpu=True)
        dtype = DType.from_object(array.dtype)
    if dtype not in DTYPE_NAMES:
        raise TypeError(_("safetensors has no type %s") % DType.get_name(dtype))
    return dtype, list(array.shape)


def get_memory(tensor: Tensor) -> Memory:
    memory = tensor.get_memory()
    if memory is None:
        raise ValueError(_("the tensor is closed"))
    return memory


def get_bytes(tensor: Tensor, size: int) -> Memory:
    """Return the `size` bytes of a contiguous tensor."""
    memory = get_memory(tensor)
    return memory if len(memory) == size else memory.view(tensor.get_offset(), size)


class Importer:
    """Imports the arrays of one call, and looks PyTorch's stream up once for them all."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._ways: dict[int, tuple[object, Context, Stream | None] | None] = {}

    def _find_way(self, array: Any, ordinal: int) -> tuple[object, Context, Stream | None] | None:
        table, named = find_exchange_table(array), streams.get_current_stream("torch", ordinal)
        if table is None or named is None:
            return None
        context = self.context if streams.get_ordinal(self.context) == ordinal else get_context(ordinal)
        stream = streams.wrap_stream(named, context, ordinal)
        return None if stream is None and named.handle > streams.LEGACY_STREAM else (table, context, stream)

    def import_bytes(self, array: Any, size: int) -> Memory | None:
        """Return the bytes of a contiguous array, which if PyTorch's must be plain. For any other, return None."""
        if is_instance(array, "torch", "Tensor") and array.is_cuda and array.ndim <= TENSOR_MAX_RANK:
            if not array.is_contiguous():
                return None
            if (ordinal := array.get_device()) not in self._ways:
                self._ways[ordinal] = self._find_way(array, ordinal)
            way = self._ways[ordinal]
            if way is not None and (capsule := _helper.export_with_table(way[0], array)) is not None:
                return get_bytes(_helper.take_dlpack_capsule(capsule, way[1], way[2]), size)
        tensor = import_elements(array, self.context)
        return get_bytes(tensor, size) if tensor.is_contiguous() else None
