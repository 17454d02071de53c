"""CUDA memory: one line to the GPU, and one line back.

    x = cumem.to_device(array)    # torch.from_dlpack(x) takes it without a copy
    array = cumem.to_host(x)

The classes, such as cumem.Tensor and cumem.Stream, are those of gi.repository.Cumem. When the library refuses or
fails, it raises a cumem.GLib.Error.
"""

import typing as _typing

# First, since it loads the override, which the other modules import from.
from ._classes import *  # noqa: F403

# isort: split
from ._arrays import empty as empty
from ._arrays import full as full
from ._arrays import to_device as to_device
from ._arrays import to_host as to_host
from ._arrays import zeros as zeros
from ._classes import VERSION_STRING as _VERSION
from ._classes import Gio as Gio
from ._classes import GLib as GLib
from ._classes import GObject as GObject
from ._devices import get_context as get_context
from ._safetensors.header import SafetensorsEntry as SafetensorsEntry
from ._safetensors.header import SafetensorsHeader as SafetensorsHeader
from ._safetensors.header import read_safetensors_header as read_safetensors_header
from ._safetensors.load import load_safetensors as load_safetensors
from ._safetensors.save import save_safetensors as save_safetensors

__version__ = _VERSION

if not _typing.TYPE_CHECKING:
    __all__ = [name for name in dir() if not name.startswith("_")]
