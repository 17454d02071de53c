"""Signals, and exceptions from callbacks, cancel a call and reach its caller."""

import asyncio
import contextlib
import io
import os
import random
import signal
import time
import warnings
from unittest import mock

import numpy
from gi.repository import Gio, GObject
from support import MIB, Cumem, GLib, TestCase, context, count_descriptors, hold, new_memory


class Interrupt(KeyboardInterrupt):
    pass


class SignalError(BaseException):
    """For where PyGObject prints the exception: once it has printed a KeyboardInterrupt, Python 3.14 exits with 130."""


@contextlib.contextmanager
def alarm(seconds, handler):
    previous = signal.signal(signal.SIGALRM, lambda *_: handler())
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def raiser(exception):
    def call(*arguments):
        raise exception

    return call


class Blocking(TestCase):
    def setUp(self):
        self.stream, self.memory = Cumem.Stream.new(context), new_memory("pinned", 4)

    def test_a_signal_cancels_every_wait(self):
        memory, other, path = self.memory, new_memory("host", 4), self.new_folder() / "file"
        path.write_bytes(b"file")
        tensor = Cumem.Tensor.new(memory, "uint8", [4])
        calls = {
            "stream": self.stream.synchronize,
            "event": lambda: self.stream.record().synchronize(),
            "context": context.synchronize,
            "memory": memory.synchronize,
            "bytes": lambda: bytes(memory),
            "index": lambda: memory[0],
            "read_bytes": lambda: memory.read_bytes(0, 4),
            "read_into": lambda: memory.read_into(bytearray(4)),
            "write": lambda: memory.write(b"lost"),
            "copy_from": lambda: memory.copy_from(other),
            "set": lambda: memory.set(b"?"),
            "set_uint8": lambda: memory.set_uint8(9),
            "map": memory.map,
            "asarray": lambda: numpy.asarray(memory),
            "tensor": lambda: tensor.set(9),
            "load_file": lambda: memory.load_file(path),
            "save_file": lambda: memory.save_file(path, progress=print),
            "input stream": lambda: Cumem.InputStream.new(memory).read_bytes(4),
        }
        delays = []
        for name, call in calls.items():
            with self.subTest(name):
                with hold(self.stream):
                    Cumem.Memory.set_uint8(memory, 1, self.stream)
                    exception, start = Interrupt(), time.monotonic()
                    with self.assertRaises(Interrupt) as caught, alarm(0.01, raiser(exception)):
                        call()
                    delays.append(time.monotonic() - start)
                    self.assertIs(caught.exception, exception)
                    self.assertFalse(self.stream.query())
                self.assertEqual((bytes(memory), path.read_bytes()), (b"\1" * 4, b"file"))
        self.assertLess(sorted(delays)[len(delays) // 2], 0.1)

    def test_a_handler_that_returns_does_not_cancel(self):
        with hold(self.stream) as gate:
            self.memory.set_uint8(1, self.stream)
            with alarm(0.01, gate.set):
                self.assertEqual(bytes(self.memory), b"\1" * 4)
            self.assertTrue(gate.is_set())

    def test_a_signal_is_not_lost_in_an_owner(self):
        class Owner(bytearray):
            def __del__(self):
                ended.append(True)

        ended, source = [], new_memory("device", 4)
        memory = Cumem.RegisteredMemory.new(context, Owner(4))
        self.stream.call(time.sleep, 0.3)
        memory.copy_from(source, self.stream)
        with self.assertRaises(Interrupt), alarm(0.01, raiser(Interrupt())):
            memory.close()
        self.assertEqual(ended, [True])

    def test_a_signal_is_not_lost_in_a_virtual_method(self):
        class Forwarding(GObject.Object, Cumem.Memory):
            def do_get_storage(_):
                return self.memory

            def do_set(_, pattern, stream):
                return self.memory.set(pattern, stream)

        with hold(self.stream), mock.patch("sys.stderr", io.StringIO()):
            self.memory.set_uint8(1, self.stream)
            with self.assertRaises(SignalError), alarm(0.1, raiser(SignalError())):
                Forwarding().set_uint8(2)

    def test_a_signal_is_not_lost_in_a_failing_call(self):
        with mock.patch.object(GLib.Error, "__init__", raiser(SignalError())), mock.patch("sys.stderr", io.StringIO()):
            self.assertRaises(SignalError, self.memory.read_bytes, 0, 5)


class Progress(TestCase):
    def test_an_exception_cancels_the_call(self):
        def with_callback(name):
            def call(path, cancellable, progress):
                results = []
                options = {"cancellable": cancellable, "progress": progress, "callback": lambda _, r: results.append(r)}
                getattr(memory, f"{name}_async")(path, **options)
                while not results:
                    GLib.MainContext.default().iteration(True)
                getattr(memory, f"{name}_finish")(results[0])

            return call

        def awaited(name):
            return lambda path, **options: asyncio.run(getattr(memory, f"{name}_async")(path, **options))

        memory, path, shared = new_memory("device", 32 * MIB), self.new_folder() / "file", Gio.Cancellable()
        for name in "save_file", "load_file":
            for way in lambda name: getattr(memory, name), awaited, with_callback:
                for exception in KeyError(), Interrupt(), GLib.Error("mine"):
                    progress = mock.Mock(side_effect=exception)
                    with self.subTest(name, way=way), self.assertRaises(type(exception)) as caught:
                        way(name)(path, cancellable=shared, progress=progress)
                    self.assertIs(caught.exception, exception)
                    self.assertEqual((progress.call_count, shared.is_cancelled()), (1, False))
            memory.save_file(path)

    def test_the_old_file_stays(self):
        path = self.new_folder() / "file"
        path.write_bytes(b"old")
        self.assertRaises(KeyError, new_memory("device", 32 * MIB).save_file, path, progress=raiser(KeyError()))
        self.assertEqual((os.listdir(path.parent), path.read_bytes()), (["file"], b"old"))

    def test_the_callers_cancellable_still_cancels(self):
        cancellable, path = Gio.Cancellable(), self.new_folder() / "file"
        with self.assertFails(Gio.IOErrorEnum.CANCELLED, "io"):
            new_memory("device", 32 * MIB).save_file(path, cancellable, lambda *step: step[-1].cancel(), cancellable)
        self.assertFalse(path.exists())


def is_in_asyncio_alone(frame):
    """Tell whether a frame is asyncio's or the test's, where an interrupt can break a loop without Cumem's help."""
    while frame is not None and "_cumem" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is None


class Storms(TestCase):
    def setUp(self):
        self.generator = random.Random(15)
        self.pool = Cumem.Pool.new(context, Cumem.MemoryKind.DEVICE)
        self.is_armed, self.raised, self.unraisable = False, 0, []
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, self.on_alarm))
        self.addCleanup(signal.setitimer, signal.ITIMER_REAL, 0)
        self.enterContext(mock.patch("sys.unraisablehook", lambda info: self.unraisable.append(repr(info))))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", RuntimeWarning)

    def on_alarm(self, number, frame):
        # The loop's wait is safe too, but not its bookkeeping.
        is_waiting = frame.f_code.co_name == "select"
        # PyGObject prints what is raised while it makes an error, after which Python 3.14 exits with the status 130.
        # Python drops what is raised while asyncio's weak set forgets a task.
        if frame.f_code is GLib.Error.__init__.__code__ or "_weakrefset" in frame.f_code.co_filename:
            return
        if self.is_armed and (is_waiting or not is_in_asyncio_alone(frame) or not self.has_loop):
            self.is_armed = False
            self.raised += 1
            raise Interrupt

    def arm(self, has_loop):
        self.is_armed, self.has_loop = True, has_loop
        signal.setitimer(signal.ITIMER_REAL, self.generator.uniform(0.0001, 0.004), 0.0003)

    def run_interrupted_loop(self, works):
        loop, problems = asyncio.new_event_loop(), []
        loop.set_exception_handler(lambda _, problem: problems.append(problem["message"]))
        tasks = [loop.create_task(work) for work in works]
        loop.run_until_complete(asyncio.sleep(0.001))
        timer = loop.call_later(10, loop.stop)
        with self.assertRaises(Interrupt):
            loop.call_soon(self.arm, True)
            loop.run_forever()
        timer.cancel()

        for task in tasks:
            task.cancel()
        _, stuck = loop.run_until_complete(asyncio.wait(tasks, timeout=20))
        errors = [task.exception() for task in tasks if task.done() and not task.cancelled()]
        loop.close()
        self.assertEqual((stuck, problems), (set(), []))
        self.assertEqual([error for error in errors if not isinstance(error, Interrupt)], [])

    def test_an_interrupt_stops_a_busy_loop_and_leaves_its_tasks_cancellable(self):
        async def fill():
            memory = self.pool.alloc(256)
            while True:
                await memory.set_async(b"x")

        for _ in range(100):
            self.run_interrupted_loop(fill() for _ in range(50))
        self.assertEqual((self.raised, self.unraisable), (100, []))

    def test_interrupts_cancellations_and_closes_leave_nothing_held(self):
        folder, stream, choose = self.new_folder(), Cumem.Stream.new(context), self.generator.choice
        data, path = bytearray(MIB), folder / "file"
        path.write_bytes(data)

        def progress(*step):
            if choose([False, False, True]):
                raise KeyError

        def start(suffix, cancellable):
            memory = self.pool.alloc(MIB)
            memory.set_uint8(1, stream)
            name, arguments = choose(
                [
                    ("load_file", (path, 0, cancellable, progress)),
                    ("save_file", (path, cancellable, progress)),
                    ("write_bytes", (0, data)),
                    ("read_bytes", (0, MIB)),
                    ("copy_from", (Cumem.HostMemory.new_for_buffer(context, data),)),
                    ("synchronize", ()),
                ]
            )
            call = getattr(memory, name + suffix)(*arguments)
            choose([memory.close, cancellable.cancel, bool])()
            return call

        @contextlib.contextmanager
        def expecting_errors():
            try:
                yield
            except KeyError:
                pass
            except GLib.Error as error:
                if not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED):
                    raise

        async def work():
            while True:
                with expecting_errors():
                    if choose([False, True]):
                        start("_async", Gio.Cancellable()).close()  # It goes on, and nobody waits for it.
                    await start("_async", Gio.Cancellable())

        def run_round():
            self.run_interrupted_loop(work() for _ in range(4))
            with self.assertRaises(Interrupt, msg=self.unraisable):
                self.arm(False)
                while self.is_armed:
                    with expecting_errors():
                        start("", Gio.Cancellable())

        run_round()
        self.assertSoon(lambda: self.pool.get_used() == 0)
        before, end, rounds = count_descriptors(), time.monotonic() + 3, 1
        while rounds < 10 or time.monotonic() < end:
            run_round()
            rounds += 1

        self.assertEqual((self.raised, self.unraisable), (2 * rounds, []))
        self.assertSoon(lambda: self.pool.get_used() == 0 and count_descriptors() <= before)
        self.assertEqual((os.listdir(folder), path.stat().st_size), (["file"], MIB))
        data.extend(b"not borrowed any more")
