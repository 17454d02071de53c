"""Checkpoint loaders, each at the fastest settings that are known for a file that is cached, or is not."""

import functools
import importlib
import importlib.metadata
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import torch

Tensors = dict[str, Any]


@functools.cache
def get_device() -> str:
    return "cuda:0" if torch.cuda.is_available() else "cpu"


def read_header(file: BinaryIO) -> dict[str, tuple[int, list[int]]]:
    """Return each tensor's offset in the file, and its shape."""
    length = int.from_bytes(file.read(8), "little")
    return {name: (8 + length + e["data_offsets"][0], e["shape"]) for name, e in json.loads(file.read(length)).items()}


class Loader:
    module_name: str

    def __init__(self, cold: bool) -> None:
        os.environ.update(self.get_settings(cold))
        self.cold, self.module = cold, importlib.import_module(self.module_name)

    def get_settings(self, cold: bool) -> dict[str, str]:
        return {}

    def get_version(self) -> str:
        return getattr(self.module, "__version__", None) or importlib.metadata.version(self.module_name)

    def load(self, path: Path) -> Tensors:
        return dict(self.iterate(path, keeps=True))

    def iterate(self, path: Path, keeps: bool) -> Iterator[tuple[str, Any]]:
        """Unless the caller `keeps` them, a tensor need only last until the next."""
        raise NotImplementedError

    def load_into(self, path: Path, into: Tensors) -> None:
        for name, tensor in self.iterate(path, keeps=False):
            into[name].copy_(tensor)

    def save(self, tensors: Tensors, path: Path) -> None:
        raise NotImplementedError

    def find_saved(self, file: BinaryIO, last: str) -> int:
        return read_header(file)[last][0]


class Cumem(Loader):
    module_name = "cumem"

    def load(self, path: Path) -> Tensors:
        return dict(self.module.load_safetensors(path, direct=self.cold))

    def load_into(self, path: Path, into: Tensors) -> None:
        self.module.load_safetensors(path, into=into)

    def save(self, tensors: Tensors, path: Path) -> None:
        self.module.save_safetensors(tensors, path)

    def start_save(self, tensors: Tensors, path: Path) -> Any:
        return self.module.save_safetensors(tensors, path, wait=False)


class InstantTensor(Loader):
    module_name = "instanttensor"

    def get_settings(self, cold: bool) -> dict[str, str]:
        cached = {"INSTANTTENSOR_BACKEND": "MMAP", "INSTANTTENSOR_CACHE_BUFFER": "1"}
        return {"INSTANTTENSOR_IO_DEPTH": "16"} if cold else cached

    def iterate(self, path: Path, keeps: bool) -> Iterator[tuple[str, Any]]:
        with self.module.safe_open(str(path), "pt", get_device(), copy=keeps) as file:
            yield from file.tensors()


class Kvikio(Loader):
    """It knows no format, so it saves the bytes without a header."""

    module_name = "kvikio"

    def get_settings(self, cold: bool) -> dict[str, str]:
        return {"KVIKIO_COMPAT_MODE": "ON", "KVIKIO_NTHREADS": "16", "KVIKIO_AUTO_DIRECT_IO_READ": str(int(cold))}

    def read(self, path: Path, into: Tensors | None) -> Tensors:
        tensors, reads = {}, []
        with path.open("rb") as plain, self.module.CuFile(path, "r") as file:
            for name, (offset, shape) in read_header(plain).items():
                tensors[name] = into[name] if into else torch.empty(shape, dtype=torch.bfloat16, device=get_device())
                reads.append(file.pread(tensors[name].view(torch.uint8), file_offset=offset))
            for read in reads:
                read.get()
        return tensors

    def load(self, path: Path) -> Tensors:
        return self.read(path, None)

    def load_into(self, path: Path, into: Tensors) -> None:
        self.read(path, into)

    def save(self, tensors: Tensors, path: Path) -> None:
        self.offsets, writes, offset = {}, [], 0
        with self.module.CuFile(path, "w") as file:
            for name, tensor in tensors.items():
                writes.append(file.pwrite(tensor.view(torch.uint8), file_offset=offset))
                self.offsets[name], offset = offset, offset + tensor.nbytes
            for write in writes:
                write.get()

    def find_saved(self, file: BinaryIO, last: str) -> int:
        return self.offsets[last]


class FastSafetensors(Loader):
    module_name = "fastsafetensors"

    def get_settings(self, cold: bool) -> dict[str, str]:
        return {"FASTSAFETENSORS_ODIRECT": str(int(cold))}

    def iterate(self, path: Path, keeps: bool) -> Iterator[tuple[str, Any]]:
        loader = self.module.SafeTensorsFileLoader(None, get_device(), nogds=True, bbuf_size_kb=65536)
        loader.add_filenames({0: [str(path)]})
        buffer = loader.copy_files_to_device()
        yield from ((name, buffer.get_tensor(name)) for name in loader.get_keys())
        buffer.close()
        loader.close()


class Safetensors(Loader):
    """Version 0.9 or later."""

    module_name = "safetensors"

    def iterate(self, path: Path, keeps: bool) -> Iterator[tuple[str, Any]]:
        with (
            self.module.safe_open(path, "pt", get_device(), backend="pread") as file,
            file.prefetch(threads=15) as all_,
        ):
            yield from all_

    def save(self, tensors: Tensors, path: Path) -> None:
        importlib.import_module("safetensors.torch").save_file(tensors, path)


LOADERS: dict[str, type[Loader]] = {
    "Cumem": Cumem,
    "InstantTensor": InstantTensor,
    "KvikIO": Kvikio,
    "fastsafetensors": FastSafetensors,
    "safetensors": Safetensors,
}
