"""Turns a path into the Gio.File that open() would name.

GIO tidies a path as text: it drops a trailing slash, and takes "link/.." for the folder that holds the link.
"""

import errno
import os
from typing import Any

from gi.repository import Gio, GLib

from .extend import _


def _resolve(path: bytes) -> bytes:
    if not path:
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
    parts = (path if os.path.isabs(path) else os.path.join(os.getcwdb(), path)).split(b"/")
    end = len(parts)
    if parts[-1] not in (b"", b"."):
        end = max((index + 1 for index, part in enumerate(parts) if part == b".."), default=0)
    if end == 0:
        return b"/".join(parts)
    folder = b"/".join(parts[:end])
    os.stat(folder)  # Unlike realpath(), it fails for "file/.." and "missing/..".
    return b"/".join([os.path.realpath(folder).rstrip(b"/"), *parts[end:]]) or b"/"


def as_file(file: Any) -> Any:
    """Return a Gio.File for a path or a Gio.File."""
    if isinstance(file, Gio.File):
        return file
    path = os.fsencode(file)
    if b"\0" in path:
        raise ValueError(_("The path %r holds a null byte") % (file,))
    try:
        return Gio.File.new_for_path(_resolve(path))
    except OSError as error:
        message = _("Cannot use the path %(path)r: %(reason)s") % {"path": os.fspath(file), "reason": error.strerror}
        raise GLib.Error.new_literal(Gio.io_error_quark(), message, Gio.io_error_from_errno(error.errno)) from None
