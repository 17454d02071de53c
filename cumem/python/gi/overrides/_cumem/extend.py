"""Adds methods to the introspected classes.

The classes are changed in place. The usual subclass would not do: the memory classes are final, and a method of the
Cumem.Memory interface has to reach the classes that users write as well.
"""

import types
from collections.abc import Callable
from typing import Any

from gi.module import get_introspection_module
from gi.repository import GLib

Cumem: Any = get_introspection_module("Cumem")

CLASSES = [value for name in dir(Cumem) if name[0].isupper() and isinstance(value := getattr(Cumem, name), type)]
MEMORY_CLASSES = [cls for cls in CLASSES if Cumem.Memory in cls.__bases__]

# plain.Memory.set is the introspected function, whatever has taken its place since.
plain = types.SimpleNamespace()
for _class in CLASSES:
    _functions = {name: getattr(_class, name) for name in vars(_class) if not name.startswith("_")}
    setattr(plain, _class.__name__, types.SimpleNamespace(**_functions))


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
