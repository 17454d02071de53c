"""The Python and JavaScript examples."""

import json
import shutil
import struct
import subprocess
import sys
import zlib

from support import EXAMPLES, MIB, Cumem, TestCase, context, require, run_python

import cumem

sys.path.insert(0, str(EXAMPLES))
import load_safetensors


class Scripts(TestCase):
    def gjs(self, name, *arguments):
        if shutil.which("gjs") is None:
            self.skipTest("needs gjs")
        return ["gjs", "-m", EXAMPLES / name, *arguments]

    def run_gjs(self, *arguments):
        return subprocess.run(self.gjs(*arguments), capture_output=True, text=True, timeout=60)

    def test_hello_in_python(self):
        self.assertPrints(run_python(EXAMPLES / "hello.py"), "Hello, GPU!!!\n")

    def test_hello_in_javascript(self):
        self.assertPrints(self.run_gjs("hello.js"), "Hello, GPU!!!\n")

    def test_a_load_with_progress_and_cancel(self):
        path = self.new_folder() / "file"
        with path.open("wb") as file:
            file.truncate(64 * MIB)
        result = self.run_gjs("load-file.js", path)
        self.assertRegex(result.stdout, rf"100% .*\nLoaded {64 * MIB} bytes", result.stderr)
        self.assertEqual(result.returncode, 0)
        for arguments, message in ([path, "0"], "Cancelled"), ([path.with_name("missing")], "missing"):
            result = self.run_gjs("load-file.js", *arguments)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)

    def test_a_cache_is_offloaded_beside_compute(self):
        require("torch")
        self.assertPrints(run_python(EXAMPLES / "offload_cache.py"), "40 blocks went out and came back\n")

    def test_each_rank_loads_its_slices(self):
        if shutil.which("mpirun") is None:
            self.skipTest("needs mpirun")
        matrix, path = require("numpy").arange(7 * 900, dtype="int32").reshape(7, 900), self.new_folder() / "model"
        cumem.save_safetensors({"q_proj.weight": matrix, "o_proj.weight": matrix, "norm": matrix[0]}, path)
        command = [EXAMPLES / "run-mpi.sh", sys.executable, EXAMPLES / "load_slices.py", path]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)

        expected = []
        for rank, rows in enumerate([matrix[:2], matrix[2:4], matrix[4:]]):
            parts = {"q_proj.weight": rows, "o_proj.weight": matrix[:, 300 * rank :][:, :300], "norm": matrix[0]}
            expected += [f"rank {rank}: {k} {v.shape} CRC {zlib.crc32(v.tobytes()):08x}" for k, v in parts.items()]
        self.assertCountEqual(result.stdout.splitlines(), expected, result.stderr)
        self.assertEqual(result.returncode, 0)

    def test_javascript_hands_memory_to_python(self):
        with subprocess.Popen(self.gjs("send-memory.js"), stdout=subprocess.PIPE, text=True) as sender:
            try:
                address = sender.stdout.readline().strip()
                self.assertRegex(address, "^unix:path=")
                self.assertPrints(run_python(EXAMPLES / "receive_memory.py", address), "Hello from JavaScript\n")
                self.assertEqual((sender.wait(60), sender.stdout.read().strip()), (0, "Hello from Python"))
            finally:
                sender.kill()


