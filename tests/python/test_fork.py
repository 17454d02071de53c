"""A forked worker reads the host memory that its parent could, and the parent's transfers stay right."""

import os
import warnings

import numpy
from support import MIB, TestCase, needs_gpu, new_memory, require

ROWS = 16


class Workers(TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", DeprecationWarning)  # of fork() beside threads

    def check(self, kind, size, read_in_workers):
        expected = numpy.arange(size // 4, dtype=numpy.int32).reshape(ROWS, -1)
        memory, device = new_memory(kind, size), new_memory("device", expected.tobytes())
        memory.copy_from(device)
        values = numpy.asarray(memory).view(numpy.int32).reshape(ROWS, -1)

        def transfer():
            """Both ways, after the CPU has written to pages that a child may share."""
            with memory.map() as view:
                view[:] = (expected + 1).tobytes()
            device.copy_from(memory)
            self.assertEqual(bytes(device), (expected + 1).tobytes())
            device.write(expected)
            memory.copy_from(device)
            numpy.testing.assert_array_equal(values, expected)

        read_in_workers(values, expected, transfer)
        transfer()

    def test_a_forked_child(self):
        def read(values, expected, transfer):
            (has_read, say_read), (may_end, say_end) = os.pipe(), os.pipe()
            if (child := os.fork()) == 0:
                is_equal = False
                try:
                    is_equal = numpy.array_equal(values, expected)
                    os.close(say_read)
                    os.close(say_end)
                    os.read(may_end, 1)
                finally:
                    os._exit(0 if is_equal else 1)
            try:
                os.close(say_read)
                os.read(has_read, 1)
                transfer()
            finally:
                for fd in has_read, may_end, say_end:
                    os.close(fd)
                status = os.waitpid(child, 0)[1]
            self.assertEqual(os.waitstatus_to_exitcode(status), 0)

        for kind in "host", "pinned", "registered":
            for size in 4096, 8 * MIB:
                with self.subTest(kind, size=size):
                    self.check(kind, size, read)

    def read_with_a_data_loader(self, values, expected, transfer):
        torch = require("torch")
        loader = torch.utils.data.DataLoader(
            values,
            batch_size=4,
            num_workers=2,
            multiprocessing_context="fork",
            persistent_workers=True,
            timeout=60,
            # Pickled arrays need no /dev/shm, which is small in a container.
            collate_fn=numpy.stack,
        )
        for _ in range(2):
            numpy.testing.assert_array_equal(numpy.concatenate(list(loader)), expected)
            transfer()

    def test_a_data_loader(self):
        self.check("pinned", 8 * MIB, self.read_with_a_data_loader)

    @needs_gpu
    def test_a_data_loader_beside_pytorchs_own_gpu_work(self):
        torch = require("torch")
        self.assertEqual(torch.ones(4).pin_memory().cuda().sum().item(), 4)
        for kind in "pinned", "registered":
            self.check(kind, 8 * MIB, self.read_with_a_data_loader)
