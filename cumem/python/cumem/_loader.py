"""Makes the library, its typelib and its override known to PyGObject, where a wheel has brought them.

A process has one module `gi`, and objects do not pass between two copies of GLib. So the user's PyGObject is used if
there is one, and otherwise the wheel's. A wheel that bundles GLib has a copy of the library for each.
"""

import ctypes
import importlib
import importlib.util
import locale
import os
import sys
from pathlib import Path
from typing import Any

NATIVE = Path(__file__).with_name("_native")
_BUNDLED = NATIVE / "bundled"
_LIBRARY = "libcumem-1.0.so.0"


def _add_typelibs(gi: Any, folder: Path) -> None:
    if hasattr(gi.Repository, "prepend_search_path"):
        gi.Repository.get_default().prepend_search_path(str(folder))
    else:
        ctypes.CDLL(gi._gi.__file__).g_irepository_prepend_search_path(os.fsencode(folder))


def _import_own_pygobject() -> Any:
    # Only for this import: a spawned child inherits the path, and would take this PyGObject for the user's.
    folder = str(NATIVE / "pygobject")
    sys.path.insert(0, folder)
    try:
        return importlib.import_module("gi")
    finally:
        sys.path.remove(folder)


def _load_from_wheel() -> None:
    spec = importlib.util.find_spec("gi")
    # A folder of overrides alone looks like a namespace package, which has no origin.
    is_users = spec is not None and spec.origin is not None
    if not is_users:
        sys.modules.pop("gi", None)
    is_bundled = not is_users and _BUNDLED.is_dir()

    flags = sys.getdlopenflags()
    # The symbols of a GLib in the global scope would take the place of the bundled one's. Binding deeply always
    # would also bypass a preloaded malloc.
    if is_bundled and hasattr(ctypes.CDLL(None), "g_malloc"):
        sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        gi = importlib.import_module("gi") if is_users else _import_own_pygobject()
        # The typelib and the override's helper find it by its soname.
        ctypes.CDLL(str((_BUNDLED if is_bundled else NATIVE) / _LIBRARY), sys.getdlopenflags())
        locale.bindtextdomain("cumem", str(NATIVE / "locale"))
        for folder in [NATIVE, _BUNDLED] if is_bundled else [NATIVE]:
            _add_typelibs(gi, folder)
        importlib.import_module("gi.overrides").__path__.insert(0, str(NATIVE / "python" / "gi" / "overrides"))
        _import_namespace()
    finally:
        sys.setdlopenflags(flags)


def _import_namespace() -> Any:
    importlib.import_module("gi").require_version("Cumem", "1.0")
    return importlib.import_module("gi.repository.Cumem")


if NATIVE.is_dir():
    _load_from_wheel()
Cumem = _import_namespace()
