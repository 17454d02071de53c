"""Python classes that implement Cumem.Memory, called from C."""

import asyncio
import contextlib
import io
import threading

import numpy
from gi.repository import GObject
from support import Cumem, GLib, TestCase, context, new_memory


class Plain(GObject.Object, Cumem.Memory):
    def __init__(self, storage):
        super().__init__()
        self.storage = storage

    def do_get_storage(self):
        return self.storage


class Logging(GObject.Object, Cumem.Memory):
    def __init__(self, storage, outcome=lambda: True):
        super().__init__()
        self.storage = storage
        self.outcome = outcome
        self.log = []

    def do_get_storage(self):
        return self.storage

    def do_set(self, pattern, stream):
        self.log.append((pattern.get_data(), threading.get_ident()))
        return self.outcome() and self.storage.set(pattern, stream)

    def do_copy_from(self, source, stream):
        self.log.append((source, stream))
        return self.storage.copy_from(source, stream)


class Interface(TestCase):
    def test_get_storage_is_enough_for_every_method(self):
        path = self.new_folder() / "file"
        with Plain(new_memory("pinned", 4)) as memory:
            memory.write(b"abcd")
            memory[:1].set(b"A")
            memory.save_file(path)
            asyncio.run(memory.load_file_async(path))
            other = new_memory("device", 4)
            other.copy_from(memory)
            self.assertEqual((len(memory), bytes(other), memory.get_context()), (4, b"Abcd", context))
            self.assertEqual(numpy.asarray(memory).tobytes(), b"Abcd")
            self.assertEqual(bytes(Cumem.Tensor.from_object(memory.__dlpack__())), b"Abcd")
            with memory.map() as view:
                self.assertEqual(bytes(view), b"Abcd")
        self.assertTrue(memory.is_closed())

    def test_c_calls_the_overrides(self):
        memory, source, stream = (
            Logging(new_memory("device", 4)),
            new_memory("host", b"1234"),
            Cumem.Stream.new(context),
        )
        memory.set_uint16(0x6161)
        self.assertEqual(bytes(memory), b"aaaa")
        memory.copy_from(source, stream)
        self.assertEqual(bytes(memory), b"1234")
        self.assertEqual(memory.log, [(b"aa", threading.get_ident()), (source, stream)])

    def test_failures_become_errors(self):
        def busy():
            raise GLib.Error.new_literal(Cumem.error_quark(), "Not now", Cumem.Error.BUSY)

        outcomes = [(busy, Cumem.Error.BUSY), (lambda: False, Cumem.Error.FAILED), (lambda: 1 / 0, Cumem.Error.FAILED)]
        for outcome, code in outcomes:
            with contextlib.redirect_stderr(io.StringIO()), self.assertFails(code):
                Logging(new_memory("device", 4), outcome).set_uint8(1)

    def test_a_missing_storage_is_an_error(self):
        class WithoutStorage(GObject.Object, Cumem.Memory):
            pass

        for memory in WithoutStorage(), Plain(None):
            with self.assertFails(Cumem.Error.FAILED):
                memory.write(b"")
