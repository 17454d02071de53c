"""The introspected namespace, as a module. Its stub is made from Cumem.pyi."""

from ._loader import Cumem

# isort: split
from gi.repository import Gio, GLib, GObject  # noqa: F401

__all__ = [name for name in dir(Cumem) if not name.startswith("_") and not name.endswith(("Class", "Interface"))]
globals().update((name, getattr(Cumem, name)) for name in __all__)