def entry(dtype, shape, begin, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


class Safetensors(TestCase):
    # In this order the floats lie at odd offsets.
    HEADER = {
        "__metadata__": {"format": "pt"},
        "mask": entry("BOOL", [3], 0, 3),
        "weight": entry("F32", [2, 1], 3, 11),
        "empty": entry("I64", [0, 7], 11, 11),
        "scale": entry("U8", [], 11, 12),
        "bias": entry("BF16", [2], 12, 16),
    }
    DATA = b"\1\0\1" + struct.pack("<2f", 1.5, -2) + b"\x09" + b"\x80\x3f\x00\x40"

    def write(self, header, data=b""):
        text = header if isinstance(header, bytes) else json.dumps(header).encode()
        path = self.new_folder() / "model.safetensors"
        path.write_bytes(struct.pack("<Q", len(text)) + text + data)
        return path

    def test_the_tensors_are_right_and_aligned(self):
        tensors = load_safetensors.load_tensors(self.write(self.HEADER, self.DATA))
        self.assertEqual(list(tensors), list(self.HEADER)[1:])
        for name, tensor in tensors.items():
            self.assertEqual(bytes(tensor), self.DATA[slice(*self.HEADER[name]["data_offsets"])])
            self.assertEqual(list(tensor.shape), self.HEADER[name]["shape"])
            self.assertEqual(tensor.get_address() % Cumem.dtype_get_size(tensor.dtype), 0)
        self.assertEqual(tensors["bias"].dtype, Cumem.DType.BFLOAT16)
        self.assertEqual(tensors["bias"].get_address(), tensors["mask"].get_address() + 12)
        self.assertEqual(load_safetensors.load_tensors(self.write({})), {})

    def test_malformed_headers(self):
        cases = [
            (b"{", "not valid JSON"),
            (b'{"\xff": 1}', "not valid JSON"),
            (b"[" * 100_000, "not valid JSON"),
            (b'{"a": {}, "a": {}}', "twice"),
            ([], "not a JSON object"),
            ({"a": 1}, "not a JSON object"),
            ({"a": entry("F128", [1], 0, 4)}, "dtype of 'a'"),
            ({"a": entry(["F32"], [1], 0, 4)}, "dtype of 'a'"),
            *(
                ({"a": entry("F32", shape, 0, 4)}, "shape of 'a'")
                for shape in (1, [-1], [1.0], [True], [1] * 9, [2**63])
            ),
            ({"a": {"dtype": "F32", "shape": [1]}}, "data_offsets of 'a'"),
            ({"a": entry("F32", [1], 4, 0)}, "needs 4 bytes"),
            ({"a": entry("F32", [2**62, 2**62], 0, 4)}, "needs"),
            ({"a": entry("U8", [3], 1, 4)}, "begins at byte 1"),
            ({"a": entry("U8", [3], 0, 3), "b": entry("U8", [2], 2, 4)}, "begins at byte 2"),
            ({"a": entry("F32", [2], 0, 8)}, "take 8 bytes, but the file has 4"),
            ({}, "take 0 bytes"),
        ]
        for header, message in cases:
            with self.subTest(message), self.assertRaisesRegex(load_safetensors.MalformedCheckpoint, message):
                load_safetensors.load_tensors(self.write(header, b"1234"))

    def test_malformed_lengths(self):
        path = self.new_folder() / "model.safetensors"
        for contents, message in (b"1234", "too short"), (b"\xff" * 10, "at most 2"):
            path.write_bytes(contents)
            self.assertRaisesRegex(load_safetensors.MalformedCheckpoint, message, load_safetensors.read_header, path)

    def test_packed_tensors_reach_pytorch(self):
        require("torch")
        tensors = load_safetensors.load_checkpoint(self.write(self.HEADER, self.DATA))
        expected = {"mask": [True, False, True], "weight": [[1.5], [-2]], "empty": [], "scale": 9, "bias": [1, 2]}
        self.assertEqual({name: tensor.tolist() for name, tensor in tensors.items()}, expected)

    def test_it_equals_safetensors_own_loader(self):
        torch = require("torch")
        require("safetensors")
        from safetensors.torch import load_file, save_file

        path, device = self.new_folder() / "model.safetensors", "cpu" if context.is_emulated() else "cuda"
        names = "bool uint8 int8 int16 int32 int64 float8_e4m3fn float8_e5m2 float16 bfloat16 float32 float64"
        tensors = {name: (torch.rand(33, 7) * 9).to(getattr(torch, name)) for name in names.split()}
        save_file(tensors | {"empty": torch.empty(0, 3)}, path)
        ours, theirs = load_safetensors.load_checkpoint(path), load_file(path, device=device)
        self.assertCountEqual(ours, theirs)
        for name, tensor in theirs.items():
            self.assertEqual((ours[name].dtype, ours[name].shape), (tensor.dtype, tensor.shape))
            self.assertEqual(ours[name].device, tensor.device)
            self.assertEqual(ours[name].cpu().double().tolist(), tensor.cpu().double().tolist(), name)
