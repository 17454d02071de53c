"""The introspected namespace, as a module. Its stub is made from Cumem.pyi."""

import gi

gi.require_version("Cumem", "1.0")
from gi.repository import Cumem, Gio, GLib, GObject  # noqa: F401

__all__ = [name for name in dir(Cumem) if not name.startswith("_") and not name.endswith(("Class", "Interface"))]
globals().update((name, getattr(Cumem, name)) for name in __all__)
