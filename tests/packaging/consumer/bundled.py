"""Uses an installed wheel, and checks which GLib it runs on.

Usage: bundled.py alone | local | global | beside. With `local` and `global`, the system's GLib is loaded first, into
that scope. With `beside`, the system's PyGObject is.
"""

import asyncio
import ctypes
import re
import sys
import tempfile
from pathlib import Path

situation = sys.argv[1]
if situation in ("local", "global"):
    system = ctypes.CDLL("libgio-2.0.so.0", getattr(ctypes, f"RTLD_{situation.upper()}"))
    system.g_cancellable_new()
elif situation == "beside":
    from gi.repository import Gio

import cumem

# isort: split
from gi.repository import Cumem, Gio, GLib

assert cumem.Tensor is Cumem.Tensor
memory = cumem.to_device(b"through GIO").get_memory()
with tempfile.TemporaryDirectory() as folder:
    file = Gio.File.new_for_path(f"{folder}/file")
    asyncio.run(memory.save_file_async(file))
    assert file.load_contents(None)[1] == b"through GIO"
assert Gio.DataInputStream.new(cumem.InputStream.new(memory)).read_line_utf8(None)[0] == "through GIO"
try:
    memory.view(0, 99)
    sys.exit("A view outside the memory was made")
except GLib.Error as error:
    assert error.matches(cumem.error_quark(), cumem.Error.OUT_OF_RANGE)

package = Path(cumem.__file__).resolve().parent
pattern = r"/\S*/(?:libg(?:lib|object|io|module|irepository)-\S+|\S+\.typelib|_gi\.\S+)$"
mapped = set(map(Path, re.findall(pattern, Path("/proc/self/maps").read_text(), re.MULTILINE)))
inside = {path.name for path in mapped if path.is_relative_to(package)}
outside = {path.name for path in mapped if not path.is_relative_to(package)}
if situation == "beside":
    assert inside == {"Cumem-1.0.typelib"}, inside
else:
    assert {"libglib-cumem.so", "Gio-2.0.typelib"} <= inside, inside
    assert bool(outside) == (situation != "alone"), outside
if situation in ("local", "global"):
    assert ctypes.c_uint.in_dll(system, "glib_minor_version").value < GLib.MINOR_VERSION
    assert system.g_type_from_name(b"CumemTensor") == 0
print(f"{situation}: Python {sys.version.split()[0]}, GLib 2.{GLib.MINOR_VERSION}")
