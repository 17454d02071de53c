"""Cumem.Batch with paths, rows of ranges and asyncio."""

import asyncio

from support import Cumem, TestCase, context, new_memory, require, stall


class Batches(TestCase):
    def test_every_entry(self):
        folder = self.new_folder()
        (folder / "in").write_bytes(b"0123456789")
        source, copied, picked = new_memory("pinned", b"abcd"), new_memory("device", 4), new_memory("host", 4)
        loaded, columns = new_memory("device", 4), new_memory("device", 4)
        batch = Cumem.Batch(replace=True, direct=True)
        batch.add_copy(copied, source)
        batch.add_ranges(picked, source, [(0, 2, 2), (2, 0, 2)])
        batch.add_load(loaded, folder / "in", 3)
        batch.add_load_ranges(columns, str(folder / "in"), [(0, 1, 2), (2, 6, 2)])
        batch.add_store(folder / "out", 2, source)
        seen = []
        batch.run(progress=lambda done, total: seen.append((done, total)))
        self.assertEqual([bytes(m) for m in (copied, picked, loaded, columns)], [b"abcd", b"cdab", b"3456", b"1267"])
        self.assertEqual((folder / "out").read_bytes(), b"\0\0abcd")
        self.assertEqual((seen[0], seen[-1], batch.get_size()), ((0, 20), (20, 20), 20))

    def test_overlap(self):
        batch, memory = Cumem.Batch(), new_memory("device", 4)
        batch.add_ranges(memory, memory, [(0, 0, 2), (1, 0, 2)])
        with self.assertFails(Cumem.Error.INVALID_ARGUMENT):
            batch.run()

    def test_an_async_run_has_the_values_at_the_call(self):
        numpy = require("numpy")
        path, stream = self.new_folder() / "out", Cumem.Stream.new(context)
        arrays = [numpy.full(1000, i, numpy.uint8) for i in range(50)]
        late = new_memory("device", 1)
        batch = Cumem.Batch()
        for i, array in enumerate(arrays):
            batch.add_store(path, 1000 * i, Cumem.Tensor.from_object(array).get_memory())
        batch.add_store(path, 50000, late)

        async def save():
            stall(stream)
            late.set_uint8(7, stream)
            pending = batch.run_async()
            for array in arrays:
                array[:] = 255
            await pending

        asyncio.run(save())
        self.assertEqual(path.read_bytes(), b"".join(bytes([i]) * 1000 for i in range(50)) + b"\7")
