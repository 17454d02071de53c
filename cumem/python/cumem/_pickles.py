"""The functions that pickles name, which must stay here and take these arguments.

They are in the package because a fresh process can import it. The override's modules need the namespace loaded first.
"""

from ._arrays import empty
from ._classes import DType, MemoryKind, Tensor


def restore_dtype(name: str) -> DType:
    return DType.from_object(name)


def restore_tensor(data: bytes, dtype: str, shape: tuple[int, ...], kind: int, ordinal: int) -> Tensor:
    place = MemoryKind(kind)
    tensor = empty(shape, dtype, kind=MemoryKind.PINNED if place == MemoryKind.REGISTERED else place, device=ordinal)
    memory = tensor.get_memory()
    assert memory is not None
    memory.write(data)
    return tensor
