"""Loops that lend memory to other libraries."""

import threading

import numpy
from support import MIB, Cumem, TestCase, context, needs_gpu, require

FRAME_SIZE = 3840 * 2160 * 3


def lend_in_loop(pool, size, lend):
    """Return the most bytes that the pool has held."""
    most = 0
    for _ in range(40):
        lend(pool.alloc(size))
        most = max(most, pool.get_used() + pool.get_cached())
    return most


class Lending(TestCase):
    def test_the_scope_is_a_property(self):
        pool = Cumem.Pool.new(context, Cumem.MemoryKind.DEVICE)
        self.assertEqual(pool.props.export_scope, Cumem.ExportScope.CONTEXT)
        pool.props.export_scope = Cumem.ExportScope.STREAMS
        self.assertEqual(pool.get_export_scope(), Cumem.ExportScope.STREAMS)

    def test_frames(self):
        for scope in Cumem.ExportScope.CONTEXT, Cumem.ExportScope.STREAMS:
            pool = Cumem.Pool.new(context, Cumem.MemoryKind.DEVICE)
            pool.set_export_scope(scope)
            self.assertLessEqual(lend_in_loop(pool, FRAME_SIZE, lambda frame: frame.__dlpack__()), 4 * 24 * MIB)

    def test_pinned_arrays(self):
        pool = Cumem.Pool.new(context, Cumem.MemoryKind.PINNED)
        self.assertEqual(lend_in_loop(pool, 8 * MIB, numpy.asarray), 8 * MIB)

    @needs_gpu
    def test_a_capture_beside_exports(self):
        torch = require("torch")
        pool = Cumem.Pool.new(context, Cumem.MemoryKind.DEVICE)
        pool.set_export_scope(Cumem.ExportScope.STREAMS)
        lend_in_loop(pool, FRAME_SIZE, torch.from_dlpack)
        held = []
        loader = threading.Thread(target=lambda: held.append(lend_in_loop(pool, FRAME_SIZE, torch.from_dlpack)))

        total = torch.zeros(4, device="cuda").add_(1)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            loader.start()
            loader.join()
            total.add_(1)
        graph.replay()
        self.assertEqual(total.tolist(), [2] * 4)
        self.assertLessEqual(held[0], 4 * 24 * MIB)
