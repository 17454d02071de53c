"""The _async methods, under asyncio and with callbacks."""

import asyncio
import gc
import os
import threading
import unittest
import weakref

from gi.repository import Gio
from support import MIB, Cumem, GLib, TestCase, context, new_memory, stall


class Awaiting(TestCase, unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)
        self.memory = new_memory("device", 4)
        self.stream = Cumem.Stream.new(context)

    async def test_every_call(self):
        path, other = self.new_folder() / "file", new_memory("pinned", 4)
        await self.memory.set_async(b"ab")
        await self.memory.write_bytes_async(3, bytearray(b"!"))
        await self.memory.save_file_async(path)
        await other.load_file_async(path)
        await self.memory[:2].copy_from_async(other[2:])
        self.assertEqual((await self.memory.read_bytes_async(0, 4)).get_data(), b"a!a!")
        for waitable in lambda: self.memory, lambda: self.stream, self.stream.record:
            stall(self.stream)
            self.memory.set_uint8(1, self.stream)
            await waitable().synchronize_async()
            self.assertTrue(self.stream.query())

    async def test_tensors(self):
        tensor = Cumem.Tensor.new_empty(context.get_pool(Cumem.MemoryKind.DEVICE), "uint8", (2, 3))
        self.assertEqual((tensor.ndim, tensor.nbytes, tensor[:, 1].nbytes), (2, 6, 2))
        tensor.write_bytes(bytearray(b"abcdef"))
        await tensor[:, 1].write_bytes_async(b"BE")
        await tensor[1, ::-1].copy_from_async(bytearray(b"xyz"))
        self.assertEqual((await tensor.transpose(0, 1).read_bytes_async()).get_data(), b"azBycx")
        self.assertEqual(tensor.read_bytes().get_data(), b"aBczyx")

    async def test_a_context(self):
        if context.is_emulated() and os.environ.get("CUMEM_DRIVER") != "emulated":
            with self.assertRaises(GLib.Error):
                await Cumem.Context.new_async(0)
        else:
            self.assertEqual((await Cumem.Context.new_async(0)).get_device().get_ordinal(), 0)

    async def test_the_loop_runs_during_a_wait(self):
        gate = threading.Event()
        opened = []
        self.stream.call(lambda: opened.append(gate.wait(20)))
        asyncio.get_running_loop().call_later(0.02, gate.set)
        await self.stream.synchronize_async()
        self.assertEqual(opened, [True])

    async def test_a_call_starts_when_it_is_made(self):
        first = self.memory.set_async(b"1")
        second = self.memory.set_async(b"2")
        await second
        await first
        self.assertEqual(bytes(self.memory), b"2222")

    async def test_concurrent_calls_share_one_descriptor(self):
        await self.memory.synchronize_async()
        memory = new_memory("device", 250)
        before = len(os.listdir("/proc/self/fd"))
        tasks = [asyncio.create_task(memory[index : index + 1].set_async(bytes([index]))) for index in range(250)]
        self.assertLess(len(os.listdir("/proc/self/fd")), before + 20)
        await asyncio.gather(*tasks)
        self.assertEqual(bytes(memory), bytes(range(250)))

    async def test_errors(self):
        with self.assertFails(Cumem.Error.SIZE_MISMATCH):
            await self.memory.copy_from_async(self.memory[1:])
        self.assertRaises(TypeError, self.memory.copy_from_async, "text")
        self.assertRaises(TypeError, self.memory.synchronize_async, print)

    async def test_progress_runs_on_the_loop(self):
        path, memory, calls = self.new_folder() / "file", new_memory("device", 8 * MIB), []
        for call in memory.save_file_async, memory.load_file_async:
            await call(path, progress=lambda *step: calls.append((*step, asyncio.get_running_loop())))
            self.assertEqual(calls[-1], (8 * MIB, 8 * MIB, asyncio.get_running_loop()))
            calls.clear()

    async def test_cancelling_the_task(self):
        path, shared = self.new_folder() / "file", Gio.Cancellable()
        for started in False, True:
            stall(self.stream)
            self.memory.set_uint8(1, self.stream)
            task = asyncio.create_task(self.memory.save_file_async(path, shared))
            if started:
                await asyncio.sleep(0)
            task.cancel()
            with self.assertRaises(asyncio.CancelledError):
                await task
            await self.stream.synchronize_async()
            self.assertEqual(os.listdir(path.parent), [])
            self.assertFalse(shared.is_cancelled())

    async def test_a_timeout(self):
        gate = threading.Event()
        self.addCleanup(gate.set)
        self.stream.call(gate.wait, 20)
        with self.assertRaises(TimeoutError):
            await asyncio.wait_for(self.stream.synchronize_async(), 0.01)

    async def test_cancelling_the_cancellable(self):
        cancellable = Gio.Cancellable()
        stall(self.stream)
        call = self.stream.synchronize_async(cancellable)
        cancellable.cancel()
        with self.assertFails(Gio.IOErrorEnum.CANCELLED, "io"):
            await call
        with self.assertFails(Gio.IOErrorEnum.CANCELLED, "io"):
            await self.memory.set_async(b"x", cancellable)
        self.assertEqual(bytes(self.memory), bytes(4))

    async def test_buffers_are_released_without_the_garbage_collector(self):
        gc.disable()
        self.addCleanup(gc.enable)
        data = bytearray(4)
        await self.memory.copy_from_async(Cumem.HostMemory.new_for_buffer(context, data))
        await self.memory.write_bytes_async(0, data)
        await asyncio.sleep(0)
        data.extend(b"not borrowed any more")


class Loops(TestCase):
    def test_a_call_made_outside_a_loop(self):
        memory = new_memory("device", 2)
        asyncio.run(memory.set_async(b"ok"))
        self.assertEqual(bytes(memory), b"ok")

    def test_a_closed_loop_is_freed(self):
        loop = asyncio.new_event_loop()
        loop.run_until_complete(new_memory("device", 2).set_async(b"ok"))
        loop.close()
        reference = weakref.ref(loop)
        del loop
        self.assertFreed(reference)

    def test_loops_and_stream_functions_on_many_threads(self):
        results = []

        async def work(value):
            stream, ran = Cumem.Stream.new(context), []
            for _ in range(30):
                memory = Cumem.DeviceMemory.new(context, 64)
                memory.set_uint8(value, stream)
                stream.call(ran.append, 1)
                data = (await memory.read_bytes_async(0, 64)).get_data()
            await stream.synchronize_async()
            results.append((data, len(ran)))

        threads = [threading.Thread(target=asyncio.run, args=[work(value)]) for value in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(sorted(results), [(bytes([value]) * 64, 30) for value in range(4)])

    def test_with_a_callback_it_is_the_plain_call(self):
        path, memory, steps, results = self.new_folder() / "file", new_memory("device", 4), [], []
        path.write_bytes(b"1234")

        def done(source, result, *user_data):
            results.append((source.load_file_finish(result), *user_data))

        self.assertIsNone(memory.load_file_async(path, 0, None, lambda *step: steps.append(step), done, "a", "b"))
        self.assertIsNone(memory.load_file_async(path, callback=done))
        self.assertIsNone(memory[:1].set_async(b"x", None, None))
        while len(results) < 2:
            GLib.MainContext.default().iteration(True)
        self.assertCountEqual(results, [(True, "a", "b"), (True,)])
        self.assertEqual((steps[-1], bytes(memory)), ((4, 4), b"x234"))
