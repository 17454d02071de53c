"""Turns a number, or an array of the right type, into the pattern that fills a tensor or a CUDA array."""

import math
import numbers
import sys
from typing import Any, NamedTuple

from gi.repository import GLib

from . import _helper
from .arguments import copy_bytes
from .extend import Cumem, _
from .importing import find_buffer_dtype, import_on_host


class _Float(NamedTuple):
    """A floating-point format. `largest`, `overflow` and `nan` are bit patterns, without the sign."""

    bits: int
    fraction_bits: int
    bias: int
    largest: int
    overflow: int
    nan: int


_FLOATS = {
    "float64": _Float(64, 52, 1023, 0x7FEF_FFFF_FFFF_FFFF, 0x7FF << 52, 0xFFF << 51),
    "float32": _Float(32, 23, 127, 0x7F7F_FFFF, 0x7F80_0000, 0x7FC0_0000),
    "float16": _Float(16, 10, 15, 0x7BFF, 0x7C00, 0x7E00),
    "bfloat16": _Float(16, 7, 127, 0x7F7F, 0x7F80, 0x7FC0),
    "float8_e5m2": _Float(8, 2, 15, 0x7B, 0x7C, 0x7E),
    "float8_e4m3fn": _Float(8, 3, 7, 0x7E, 0x7F, 0x7F),
    # Their NaN is where a negative zero would be.
    "float8_e5m2fnuz": _Float(8, 2, 16, 0x7F, 0x80, 0x80),
    "float8_e4m3fnuz": _Float(8, 3, 8, 0x7F, 0x80, 0x80),
    "float4_e2m1fn": _Float(4, 1, 1, 0x7, 0x7, 0x8),
}


def _round(number: float, fraction_bits: int, bias: int) -> int:
    """Return the bits of the value nearest to a finite number's magnitude, with ties to even."""
    exponent = max(math.frexp(number)[1] - 1, 1 - bias) if number else 1 - bias
    return ((exponent + bias - 1) << fraction_bits) + round(math.ldexp(abs(number), fraction_bits - exponent))


def _encode_float(number: float, form: _Float) -> int:
    sign_bit = 1 << (form.bits - 1)
    if math.isnan(number):
        code = form.nan
    else:
        code = form.overflow if math.isinf(number) else _round(number, form.fraction_bits, form.bias)
        code = form.overflow if code > form.largest else code
    has_sign = math.copysign(1, number) < 0 and (code != 0 or form.nan != 0x80)
    return code | sign_bit if has_sign else code


def _encode_power_of_two(number: float) -> int:
    if not 0 < number < math.inf:
        return 0xFF
    fraction, exponent = math.frexp(number)
    return max(0, min(exponent + 126 + (fraction >= 0.75), 0xFF))


def _encode(number: Any, name: str, size: int) -> bytes:
    if name == "bool":
        return bytes([bool(number)])
    if "int" in name:
        integer, is_signed = int(number), name.startswith("int")
        if not 0 <= integer + (is_signed << (8 * size - 1)) < 1 << 8 * size:
            raise OverflowError(_("%(number)r does not fit in the type %(type)s") % {"number": number, "type": name})
        return integer.to_bytes(size, sys.byteorder, signed=is_signed)
    if name.startswith("complex"):
        parts = complex(number).real, complex(number).imag
        return b"".join(_encode(part, f"float{4 * size}", size // 2) for part in parts)

    number = float(number)
    if name == "float8_e8m0fnu":
        code = _encode_power_of_two(number)
    elif name == "float4_e2m1fn_x2":
        code = _encode_float(number, _FLOATS["float4_e2m1fn"]) * 0x11
    else:
        code = _encode_float(number, _FLOATS[name])
    return code.to_bytes(size, sys.byteorder)


def is_number(value: Any) -> bool:
    """Tell a Python number from a NumPy scalar, which has a type of its own."""
    return isinstance(value, numbers.Number) and not _helper.has_buffer(value)


def as_pattern(value: Any, dtype: Any, user: Any) -> Any:
    """Return a GLib.Bytes with a number as the type `dtype`, with elements of that type, or with untyped bytes."""
    if isinstance(value, GLib.Bytes | bytes | bytearray) or (isinstance(value, memoryview) and value.format == "B"):
        return copy_bytes(value, user)
    name = Cumem.dtype_get_name(dtype)
    if is_number(value):
        return GLib.Bytes.new(_encode(value, name, Cumem.dtype_get_size(dtype)))

    if _helper.has_buffer(value):
        given = find_buffer_dtype(value, *_helper.hold_elements(value)[1:3])
    else:
        value = import_on_host(value, user)
        given = value.dtype
    if given != dtype:
        shown = Cumem.dtype_get_name(given) if given is not None else getattr(value, "dtype", type(value).__name__)
        raise TypeError(
            _("Expected elements of the type %(type)s, but got %(given)s. Convert them, or pass a number or bytes")
            % {"type": name, "given": shown}
        )
    return copy_bytes(bytes(value) if isinstance(value, Cumem.Tensor) else value, user)
