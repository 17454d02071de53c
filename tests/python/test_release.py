"""Nothing is held by an abandoned call, a closed loop, a caught error or a cycle through an owner."""

import asyncio
import contextlib
import gc
import threading
import warnings
import weakref

import numpy
from support import MIB, Cumem, GLib, TestCase, context, count_descriptors, hold, new_memory, run_python

PRELUDE = """
import asyncio, os, resource, sys, gi
gi.require_version("Cumem", "1.0")
from gi.repository import Cumem, GLib
memory = Cumem.DeviceMemory.new(Cumem.Context.get_default(), 2)
import gi.overrides._cumem.asyncio_bridge
"""

NO_DESCRIPTOR = """
async def main():
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    taken = []
    try:
        while True:
            taken.append(os.dup(0))
    except OSError:
        pass
    while True:
        try:
            return await memory.set_async(b"ok")
        except OSError:
            os.close(taken.pop())

asyncio.run(main())
print(bytes(memory))
"""

# Each new thread needs megabytes of address space for its stack.
NO_THREAD = """
async def main():
    size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (size + (1 << 20), resource.RLIM_INFINITY))
    try:
        await memory.set_async(b"ok")
    except (GLib.Error, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
        await memory.set_async(b"ok")

asyncio.run(main())
print(bytes(memory))
"""

NO_THREAD_FOR_A_CALLBACK = """
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (1 << 20), resource.RLIM_INFINITY))
for start in lambda: memory.set_async(b"no", None, None), lambda: memory.load_file_async("/dev/zero", callback=None):
    try:
        start()
    except OSError:
        pass
resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
memory.set_async(b"ok", None, None)
print(bytes(memory))
"""


class Owner(numpy.ndarray):
    pass


class Calls(TestCase):
    def setUp(self):
        self.pool = Cumem.Pool.new(context, Cumem.MemoryKind.DEVICE)
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", RuntimeWarning)

    def test_a_closed_loop_holds_nothing(self):
        async def main():
            first = self.pool.alloc(1).set_async(b"too long")
            second = self.pool.alloc(16 * MIB).write_bytes_async(0, bytes(16 * MIB))
            await first
            await second

        for run in range(31):
            self.assertRaises(GLib.Error, asyncio.run, main())
            if run == 0:
                self.assertSoon(lambda: self.pool.get_used() == 0)
                before = count_descriptors()
        self.assertSoon(lambda: self.pool.get_used() == 0 and count_descriptors() <= before)

    def test_a_call_outlives_its_loop(self):
        stream, memory = Cumem.Stream.new(context), self.pool.alloc(4)

        async def main(memory):
            memory.set_async(b"late")

        with hold(stream):
            memory.set_uint8(1, stream)
            asyncio.run(main(memory))
        self.assertEqual(bytes(memory), b"late")
        del memory
        self.assertSoon(lambda: self.pool.get_used() == 0)

    def test_a_loop_that_is_dropped_with_a_waiting_task(self):
        stream, loop = Cumem.Stream.new(context), asyncio.new_event_loop()
        loop.set_exception_handler(lambda *_: None)
        warnings.simplefilter("ignore", ResourceWarning)

        async def main():
            memory = self.pool.alloc(4)
            memory.set_uint8(1, stream)
            await memory.read_bytes_async(0, 4)

        with hold(stream):
            task = weakref.ref(loop.create_task(main()))
            loop.run_until_complete(asyncio.sleep(0))
            del loop
            self.assertFreed(task)
        self.assertSoon(lambda: self.pool.get_used() == 0)

    def test_a_call_that_is_never_awaited_warns(self):
        memory, path = new_memory("device", 4), self.new_folder() / "file"
        with self.assertWarnsRegex(RuntimeWarning, "'save_file_async' was never awaited"):
            memory.save_file_async(path)
        self.assertFalse(path.exists())

        async def cancel():
            task = asyncio.create_task(memory.set_async(b"x"))
            task.cancel()
            await asyncio.wait([task])

        gc.collect()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            memory.save_file_async(path).close()
            asyncio.run(memory.save_file_async(path))
            asyncio.run(cancel())
            gc.collect()
        self.assertEqual(caught, [])

    def test_a_caught_error_holds_nothing(self):
        def fail(*step):
            raise KeyError

        def export_closed(memory):
            closed = memory[:]
            closed.close()
            closed.__dlpack__()

        path = self.new_folder() / "file"
        loop = self.enterContext(contextlib.closing(asyncio.new_event_loop()))

        async def save(memory):
            with contextlib.suppress(KeyError):
                await memory.save_file_async(path, progress=fail)
            return memory.copy_from(None)

        async def catch(memory):
            with contextlib.suppress(TypeError):
                await save(memory)

        gc.disable()
        self.addCleanup(gc.enable)
        for number, call in enumerate(
            [
                lambda memory: memory.__dlpack__(dl_device=(10, 0)),
                export_closed,
                lambda memory: hasattr(Cumem.Tensor.new(memory, "bfloat16", [2]), "__cuda_array_interface__"),
                lambda memory: memory.save_file(path, progress=fail),
                lambda memory: loop.run_until_complete(catch(memory)),
            ]
        ):
            with contextlib.suppress(BufferError, KeyError):
                call(self.pool.alloc(4))
            with self.subTest(number):
                self.assertSoon(lambda: self.pool.get_used() == 0, collect=False)

    def test_closed_memory_is_a_buffer_error(self):
        memory = new_memory("host", 4)
        memory.close()
        for call in memory.__dlpack__, memory.__dlpack_device__, lambda: numpy.from_dlpack(memory):
            self.assertRaisesRegex(BufferError, "closed", call)
            with self.assertFails(Cumem.Error.CLOSED):
                call()

    def test_the_first_await_with_no_descriptor_left(self):
        self.assertPrints(run_python("-c", PRELUDE + NO_DESCRIPTOR), "b'ok'\n")

    def test_the_first_await_with_no_thread_left(self):
        self.assertPrints(run_python("-c", PRELUDE + NO_THREAD, CUMEM_DRIVER="emulated"), "b'ok'\n")

    def test_the_first_plain_call_with_no_thread_left(self):
        self.assertPrints(run_python("-c", PRELUDE + NO_THREAD_FOR_A_CALLBACK, CUMEM_DRIVER="emulated"), "b'ok'\n")


