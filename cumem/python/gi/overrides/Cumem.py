"""Adds Python's protocols to Cumem's classes. PyGObject loads this on `from gi.repository import Cumem`."""

from gi.overrides._cumem import (  # noqa: F401
    awaitables,
    batch,
    brackets,
    constructors,
    containers,
    copying,
    dtypes,
    exporting,
    importing,
    kernel,
    memory,
    reprs,
    tensor,
)
from gi.overrides._cumem.extend import Cumem as _namespace

# A name that is not listed here is looked up through a Python __getattr__ on each use, which takes as long as
# allocating a memory.
__all__ = [name for name in dir(_namespace) if name[0].isupper()]
globals().update((name, getattr(_namespace, name)) for name in __all__)
