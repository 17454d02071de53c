"""Lets any Python object own borrowed bytes."""

import gc
from collections.abc import Callable
from typing import Any

from . import _helper
from .extend import Cumem

_HAS_GC = 1 << 14  # Py_TPFLAGS_HAVE_GC


def as_owner(owner: object) -> Any:
    """Return a GObject that keeps any Python object alive."""
    return owner if owner is None or isinstance(owner, Cumem.Tensor) else _helper.new_owner(owner)


def borrow(construct: Callable[[Any], Any], owner: object, holder: object = None) -> Any:
    """Return construct(keeper): a memory or tensor whose keeper holds `owner`, directly or through `holder`.

    If `owner` comes to store the result, the garbage collector can still free both.
    """
    keeper = as_owner(owner if holder is None else holder)
    user = construct(keeper)
    if keeper is not owner and type(owner).__flags__ & _HAS_GC:
        if _helper.on_collection not in gc.callbacks:
            gc.callbacks.append(_helper.on_collection)
        user._claim = _helper.new_claim(user, keeper)
    return user
