"""load_safetensors() and save_safetensors(), with NumPy's arrays and Cumem's own."""

import os
import random
import threading
from concurrent.futures import Future
from unittest import mock

import numpy
from checkpoint_support import ARRAYS, TestCase, count, decode, entry, pack
from cumem._safetensors import jobs
from support import MIB, Cumem, GLib, run_python

import cumem


class Bar:
    """As much of tqdm as is used."""

    total, n = None, 0

    def update(self, n):
        self.n += n


def stop(done, total):
    raise KeyboardInterrupt


class Load(TestCase):
    def test_new_tensors_are_right_and_aligned(self):
        self.write(ARRAYS)
        for direct in False, True:
            self.assertArrays(cumem.load_safetensors(self.path, framework="numpy", direct=direct), ARRAYS)
            tensors = cumem.load_safetensors(self.path, framework="cumem", direct=direct)
            self.assertArrays(tensors, ARRAYS)
            self.assertEqual(list(tensors), list(ARRAYS))
            self.assertEqual({tensor.get_address() % 256 for tensor in tensors.values()}, {0})
            self.assertEqual(tensors["weight"].get_memory().get_kind(), Cumem.MemoryKind.DEVICE)
        on_cpu = cumem.load_safetensors(self.path, framework="cumem", device="cpu", names=["weight"])
        self.assertEqual([t.get_memory().get_kind() for t in on_cpu.values()], [Cumem.MemoryKind.HOST])

    def test_many_tensors_and_many_axes(self):
        arrays = {f"t{index}": count(index) + index for index in range(300)} | {"deep": count(*[2] * 10)}
        self.assertArrays(cumem.load_safetensors(self.write(arrays), framework="numpy"), arrays)
        self.assertRaisesRegex(ValueError, "more than 8 axes", cumem.load_safetensors, self.path, framework="cumem")

    def test_types_narrower_than_a_byte(self):
        header = {"a": entry("F4", [2, 4], 0, 4), "b": entry("F6_E2M3", [1, 4], 4, 7), "c": entry("F4", [2, 1], 7, 8)}
        tensors = cumem.load_safetensors(self.write(pack(header, b"12345678")), framework="cumem")
        pairs = Cumem.DType.FLOAT4_E2M1FN_X2
        self.assertEqual(
            [(tensor.dtype, tensor.shape, bytes(tensor)) for tensor in tensors.values()],
            [(pairs, (2, 2), b"1234"), (Cumem.DType.UINT8, (1, 3), b"567"), (pairs, (1,), b"8")],
        )
        self.assertRaisesRegex(ValueError, "no type float4", cumem.load_safetensors, self.path, framework="numpy")

    def test_random_slices(self):
        array = count(5, 6, 300)
        self.write({"odd": count(1, dtype="uint8"), "a": array})
        self.enterContext(mock.patch.object(jobs, "MAX_SCRATCH_SIZE", 9000))
        for seed in range(150):
            choose, key = random.Random(seed), []
            for length in array.shape[: choose.randint(0, 3)]:
                bounds = sorted(choose.randint(0, length + 1) for _ in range(2))
                step = choose.choice([2, 3, -1, -2, 2**70])
                items = slice(None), slice(*bounds), slice(-4, None), slice(None, None, step), choose.randrange(-5, 5)
                key.append(choose.choice(items))
            key = (..., *key[-1:]) if seed % 7 == 0 else tuple(key)
            options = {"framework": choose.choice(["numpy", "cumem"]), "direct": seed % 5 == 0, "names": ["a"]}
            with self.subTest(key=key, **options):
                self.assertArrays(cumem.load_safetensors(self.path, slices={"a": key}, **options), {"a": array[key]})

    def test_into_any_strides(self):
        array = count(60, 70)
        self.write(dict.fromkeys("abcde", array) | {"unused": count(1)})
        self.enterContext(mock.patch.object(jobs, "MAX_SCRATCH_SIZE", 5000))
        for zeros, transpose in (numpy.zeros, numpy.transpose), (cumem.zeros, lambda tensor: tensor.transpose(0, 1)):
            fused, tall = zeros((60, 141), "int32"), zeros((70, 70), "int32")
            into = {"a": fused[:, :70], "b": fused[::-1, 71:], "c": transpose(zeros((70, 60), "int32"))}
            into |= {"d": tall[5:65], "e": zeros((60, 20), "int32")}
            loaded = cumem.load_safetensors(self.path, into=into, slices={"e": (..., slice(10, 30))})
            self.assertTrue(all(loaded[name] is into[name] for name in into))
            self.assertArrays(loaded, dict.fromkeys("abcd", array) | {"e": array[:, 10:30]})
            for untouched in fused[:, 70], tall[:5], tall[65:]:
                self.assertFalse(cumem.to_host(untouched).any())

    def test_into_tied_tensors(self):
        array = count(4, 4)
        for stored in ["head"], ["embedding"], ["embedding", "head"]:
            weight = numpy.zeros((4, 4), "int32")
            into = {"embedding": weight, "head": weight[...], "transposed": weight.T}
            loaded = cumem.load_safetensors(self.write(dict.fromkeys(stored, array)), into=into)
            self.assertArrays(loaded, {"embedding": array, "head": array, "transposed": array.T})

    def test_into_some_names(self):
        into = {"weight": numpy.zeros((5, 7), "float32"), "mask": numpy.zeros(3, bool), "other": numpy.zeros(1)}
        loaded = cumem.load_safetensors(self.write(ARRAYS), into=into, names=["weight"])
        self.assertArrays(loaded, {"weight": ARRAYS["weight"]})
        self.assertFalse(into["mask"].any())

    def test_progress(self):
        self.write({f"t{index}": count(MIB // 8) for index in range(20)})
        calls, bar = [], Bar()
        for progress in bar, lambda *counts: calls.append((*counts, threading.get_ident())):
            cumem.load_safetensors(self.path, framework="cumem", progress=progress)
        self.assertEqual((bar.n, bar.total), (10 * MIB, 10 * MIB))
        self.assertEqual((calls[0][0], calls[-1][0], calls), (0, 10 * MIB, sorted(calls)))
        self.assertEqual({call[1:] for call in calls}, {(10 * MIB, threading.get_ident())})

        with self.assertRaises(KeyboardInterrupt):
            cumem.load_safetensors(self.path, framework="cumem", progress=lambda done, total: done and stop(0, 0))
        self.assertFalse([thread for thread in threading.enumerate() if thread.name.startswith("cumem-load")])


class Save(TestCase):
    def test_any_arrays(self):
        on_gpu, big = cumem.to_device(ARRAYS["größe"]), ARRAYS["größe"]
        tensors = ARRAYS | {"gpu": on_gpu, "tied": on_gpu, "part": on_gpu[7:9], "number": numpy.int64(7)}
        tensors |= {"strided": on_gpu[::-2, 1:], "transposed": big.T}
        expected = tensors | {"gpu": big, "tied": big, "part": big[7:9], "strided": big[::-2, 1:]}
        for direct in False, True:
            bar = Bar()
            self.assertIsNone(cumem.save_safetensors(tensors, self.path, {"step": "7"}, direct=direct, progress=bar))
            self.assertArrays(decode(self.path.read_bytes()), expected)
            self.assertEqual((bar.n, bar.total), (self.path.stat().st_size,) * 2)
        header = cumem.read_safetensors_header(self.path)
        self.assertEqual((header.metadata, list(header.entries)), ({"step": "7"}, list(tensors)))
        self.assertFalse(
            any((header.data_offset + e.begin) % Cumem.DType.get_size(e.dtype) for e in header.entries.values())
        )
        cumem.save_safetensors({}, self.path)
        self.assertEqual(cumem.load_safetensors(self.path, framework="numpy"), {})

    def test_a_failure_keeps_the_old_file(self):
        self.write(b"old")
        for tensors, metadata, cause in [
            ({"a": [1]}, None, "'a'.*list"),
            ({"a": numpy.zeros(1, "complex128")}, None, "'a'.*no type complex128"),
            ({"a": numpy.zeros(1, ">i4")}, None, "'a'.*byte order"),
            ({"__metadata__": count(1)}, None, "name of a tensor"),
            ({1: count(1)}, None, "name of a tensor"),
            (ARRAYS, {"step": 7}, "strings"),
        ]:
            with self.assertRaisesRegex(ValueError, f"model.safetensors.*{cause}"):
                cumem.save_safetensors(tensors, self.path, metadata)
        self.assertRaises(KeyboardInterrupt, cumem.save_safetensors, ARRAYS, self.path, progress=stop)
        self.assertEqual((os.listdir(self.folder), self.path.read_bytes()), ([self.path.name], b"old"))

        missing = self.folder / "missing" / "file"
        self.assertRaises(GLib.Error, cumem.save_safetensors, ARRAYS, missing)
        self.assertIsInstance(cumem.save_safetensors(ARRAYS, missing, wait=False).exception(60), GLib.Error)

    def test_without_waiting_it_saves_the_values_at_the_call(self):
        array = count(1024, 1024)
        tensors = {"host": array.copy(), "strided": array.T.copy().T, "gpu": cumem.to_device(array)}
        future = cumem.save_safetensors(tensors, self.path, wait=False, progress=(bar := Bar()))
        tensors["host"][:] = tensors["strided"][:] = 0
        tensors["gpu"].set(b"\0")
        self.assertIsInstance(future, Future)
        self.assertFalse(future.cancel())
        self.assertIsNone(future.result(60))
        self.assertArrays(decode(self.path.read_bytes()), dict.fromkeys(tensors, array))
        self.assertEqual(bar.n, self.path.stat().st_size)

    def test_the_last_save_to_a_path_wins(self):
        first = cumem.save_safetensors({"old": count(4 * MIB)}, self.path, wait=False)
        cumem.save_safetensors(ARRAYS, self.path, wait=False).result(60)
        self.assertTrue(first.done())
        self.assertArrays(decode(self.path.read_bytes()), ARRAYS)

    def test_the_process_waits_for_a_save(self):
        script = "import cumem, sys; cumem.save_safetensors({'a': cumem.full(1 << 22, 7)}, sys.argv[1], wait=False)"
        self.assertPrints(run_python("-c", script, self.path), "")
        self.assertArrays(decode(self.path.read_bytes()), {"a": numpy.full(1 << 22, 7)})