class Cycles(TestCase):
    def list_borrowers(self):
        def for_address(array):
            return Cumem.HostMemory.new_for_address(context, array.ctypes.data, len(array), Cumem.Access.READ, array)

        return [
            lambda array: Cumem.RegisteredMemory.new(context, array),
            lambda array: Cumem.RegisteredMemory.new(context, memoryview(array)),
            lambda array: Cumem.HostMemory.new_for_buffer(context, array),
            for_address,
            Cumem.Tensor.from_object,
        ]

    def new_cycle(self, borrow):
        array = Owner(4096, numpy.uint8)
        array[:] = 7
        array.memory = borrow(array)
        return weakref.ref(array)

    def test_an_array_that_stores_its_memory_is_collected(self):
        for borrow in self.list_borrowers():
            self.assertFreed(self.new_cycle(borrow))

    def test_not_while_the_bytes_are_in_use(self):
        uses = [
            (lambda memory: memory, bytes),
            (lambda memory: memory[:], bytes),
            (numpy.asarray, bytes),
            (lambda memory: memory.__dlpack__(max_version=(1, 0)), lambda x: bytes(Cumem.Tensor.from_object(x))),
            (
                lambda x: Cumem.InputStream.new(x.get_memory() if isinstance(x, Cumem.Tensor) else x),
                lambda x: bytes(x.get_memory()),
            ),
        ]
        for borrow in self.list_borrowers():
            for use, read in uses:
                array = self.new_cycle(borrow)
                user = use(array().memory)
                self.assertAlive(array)
                self.assertEqual((read(user), bytes(array().memory)), (b"\7" * 4096,) * 2)
                del user
                self.assertFreed(array)

    def test_not_while_queued_work_uses_them(self):
        stream, destination = Cumem.Stream.new(context), new_memory("device", 4096)
        array = self.new_cycle(self.list_borrowers()[0])
        with hold(stream):
            destination.copy_from(array().memory, stream)
            self.assertAlive(array)
        self.assertEqual(bytes(destination), b"\7" * 4096)
        self.assertFreed(array)

    def test_a_finalizer_that_closes_the_memory(self):
        class Closing(bytearray):
            def __del__(self):
                self.memory.close()
                closed.append(True)

        closed, data = [], Closing(64)
        data.memory = Cumem.RegisteredMemory.new(context, data)
        del data
        gc.collect()
        self.assertEqual(closed, [True])

    def test_a_memory_that_another_thread_uses_is_never_collected(self):
        array = self.new_cycle(self.list_borrowers()[2])
        memory, stop = array().memory, threading.Event()

        def use():
            while not stop.is_set():
                memory.view(0, 1).write(b"\7")

        thread = threading.Thread(target=use)
        thread.start()
        for _ in range(30):
            gc.collect()
        stop.set()
        thread.join()
        self.assertEqual((bytes(memory), array().memory), (b"\7" * 4096, memory))
