"""Adds methods to the introspected classes.

The classes are changed in place, not subclassed with PyGObject's @override, because most additions belong to the
Cumem.Memory interface. The introspected memory classes inherit from the introspected interface, not from its override.
In `class DeviceMemory(Cumem.DeviceMemory, Memory)` the introspected set() therefore hides the override's, and with the
bases swapped PyGObject takes the class for the interface. Changing the interface itself reaches every class that
implements it, and leaves one Python class for each C type.
"""

import types
from collections.abc import Callable
from typing import Any

from gi.module import get_introspection_module
from gi.repository import Gio, GLib

from . import _helper

Cumem: Any = get_introspection_module("Cumem")

CLASSES = [value for name in dir(Cumem) if name[0].isupper() and isinstance(value := getattr(Cumem, name), type)]
MEMORY_CLASSES = [cls for cls in CLASSES if Cumem.Memory in cls.__bases__]


def _wrap_blocking(cls: type) -> dict[str, Any]:
    """Return a class's introspected functions that may block, wrapped so that a signal's exception cancels them."""
    wrapped: dict[str, Any] = {}
    for name in vars(cls):
        function: Any = getattr(cls, name) if not name.startswith(("_", "do_")) else None
        if hasattr(function, "can_throw_gerror") and (function.can_throw_gerror() or name == "close"):
            wrapper = _helper.Interruptible(function)
            wrapped[name] = wrapper if function.is_method() else staticmethod(wrapper)
    return wrapped


for _class in CLASSES:
    for _name, _function in _wrap_blocking(_class).items():
        setattr(_class, _name, _function)
    # GIO's own classes are left as they are, so the inherited reads and writes go into a base class.
    for _base in {Gio.InputStream, Gio.OutputStream}.intersection(_class.__bases__):
        _class.__bases__ = (type("Blocking", (), {"__slots__": ()} | _wrap_blocking(_base)), *_class.__bases__)

# original.Memory.set is the introspected function, even after `extends` has replaced Cumem.Memory.set.
original = types.SimpleNamespace()
for _class in CLASSES:
    _functions = {name: getattr(_class, name) for name in vars(_class) if not name.startswith("_")}
    setattr(original, _class.__name__, types.SimpleNamespace(**_functions))


def _(message: str) -> str:
    """Translate a message with the library's catalogue."""
    return str(GLib.dgettext("cumem", message))


def extends(*classes: type) -> Callable[[type], type]:
    """Copy the methods and properties of the decorated class into each of `classes`."""

    def extend(additions: type) -> type:
        for name, value in vars(additions).items():
            if isinstance(value, types.FunctionType | staticmethod | classmethod | property):
                for cls in classes:
                    setattr(cls, name, value)
        return additions

    return extend
