"""Helpers for the Python suites."""

import contextlib
import gc
import importlib
import os
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import cumem

# The emulator delays queued work, so that a missing wait gives a wrong result.
os.environ.setdefault("CUMEM_EMULATOR", "delay-us=200")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ["LANGUAGE"] = "C"

from gi.repository import Cumem, GLib

MIB = 1 << 20
GIB = 1 << 30

HERE = Path(__file__).resolve().parent
# Once installed, the examples are next to this folder.
EXAMPLES = next(path for path in (HERE.parent / "examples", HERE.parents[1] / "examples") if path.is_dir())

# With CUMEM_DRIVER=cuda and no GPU this raises, and so every suite fails.
context = Cumem.Context.get_default()

KINDS = ["host", "pinned", "registered", "device", "managed"]
HOST_KINDS = [kind for kind in KINDS if kind != "device"]

needs_gpu = unittest.skipIf(context.is_emulated(), "needs a real GPU")


def require(name):
    """Import an optional library, or skip the test."""
    if importlib.util.find_spec(name) is None:
        raise unittest.SkipTest(f"needs {name}")
    return importlib.import_module(name)


def new_memory(kind, contents):
    """Return a memory of that kind with these bytes, or with that many zeros."""
    data = bytearray(contents)
    if kind == "registered":
        return Cumem.RegisteredMemory.new(context, data)
    memory = getattr(Cumem, f"{kind.title()}Memory").new(context, len(data))
    memory.write(data)
    return memory


def stall(stream):
    """Delay the stream's later work by some tens of milliseconds."""
    if context.is_emulated():
        stream.call(time.sleep, 0.03)
        return
    # Not a Python function here: another library might wait for the GPU while it holds the GIL.
    scratch = context.get_pool(Cumem.MemoryKind.DEVICE).alloc(GIB, stream=stream)
    for _ in range(200):
        scratch.set_uint32(0, stream)


@contextlib.contextmanager
def hold(stream):
    """Keep the stream's later work from starting until the block ends, or sets the threading.Event that it gets."""
    gate = threading.Event()
    stream.call(gate.wait, 20)
    try:
        yield gate
    finally:
        gate.set()
        stream.synchronize()


def count_descriptors():
    return len(os.listdir("/proc/self/fd"))


def run_python(*arguments, **environment):
    if arguments[0] == "-c" and Path(cumem.__file__).with_name("_native").is_dir():
        # A wheel's namespace, and its PyGObject, are there once the package has been imported.
        arguments = "-c", "import cumem\n" + arguments[1], *arguments[2:]
    return subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True, timeout=170
    )


class TestCase(unittest.TestCase):
    @contextlib.contextmanager
    def assertFails(self, code, domain="cumem"):
        """The block raises a GLib.Error with that code: a Cumem.Error, or with the domain "io" a Gio.IOErrorEnum."""
        with self.assertRaises(GLib.Error) as caught:
            yield caught
        quark = Cumem.error_quark() if domain == "cumem" else GLib.quark_from_string("g-io-error-quark")
        self.assertTrue(caught.exception.matches(quark, code), caught.exception)

    def assertFreed(self, reference):
        gc.collect()
        self.assertIsNone(reference())

    def assertAlive(self, reference):
        gc.collect()
        self.assertIsNotNone(reference())

    def assertSoon(self, condition, collect=True):
        """The condition comes true, once other threads have had time to end what is left."""
        end = time.monotonic() + 10
        while not condition():
            self.assertLess(time.monotonic(), end, "the condition stayed false")
            if collect:
                gc.collect()
            time.sleep(0.01)

    def assertPrints(self, result, output):
        self.assertEqual((result.returncode, result.stdout), (0, output), result.stderr)

    def new_folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))
